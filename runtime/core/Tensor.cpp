#include "runtime/core/Tensor.h"

#include "runtime/core/Context.h"

#include <algorithm>
#include <cstring>

namespace winnow::runtime {
namespace {

/// What an empty tensor shows, in the middle of the usual slack.
void *nothing() {
  alignas(lineBytes) static std::array<std::byte, 2 * lineBytes> zeros{};
  return &zeros[lineBytes];
}

halide_type_t halideType(WinnowType type) {
  const auto bits = static_cast<std::uint8_t>(8 * sizeOf(type));
  if (type == WINNOW_BOOL || type == WINNOW_F16 || type == WINNOW_BF16)
    return {halide_type_uint, bits};
  return {type == WINNOW_F32 || type == WINNOW_F64 ? halide_type_float : halide_type_int, bits};
}

} // namespace

Tensor::Tensor() {
  buffer.dim = dimensions.data();
  clear();
}

void Tensor::show(WinnowType type, Shape shape, void *elements, WinnowDevice device) {
  first = elements;
  place = device;
  elementType = type;
  buffer.type = halideType(type);
  buffer.host = device == WINNOW_HOST ? data<std::uint8_t>() : nullptr;
  buffer.device = device == WINNOW_HOST ? 0 : reinterpret_cast<std::uintptr_t>(elements);
  buffer.dimensions = static_cast<std::int32_t>(shape.size());
  std::int64_t stride = 1;
  for (int axis = rank() - 1; axis >= 0; --axis) {
    extents[axis] = shape[axis];
    dimensions[rank() - 1 - axis] = {0, shape[axis], static_cast<std::int32_t>(stride)};
    stride = std::min(stride * shape[axis], maxElements); // Only an empty tensor can exceed it.
  }
  count = stride;
}

bool Tensor::own(WinnowType type, Shape shape) {
  // Kernels clamp an index into an empty axis to 0, and then reach all the axes that follow it.
  std::size_t reached = 0;
  for (std::size_t axis = 0; axis < shape.size(); ++axis)
    reached = shape[axis] == 0 ? axis + 1 : reached;
  if (!memory.reserve(countElements(shape.subspan(reached)) * sizeOf(type))) {
    clear();
    return false;
  }
  show(type, shape, memory.data());
  return true;
}

void Tensor::borrow(WinnowType type, Shape shape, void *rows, std::int32_t rowStride,
                    WinnowDevice device) {
  show(type, shape, rows, device);
  if (rank() > 0)
    dimensions[rank() - 1].stride = rowStride;
}

void Tensor::clear() {
  extents = {};
  show(elementType, {extents.data(), 1}, nothing());
}

void Tensor::swapContents(Tensor &other) {
  memory.swap(other.memory);
  std::swap(deviceMemory, other.deviceMemory);
  std::swap(buffer, other.buffer);
  std::swap(buffer.dim, other.buffer.dim); // Each goes on pointing into its own tensor.
  std::swap(dimensions, other.dimensions);
  std::swap(extents, other.extents);
  std::swap(first, other.first);
  std::swap(count, other.count);
  std::swap(elementType, other.elementType);
  std::swap(place, other.place);
}

WinnowStatus checkResize(WinnowContext &context, const Tensor &tensor, WinnowType type,
                         std::int32_t rank, const std::int32_t *extents) {
  if (rank < 0 || rank > WINNOW_MAX_RANK)
    return context.fail(WINNOW_BAD_ARGUMENT, "an array cannot have ", rank, " axes");
  const Shape shape(extents, rank);
  if (std::ranges::any_of(shape, [](std::int32_t extent) { return extent < 0; }))
    return context.fail(WINNOW_BAD_DATA, "an array cannot have the shape ", shape,
                        ": an extent is negative");
  if (countElements(shape) > maxElements)
    return context.fail(WINNOW_BAD_DATA, "an array of shape ", shape,
                        " is too large: the limit is ", maxElements, " elements");
  return tensor.binding.awaitsDelivery ? checkOutput(context, tensor.binding, type, shape)
                                       : WINNOW_OK;
}

WinnowStatus winnow_resize(WinnowContext *context, Tensor *tensor, WinnowType type,
                           std::int32_t rank, const std::int32_t *extents) {
  if (const WinnowStatus status = checkResize(*context, *tensor, type, rank, extents))
    return status;
  const Shape shape(extents, rank);
  if (tensor->binding.writesInPlace())
    showArray(*tensor, tensor->binding.array);
  else if (!tensor->own(type, shape))
    return context->failToAllocate(type, shape);
  return WINNOW_OK;
}

WinnowStatus winnow_copy(WinnowContext *context, const Tensor *from, Tensor *to) {
  if (from == to)
    return WINNOW_OK;
  if (const WinnowStatus status =
          winnow_resize(context, to, from->type(), from->rank(), from->shape().data()))
    return status;

  const std::size_t width = sizeOf(from->type());
  const auto rowSize = static_cast<std::ptrdiff_t>(from->rowSize());
  if (from->rowStride() == rowSize && to->rowStride() == rowSize) {
    std::memcpy(to->data(), from->data(), from->size() * width);
    return WINNOW_OK;
  }
  for (std::int32_t row = 0; row < from->rowCount(); ++row)
    std::memcpy(to->data() + row * to->rowStride() * width,
                from->data() + row * from->rowStride() * width, rowSize * width);
  return WINNOW_OK;
}

WinnowStatus winnow_replace_rows(WinnowContext *context, const Tensor *from,
                                 const Tensor *positions, const Tensor *rows, Tensor *to) {
  if (const WinnowStatus status = winnow_copy(context, from, to))
    return status;
  const std::size_t width = sizeOf(rows->type());
  for (std::int32_t row = 0; row < rows->rowCount(); ++row)
    std::memcpy(to->data() + positions->data<std::int32_t>()[row] * to->rowStride() * width,
                rows->data() + row * rows->rowStride() * width, rows->rowSize() * width);
  return WINNOW_OK;
}

WinnowStatus winnow_add_rows(WinnowContext *context, const Tensor *from, const Tensor *positions,
                             const Tensor *rows, Tensor *to) {
  if (const WinnowStatus status = winnow_copy(context, from, to); status || to->size() == 0)
    return status;
  const auto addTo = [&]<typename T>(T *matrix) {
    const std::size_t width = to->rowSize();
    for (std::int32_t outer = 0; outer < positions->rowCount(); ++outer) {
      const T *row = rows->data<T>() + outer * rows->rowStride();
      for (const std::int32_t position :
           std::span(positions->data<std::int32_t>() + outer * positions->rowStride(),
                     positions->rowSize())) {
        T *total = matrix + std::clamp(position, 0, to->rowCount() - 1) * to->rowStride();
        for (std::size_t column = 0; column < width; ++column)
          total[column] += *row++;
      }
    }
  };
  if (to->type() == WINNOW_F32)
    addTo(to->data<float>());
  else
    addTo(to->data<double>());
  return WINNOW_OK;
}

WinnowStatus winnow_swap(WinnowContext * /*context*/, Tensor *a, Tensor *b) {
  a->swapContents(*b);
  return WINNOW_OK;
}

WinnowStatus winnow_release(WinnowContext * /*context*/, Tensor *tensor) {
  tensor->clear();
  tensor->memory.release();
  tensor->memo.release();
  return WINNOW_OK;
}

std::int32_t winnow_extent(const Tensor *tensor, std::int32_t axis) { return tensor->extent(axis); }

const void *winnow_element(const Tensor *tensor, const std::int32_t *indices) {
  if (tensor->size() == 0)
    return nothing();
  std::ptrdiff_t offset = 0;
  for (int axis = 0; axis < tensor->rank(); ++axis)
    offset += std::clamp(indices[axis], 0, tensor->extent(axis) - 1) * tensor->stride(axis);
  return tensor->data() + offset * sizeOf(tensor->type());
}

} // namespace winnow::runtime
