#include "runtime/core/TileAbi.h"
#include "test/runtime/Fixture.h"

#include <atomic>
#include <optional>

namespace winnow::runtime {
namespace {

std::atomic<long> allocations = 0;
std::atomic<long> failingAllocation = -1;

} // namespace

// The linker chooses these names.
// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming)
extern "C" {
void *__real_aligned_alloc(std::size_t alignment, std::size_t bytes);

void *__wrap_aligned_alloc(std::size_t alignment, std::size_t bytes) {
  return allocations++ != failingAllocation ? __real_aligned_alloc(alignment, bytes) : nullptr;
}
}
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)

namespace {

/// Only the tile at `*arguments[5]` wants much scratch.
int unevenPipeline(void **arguments) {
  const bool isGreedy = *static_cast<int *>(arguments[1]) == *static_cast<int *>(arguments[5]);
  winnow_scratch(*static_cast<void **>(arguments[0]), isGreedy ? 100'000 : 10);
  return 0;
}

/// Uses every part of the core that needs memory. Values differ by round; sizes do not.
void useEverything(Call &call, int round) {
  WinnowContext *context = call.context;
  call.enter();
  const std::vector<double> values{1, 2, 3, 4.0 + round};
  WinnowArray transposed = winnow_matrix(values.data(), WINNOW_F64, 2, 2);
  std::swap(transposed.strides[0], transposed.strides[1]);
  call.owner.check(winnow_bind_input(context, &transposed, "t", WINNOW_F64, 2, call.slots[0]));
  double conditioning = 0;
  call.owner.check(winnow_invert(context, call.slots[0], call.slots[1], &conditioning));

  int position = 0;
  call.owner.check(winnow_nth_smallest_on_host(context, call.fill(2, values), round, &position));
  std::vector<std::uint8_t> mask(1000);
  std::fill_n(mask.begin(), 100 * round, 1);
  call.owner.check(winnow_positions(context, call.fill(2, mask), call.slots[3]));

  const Kernel kernel{{unevenPipeline}, 1, 1, 1, 0, 0, 0};
  const Grid grid{{10}, {1}};
  void *const argument = &round;
  call.owner.check(winnow_launch(context, &kernel, &grid, &argument));
}

TEST(Allocations, StopOnceWarm) {
  Call call;
  useEverything(call, 0);
  const long warm = allocations;
  for (int round = 1; round < 10; ++round)
    useEverything(call, round);
  EXPECT_EQ(allocations, warm);
}

TEST(Allocations, MayEachFailAndLeaveTheContextUsable) {
  int runs = 0;
  const WinnowThreadPool pool = backwardsPool(runs);
  for (long failing = 0;; ++failing) {
    std::optional<Call> call;
    allocations = 0;
    failingAllocation = failing;
    try {
      useEverything(call.emplace(&pool), 0);
      failingAllocation = -1;
      EXPECT_EQ(allocations, failing) << "a failure went unreported";
      return;
    } catch (const Error &error) {
      EXPECT_EQ(error.status(), WINNOW_OUT_OF_MEMORY);
      EXPECT_THAT(error.what(), HasSubstr("out of memory"));
    }
    if (call)
      useEverything(*call, 0);
  }
}

} // namespace
} // namespace winnow::runtime
