// Runs a kernel's pipeline on the host, and queues the device functions that it asks for.
#include "runtime/core/Tiling.h"
#include "runtime/gpu/Abi.h"
#include "runtime/gpu/Gpu.h"

#include <algorithm>
#include <array>
#include <cstring>

#include <alloca.h>

namespace winnow::runtime {
namespace {

/// What a pipeline's handle points to. Pipelines do not check results, so it keeps the first
/// failure.
struct Launch {
  [[nodiscard]] Argument argumentFor(const halide_buffer_t &buffer) const {
    const bool isOutput = std::ranges::any_of(outputs, [&](void *output) {
      return reinterpret_cast<std::uint64_t>(static_cast<Tensor *>(output)->data()) ==
             buffer.device;
    });
    return {buffer.device, sizeof(void *), isOutput ? Argument::Use::Write : Argument::Use::Read};
  }

  Device &device;
  std::span<void *const> outputs;
  WinnowStatus status = WINNOW_OK;
};

/// An output in which each tiled axis is split into the tile's number and the position in it.
struct TiledOutput {
  TiledOutput(Tensor &tensor, const Tiling &tiling, int tiledAxes) : buffer(*tensor.view()) {
    buffer.dim = dimensions.data();
    buffer.dimensions = 0;
    for (int axis = tensor.rank() - 1; axis >= 0; --axis) {
      if (axis >= tiledAxes) {
        add(tensor.extent(axis), tensor.stride(axis));
        continue;
      }
      add(tiling.length(axis), tensor.stride(axis));
      add(tiling.count(axis), tiling.length(axis) * tensor.stride(axis));
    }
  }

  /// Only the stride of a lone tile, which is never taken, can be too large.
  void add(std::int32_t extent, std::int64_t stride) {
    dimensions[buffer.dimensions++] = {0, extent,
                                       static_cast<std::int32_t>(std::min(stride, maxElements))};
  }

  halide_buffer_t buffer;
  std::array<halide_dimension_t, WINNOW_MAX_RANK + 2> dimensions;
};

} // namespace

WinnowStatus winnow_gpu_launch(WinnowContext *context, const Kernel *kernel, const Grid *grid,
                               void *const *arguments) {
  const Tiling tiling(*kernel, grid);
  if (tiling.size() == 0)
    return WINNOW_OK;

  std::array sizes{tiling.extent(0), tiling.count(0), tiling.extent(1), tiling.count(1)};
  const int firstOutput = kernel->scalarCount + kernel->inputCount;
  const int count = firstOutput + kernel->outputCount;
  const int firstPartial = count - kernel->partialCount;
  Launch launch{*Gpu::of(context).device, {arguments + firstOutput, arguments + count}};
  void *handle = &launch;
  auto *outputs = static_cast<TiledOutput *>(alloca(sizeof(TiledOutput) * kernel->outputCount));
  auto *argv = static_cast<void **>(alloca(sizeof(void *) * (1 + sizes.size() + count)));

  void **next = argv;
  *next++ = static_cast<void *>(&handle);
  for (std::int32_t &size : sizes)
    *next++ = &size;
  next = std::copy_n(arguments, kernel->scalarCount, next);
  for (int index = kernel->scalarCount; index < count; ++index) {
    Tensor &tensor = *static_cast<Tensor *>(arguments[index]);
    const bool isTiled = index >= firstOutput && index < firstPartial;
    *next++ = isTiled ? &std::construct_at(outputs++, tensor, tiling, kernel->tiledAxes)->buffer
                      : tensor.view();
  }

  const int error = kernel->variants[0](argv);
  return error != 0 && launch.status == WINNOW_OK ? context->failInPipeline(error) : launch.status;
}

int winnow_gpu_run(void *handle, const char *source, const char *name, int blocksX, int blocksY,
                   int blocksZ, int threadsX, int threadsY, int threadsZ, int sharedBytes,
                   const std::size_t *sizes, void *const *arguments, const std::int8_t *isBuffer) {
  Launch &launch = *static_cast<Launch *>(handle);
  if (launch.status != WINNOW_OK ||
      std::min({blocksX, blocksY, blocksZ, threadsX, threadsY, threadsZ}) <= 0)
    return launch.status;

  std::size_t count = 0;
  while (sizes[count] != 0)
    ++count;
  auto *values = static_cast<Argument *>(alloca(sizeof(Argument) * count));
  for (std::size_t index = 0; index < count; ++index) {
    if (isBuffer[index]) {
      values[index] = launch.argumentFor(*static_cast<const halide_buffer_t *>(arguments[index]));
    } else {
      values[index] = {0, sizes[index], Argument::Use::Scalar};
      std::memcpy(&values[index].bits, arguments[index], sizes[index]);
    }
  }
  const Geometry geometry{{blocksX, blocksY, blocksZ}, {threadsX, threadsY, threadsZ}, sharedBytes};
  launch.status = launch.device.run(source, name, geometry, {values, count});
  return launch.status;
}

} // namespace winnow::runtime
