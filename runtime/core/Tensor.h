// The arrays that generated code works on.
#ifndef WINNOW_RUNTIME_CORE_TENSOR_H
#define WINNOW_RUNTIME_CORE_TENSOR_H

#include "runtime/core/Abi.h"
#include "runtime/core/Binding.h"
#include "runtime/core/Memory.h"

#include <HalideRuntime.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>

namespace winnow::runtime {

/// Kernels index with 32 bits.
inline constexpr std::int64_t maxElements = std::numeric_limits<std::int32_t>::max();

using Shape = std::span<const std::int32_t>;

constexpr std::size_t sizeOf(WinnowType type) {
  if (type == WINNOW_BOOL)
    return 1;
  if (type == WINNOW_F16 || type == WINNOW_BF16)
    return 2;
  return type == WINNOW_I32 || type == WINNOW_F32 ? 4 : 8;
}

/// Memory on a device. The context's accelerator owns it.
struct DeviceBlock {
  void *address = nullptr;
  std::size_t capacity = 0;
};

struct Tensor {
  Tensor();

  [[nodiscard]] WinnowType type() const { return elementType; }
  [[nodiscard]] WinnowDevice device() const { return place; }
  [[nodiscard]] int rank() const { return buffer.dimensions; }
  [[nodiscard]] Shape shape() const { return {extents.data(), static_cast<std::size_t>(rank())}; }
  [[nodiscard]] std::int32_t extent(int axis) const { return extents[axis]; }
  [[nodiscard]] std::ptrdiff_t stride(int axis) const {
    return dimensions[rank() - 1 - axis].stride;
  }
  [[nodiscard]] std::size_t size() const { return count; }

  /// Any tensor is a list of contiguous rows; a scalar is one row of one element.
  [[nodiscard]] std::int32_t rowCount() const { return rank() == 0 ? 1 : extent(0); }
  [[nodiscard]] std::size_t rowSize() const { return count == 0 ? 0 : count / rowCount(); }
  [[nodiscard]] std::ptrdiff_t rowStride() const { return rank() == 0 ? 1 : stride(0); }

  /// On a device, this is a device pointer or a cl_mem.
  template <typename T = std::byte>
  [[nodiscard]] T *data() const {
    return static_cast<T *>(first);
  }
  /// The tensor as a pipeline takes it, with the axes in reverse.
  [[nodiscard]] halide_buffer_t *view() { return &buffer; }

  /// Takes a shape that is known to be valid, in its own memory. If that runs out, it is emptied.
  [[nodiscard]] bool own(WinnowType type, Shape shape);
  /// Shows elements that have no gaps between them.
  void show(WinnowType type, Shape shape, void *elements, WinnowDevice device = WINNOW_HOST);
  /// Shows someone else's rows, which start `rowStride` elements apart.
  void borrow(WinnowType type, Shape shape, void *rows, std::int32_t rowStride,
              WinnowDevice device = WINNOW_HOST);
  /// Becomes an empty vector that refers to no one's memory.
  void clear();
  /// Exchanges everything but the binding and the memo.
  void swapContents(Tensor &other);

  Block memory;
  DeviceBlock deviceMemory;
  /// What the function that fills this slot remembers from its last call.
  Block memo;
  Binding binding;

private:
  halide_buffer_t buffer{};
  std::array<halide_dimension_t, WINNOW_MAX_RANK> dimensions;
  std::array<std::int32_t, WINNOW_MAX_RANK> extents{};
  void *first = nullptr;
  std::size_t count = 0;
  WinnowType elementType = WINNOW_F32;
  WinnowDevice place = WINNOW_HOST;
};

/// Refuses a shape that no tensor can have, or that differs from the array awaiting `tensor`.
WinnowStatus checkResize(WinnowContext &context, const Tensor &tensor, WinnowType type,
                         std::int32_t rank, const std::int32_t *extents);

/// The number of elements, or some number above `maxElements`. Extents must not be negative.
template <typename Extent>
std::int64_t countElements(std::span<const Extent> shape) {
  std::int64_t count = 1;
  for (const Extent extent : shape)
    if (__builtin_mul_overflow(count, extent, &count))
      count = maxElements + 1;
  return count;
}

} // namespace winnow::runtime

#endif
