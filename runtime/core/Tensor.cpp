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
  if (type == WINNOW_BOOL)
    return {halide_type_uint, bits};
  return {type == WINNOW_F32 || type == WINNOW_F64 ? halide_type_float : halide_type_int, bits};
}

} // namespace

Tensor::Tensor() {
  buffer.dim = dimensions.data();
  clear();
}

void Tensor::describe(WinnowType type, Shape shape, void *elements) {
  elementType = type;
  buffer.type = halideType(type);
  buffer.host = static_cast<std::uint8_t *>(elements);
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
  if (!memory.reserve(countElements(shape) * sizeOf(type))) {
    clear();
    return false;
  }
  describe(type, shape, memory.data());
  return true;
}

void Tensor::borrow(WinnowType type, Shape shape, void *rows, std::int32_t rowStride) {
  describe(type, shape, rows);
  if (rank() > 0)
    dimensions[rank() - 1].stride = rowStride;
}

void Tensor::clear() {
  extents = {};
  describe(elementType, {extents.data(), 1}, nothing());
}

void Tensor::swapContents(Tensor &other) {
  memory.swap(other.memory);
  std::swap(buffer, other.buffer);
  std::swap(buffer.dim, other.buffer.dim); // Each goes on pointing into its own tensor.
  std::swap(dimensions, other.dimensions);
  std::swap(extents, other.extents);
  std::swap(count, other.count);
  std::swap(elementType, other.elementType);
}

WinnowStatus winnow_resize(WinnowContext *context, Tensor *tensor, WinnowType type,
                           std::int32_t rank, const std::int32_t *extents) {
  if (rank < 0 || rank > WINNOW_MAX_RANK)
    return context->fail(WINNOW_BAD_ARGUMENT, "an array cannot have ", rank, " axes");
  const Shape shape(extents, rank);
  if (std::ranges::any_of(shape, [](std::int32_t extent) { return extent < 0; }))
    return context->fail(WINNOW_BAD_DATA, "an array cannot have the shape ", shape,
                         ": an extent is negative");
  if (countElements(shape) > maxElements)
    return context->fail(WINNOW_BAD_DATA, "an array of shape ", shape,
                         " is too large: the limit is ", maxElements, " elements");
  if (tensor->binding.awaitsDelivery)
    return resizeOutput(*context, *tensor, type, shape);
  return tensor->own(type, shape) ? WINNOW_OK : context->failToAllocate(type, shape);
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
