// Cuts a kernel's outputs into tiles, and runs them on as many threads as are worth it.
#include "runtime/core/Context.h"
#include "runtime/core/Isa.h"
#include "runtime/core/Parallel.h"
#include "runtime/core/Tiling.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <memory>
#include <span>

#include <alloca.h>

namespace winnow::runtime {
namespace {

/// The part of an output that one tile writes. Coordinates stay those of the whole.
struct Window {
  explicit Window(Tensor &tensor) : buffer(*tensor.view()) {
    std::uninitialized_copy_n(buffer.dim, buffer.dimensions, dimensions);
    buffer.dim = dimensions;
  }

  void show(Tensor &tensor, std::span<const Interval> part) {
    buffer.host = tensor.view()->host;
    for (int axis = 0; axis < std::min(tensor.rank(), static_cast<int>(part.size())); ++axis) {
      halide_dimension_t &dimension = dimensions[tensor.rank() - 1 - axis];
      dimension.min = part[axis].begin;
      dimension.extent = part[axis].extent;
      buffer.host += dimension.min * tensor.stride(axis) * buffer.type.bytes();
    }
  }

  halide_buffer_t buffer;
  /// In a union, so that those beyond the rank are not cleared, which is slow beside a small
  /// kernel.
  union {
    halide_dimension_t dimensions[WINNOW_MAX_RANK];
  };
};

class Launch {
public:
  Launch(WinnowContext &context, const Kernel &kernel, Pipeline pipeline, const Grid *grid,
         void *const *arguments)
      : context(context), kernel(kernel), pipeline(pipeline), arguments(arguments),
        tiling(kernel, grid) {}

  WinnowStatus run() {
    const std::int64_t tiles = tiling.size();
    threads = threadsFor(context, tiling.size() / std::max(kernel.tilesPerThread, 1));
    for (std::int32_t thread = 0; threads > 1 && thread < threads; ++thread)
      context.lanes[thread].share.assign(static_cast<std::int32_t>(tiles * thread / threads),
                                         static_cast<std::int32_t>(tiles * (thread + 1) / threads));
    runOnThreads(context, threads, [this](std::int32_t thread) { work(thread); });
    return conclude();
  }

private:
  /// The scratch handle and the four numbers of the tile.
  static constexpr int leadingArguments = 5;

  /// Visits a thread's own share, then whatever is left of the others'.
  template <typename Visit>
  void forEachTile(std::int32_t thread, Visit visit) {
    if (threads == 1) {
      for (std::int32_t index = 0; index < tiling.size(); ++index)
        visit(index);
      return;
    }
    for (std::int32_t step = 0; step < threads; ++step) {
      TileShare &share = context.lanes[(thread + step) % threads].share;
      while (const auto index = share.take(/*isOwner=*/step == 0))
        visit(*index);
    }
  }

  void work(std::int32_t thread) {
    const int firstOutput = kernel.scalarCount + kernel.inputCount;
    const int firstPartial = kernel.outputCount - kernel.partialCount;
    const auto tensorAt = [&](int index) { return static_cast<Tensor *>(arguments[index]); };
    auto *windows = static_cast<Window *>(alloca(sizeof(Window) * kernel.outputCount));
    auto *argv = static_cast<void **>(
        alloca(sizeof(void *) * (leadingArguments + firstOutput + kernel.outputCount)));

    Scratch *scratch = &context.lanes[thread].scratch;
    Tile tile;
    const std::array<void *, leadingArguments> leading{static_cast<void *>(&scratch),
                                                       &tile[0].begin, &tile[0].extent,
                                                       &tile[1].begin, &tile[1].extent};
    void **next = std::ranges::copy(leading, argv).out;
    for (int index = 0; index < firstOutput; ++index)
      *next++ = index < kernel.scalarCount ? arguments[index] : tensorAt(index)->view();
    for (int output = 0; output < kernel.outputCount; ++output)
      *next++ = &std::construct_at(&windows[output], *tensorAt(firstOutput + output))->buffer;

    forEachTile(thread, [&](std::int32_t index) {
      tile = tiling[index];
      const Interval entry{index, 1};
      for (int output = 0; output < kernel.outputCount; ++output)
        windows[output].show(*tensorAt(firstOutput + output),
                             output < firstPartial
                                 ? std::span<const Interval>(tile).first(kernel.tiledAxes)
                                 : std::span(&entry, 1));
      endTile(pipeline(argv), *scratch);
    });
  }

  void endTile(int result, Scratch &scratch) {
    if (scratch.hasFailed())
      error = halide_error_code_out_of_memory;
    else if (result != 0)
      error = result;
    if (scratch.hasSpilled()) {
      std::size_t seen = scratchDemand;
      while (seen < scratch.demand() &&
             !scratchDemand.compare_exchange_weak(seen, scratch.demand()))
        ;
    }
    scratch.reset();
  }

  WinnowStatus conclude() {
    if (error == halide_error_code_out_of_memory)
      return context.failToAllocate();
    if (error != 0)
      return context.failInPipeline(error);
    // Next time any tile may land on any thread, so all get room for the most demanding one.
    if (scratchDemand > 0)
      for (Lane &lane : context.lanes)
        if (!lane.scratch.reserve(scratchDemand))
          return context.failToAllocate();
    return WINNOW_OK;
  }

  WinnowContext &context;
  const Kernel &kernel;
  Pipeline pipeline;
  void *const *arguments;
  Tiling tiling;
  std::int32_t threads = 1;
  std::atomic<int> error = 0;
  std::atomic<std::size_t> scratchDemand = 0;
};

} // namespace

WinnowStatus winnow_launch(WinnowContext *context, const Kernel *kernel, const Grid *grid,
                           void *const *arguments) {
  for (int isa = static_cast<int>(hostIsa()); isa >= 0; --isa)
    if (const Pipeline pipeline = kernel->variants[isa])
      return Launch(*context, *kernel, pipeline, grid, arguments).run();
  return context->fail(WINNOW_BAD_ARGUMENT, "this code was compiled for instructions that the "
                                            "processor lacks, or that WINNOW_ISA rules out");
}

} // namespace winnow::runtime
