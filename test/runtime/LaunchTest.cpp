#include "runtime/core/Isa.h"
#include "runtime/core/TileAbi.h"
#include "test/runtime/Fixture.h"

#include <atomic>
#include <bit>
#include <cfenv>
#include <chrono>
#include <functional>
#include <span>
#include <thread>

#include <xmmintrin.h>

namespace winnow::runtime {
namespace {

/// What a pipeline sees. Its one scalar is the test's own function, and its arrays follow.
struct TileCall {
  [[nodiscard]] void *scratch() const { return *static_cast<void **>(arguments[0]); }
  [[nodiscard]] int begin(int axis) const { return *static_cast<int *>(arguments[1 + 2 * axis]); }
  [[nodiscard]] int extent(int axis) const { return *static_cast<int *>(arguments[2 + 2 * axis]); }
  [[nodiscard]] halide_buffer_t &array(int index) const {
    return *static_cast<halide_buffer_t *>(arguments[6 + index]);
  }
  /// An element, by Halide's coordinates, which must lie inside the array as it was cropped.
  [[nodiscard]] int &at(int index, std::vector<int> position) const {
    const halide_buffer_t &buffer = array(index);
    for (int axis = 0; axis < buffer.dimensions; ++axis) {
      const int offset = position[axis] - buffer.dim[axis].min;
      EXPECT_TRUE(offset >= 0 && offset < buffer.dim[axis].extent);
    }
    return *reinterpret_cast<int *>(buffer.address_of(position.data()));
  }

  void **arguments;
};

using Body = std::function<void(const TileCall &)>;

int runBody(void **arguments) {
  (*static_cast<Body *>(arguments[5]))({arguments});
  return 0;
}

WinnowStatus launch(Call &call, int tiledAxes, Grid grid, Body body, int inputs = 0,
                    int outputs = 0, int partials = 0) {
  const Kernel kernel{{runBody}, tiledAxes, 1, 1, inputs, outputs, partials};
  const std::vector<void *> arguments{&body, call.slots[0], call.slots[1], call.slots[2]};
  return winnow_launch(call.context, &kernel, &grid, arguments.data());
}

/// Adds a random matrix into zeros, with a sum for each tile, and compares with plain loops.
void checkRandomGrid(Call &call, std::mt19937 &random) {
  std::uniform_int_distribution<int> size(1, 12);
  const int axes = size(random) % 2 + 1;
  const int rows = size(random);
  const int columns = size(random);
  const Grid grid{{rows, columns}, {size(random) / 3 + 1, axes == 2 ? size(random) : columns}};
  const int rowTiles = (rows + grid.tile[0] - 1) / grid.tile[0];

  std::vector<int> values(static_cast<std::size_t>(rows) * columns);
  std::ranges::generate(values, [&] { return size(random); });
  const int columnTiles = (columns - 1) / grid.tile[1] + 1;
  std::vector<int> sums(static_cast<std::size_t>(rowTiles) * columnTiles);
  call.fill(0, values, {rows, columns});
  call.fill(1, std::vector<int>(values.size()), {rows, columns});
  call.fill(2, sums);
  for (int index = 0; index < rows * columns; ++index)
    sums[index / columns / grid.tile[0] * columnTiles + index % columns / grid.tile[1]] +=
        values[index];

  const Body add = [&](const TileCall &tile) {
    const halide_dimension_t across = tile.array(1).dim[0];
    if (axes == 2) {
      EXPECT_EQ(across, halide_dimension_t(tile.begin(1), tile.extent(1), 1));
    }
    for (int row = tile.begin(0); row < tile.begin(0) + tile.extent(0); ++row)
      for (int column = across.min; column < across.min + across.extent; ++column) {
        tile.at(1, {column, row}) += tile.at(0, {column, row});
        tile.at(2, {tile.array(2).dim[0].min}) += tile.at(0, {column, row});
      }
  };
  ASSERT_EQ(launch(call, axes, grid, add, 1, 2, 1), WINNOW_OK);
  EXPECT_EQ(contents<int>(call.slots[1]), values);
  EXPECT_EQ(contents<int>(call.slots[2]), sums);
}

void checkRandomGrids(unsigned seed, const WinnowThreadPool *pool = nullptr) {
  Call call(pool);
  std::mt19937 random = seeded(seed);
  for (int trial = 0; trial < 300; ++trial)
    checkRandomGrid(call, random);
}

/// Ends only if all four threads take part, since each tile waits for the other three.
WinnowStatus meet(Call &call, const Body &body = [](const TileCall &) {}) {
  std::atomic<int> arrived = 0;
  return launch(call, 1, {{4}, {1}}, [&](const TileCall &tile) {
    for (++arrived; arrived < 4;)
      std::this_thread::yield();
    body(tile);
  });
}

using Launches = CallTest;

TEST_F(Launches, RunEachTileOnce) { checkRandomGrids(1); }

TEST_F(Launches, UseTheCallersPool) {
  int runs = 0;
  const WinnowThreadPool pool = backwardsPool(runs);
  checkRandomGrids(2, &pool);
  EXPECT_GT(runs, 0);
}

TEST_F(Launches, ComeFromSeveralThreadsAtOnce) {
  std::vector<std::jthread> callers(3);
  for (unsigned seed = 0; std::jthread &caller : callers)
    caller = std::jthread(checkRandomGrids, seed++, nullptr);
}

TEST_F(Launches, RunOneTileWhenUntiledOrEmptyWithPartials) {
  std::vector<int> extents;
  const Body record = [&](const TileCall &tile) { extents.push_back(tile.extent(0)); };
  const Grid empty{{0, 50}, {4, 4}};
  fill<int>(0, {0});
  ASSERT_OK(launch(*this, 2, empty, record));
  EXPECT_THAT(extents, ElementsAre());
  ASSERT_OK(launch(*this, 2, empty, record, 0, 1, 1));
  EXPECT_THAT(extents, ElementsAre(0));
  ASSERT_OK(launch(*this, 0, empty, record));
  EXPECT_THAT(extents, ElementsAre(0, 1));
}

TEST_F(Launches, WakeSleepingThreads) {
  ASSERT_OK(meet(*this));
  std::this_thread::sleep_for(std::chrono::milliseconds(20));
  ASSERT_OK(meet(*this));
}

TEST_F(Launches, StartNewThreadsAfterAFork) {
  ASSERT_OK(meet(*this));
  EXPECT_EXIT(std::exit(meet(*this)), testing::ExitedWithCode(WINNOW_OK), "");
}

TEST_F(Launches, FlushSubnormalsOnEveryThreadAndRestoreTheMode) {
  std::fesetround(FE_UPWARD);
  const unsigned mode = _mm_getcsr();
  const WinnowStatus status = meet(*this, [](const TileCall &) {
    const volatile float smallest = std::numeric_limits<float>::min();
    const volatile float half = smallest / 2;
    EXPECT_EQ(std::bit_cast<int>(float{half}), 0);
  });
  EXPECT_EQ(_mm_getcsr(), mode);
  std::fesetround(FE_TONEAREST);
  ASSERT_OK(status);
}

TEST_F(Launches, GiveScratchThatIsAlignedAndDisjoint) {
  const Body body = [](const TileCall &tile) {
    std::vector<std::span<char>> blocks;
    for (const std::size_t size : {1, 0, 700, 64, 5000}) {
      auto *memory = static_cast<char *>(winnow_scratch(tile.scratch(), size));
      EXPECT_EQ(reinterpret_cast<std::uintptr_t>(memory) % 64, 0);
      std::ranges::fill(blocks.emplace_back(memory, size), static_cast<char>(size));
    }
    for (const std::span<char> block : blocks)
      EXPECT_EQ(std::ranges::count(block, static_cast<char>(block.size())), block.size());
  };
  ASSERT_OK(meet(*this, body));
  ASSERT_OK(meet(*this, body));
}

TEST_F(Launches, ReportScratchThatCannotBeHad) {
  const Body greedy = [](const TileCall &tile) {
    EXPECT_EQ(winnow_scratch(tile.scratch(), UINT64_MAX), nullptr);
  };
  EXPECT_EQ(failure(meet(*this, greedy), WINNOW_OUT_OF_MEMORY), "out of memory");
  ASSERT_OK(meet(*this));
}

TEST_F(Launches, PickTheBestVariantThatIsCompiled) {
  Kernel kernel{};
  const auto run = [&] {
    return failure(winnow_launch(context, &kernel, nullptr, nullptr), WINNOW_BAD_ARGUMENT);
  };
  EXPECT_THAT(run(), HasSubstr("instructions that the processor lacks"));
  kernel.variants[0] = [](void **) { return 100; };
  EXPECT_THAT(run(), HasSubstr("Halide error 100"));
  kernel.variants[1] = [](void **) { return 101; };
  kernel.variants[2] = [](void **) { return 102; };
  kernel.variants[3] = [](void **) { return 103; };
  EXPECT_THAT(run(), HasSubstr(std::to_string(100 + static_cast<int>(hostIsa()))));
}

TEST_F(Launches, StayUnderTheCapInTheEnvironment) {
  const char *setting = std::getenv("WINNOW_ISA");
  const std::string cap = setting ? setting : "";
  EXPECT_TRUE(cap != "baseline" || hostIsa() == Isa::Baseline);
  EXPECT_TRUE(cap != "avx2" || hostIsa() <= Isa::Avx2);
  EXPECT_TRUE(cap != "avx512" || hostIsa() <= Isa::Avx512);
}

} // namespace
} // namespace winnow::runtime
