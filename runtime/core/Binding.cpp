#include "runtime/core/Binding.h"

#include "runtime/core/Context.h"
#include "runtime/core/Tensor.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <utility>

namespace winnow::runtime {
namespace {

/// Refuses an array that no kernel on `device` could take.
WinnowStatus checkWellFormed(WinnowContext &context, const WinnowArray &array, const char *name,
                             WinnowDevice device) {
  if (array.rank == WINNOW_UNSUPPORTED_DEVICE)
    return context.refuse(name, "is on another device, but this kernel runs on ", device);
  if (array.device != WINNOW_HOST && array.device != device)
    return context.refuse(name, "is on ", array.device, ", but this kernel runs on ", device);
  if (array.rank == WINNOW_UNSUPPORTED_TYPE)
    return context.refuse(name,
                          "has an element type other than bool, i32, i64, f16, bf16, f32 and f64");
  if (array.rank < 0 || array.rank > WINNOW_MAX_RANK)
    return context.refuse(name, "has ", array.rank, " axes, but the limit is ",
                          int{WINNOW_MAX_RANK});

  const auto shape = shapeOf(array);
  if (std::ranges::any_of(shape, [](std::int64_t extent) { return extent < 0; }))
    return context.refuse(name, "has the shape ", shape, ", in which an extent is negative");
  const std::int64_t count = countElements(shape);
  if (count > maxElements ||
      std::ranges::any_of(shape, [](std::int64_t extent) { return extent > maxElements; }))
    return context.refuse(name, "has the shape ", shape, ", but the limit is ", maxElements,
                          " elements");
  if (count > 0 && !array.data)
    return context.refuse(name, "has the shape ", shape, ", but its data pointer is null");
  return WINNOW_OK;
}

WinnowStatus checkType(WinnowContext &context, const WinnowArray &array, const char *name,
                       WinnowType type) {
  if (array.type == type || (array.type == WINNOW_I64 && type == WINNOW_I32))
    return WINNOW_OK;
  return context.refuse(name, "holds ", array.type, ", but must hold ", type,
                        type == WINNOW_I32 ? " or i64" : "");
}

/// The distance between rows. With one row, whatever stride the caller gave means nothing.
std::int64_t rowStrideOf(const WinnowArray &array) {
  return array.rank > 0 && array.shape[0] > 1 ? array.strides[0] : countElements(shapeOf(array));
}

/// The addresses between an array's lowest and highest bytes.
struct Footprint {
  explicit Footprint(const WinnowArray &array)
      : begin(reinterpret_cast<std::uintptr_t>(array.data)), end(begin + sizeOf(array.type)) {
    for (int axis = 0; axis < array.rank; ++axis)
      (array.strides[axis] < 0 ? begin : end) +=
          sizeOf(array.type) * (array.shape[axis] - 1) * array.strides[axis];
  }

  std::uintptr_t begin;
  std::uintptr_t end;
};

bool overlap(const WinnowArray &a, const WinnowArray &b) {
  if (a.device != b.device)
    return false;
  if (a.device == WINNOW_OPENCL)
    return a.data == b.data; // These are handles, not addresses.
  const Footprint first(a);
  const Footprint second(b);
  return first.begin < second.end && second.begin < first.end;
}

bool overlapsBorrowed(const WinnowArray &array, const Tensor *bound) {
  for (; bound; bound = bound->binding.next)
    if (bound->binding.borrows && overlap(array, bound->binding.array))
      return true;
  return false;
}

/// Calls `visit` with the address of each element, in row-major order.
template <typename Visit>
void forEachElement(const WinnowArray &array, std::byte *first, int axis, Visit &visit) {
  if (array.rank == 0) {
    visit(first);
    return;
  }
  const std::int64_t extent = array.shape[axis];
  const std::int64_t step =
      extent > 1 ? array.strides[axis] * static_cast<std::int64_t>(sizeOf(array.type)) : 0;
  if (axis + 1 == array.rank)
    for (std::int64_t index = 0; index < extent; ++index)
      visit(first + index * step);
  else
    for (std::int64_t index = 0; index < extent; ++index)
      forEachElement(array, first + index * step, axis + 1, visit);
}

enum class Direction : std::uint8_t { FromCaller, ToCaller };

template <Direction Way, typename Theirs, typename Ours>
void transferAs(const WinnowArray &array, const Tensor &tensor) {
  auto visit = [ours = tensor.data<Ours>()](std::byte *address) mutable {
    Theirs value{};
    if constexpr (Way == Direction::FromCaller) {
      std::memcpy(&value, address, sizeof value);
      *ours++ = static_cast<Ours>(value);
    } else {
      value = *ours++;
      std::memcpy(address, &value, sizeof value);
    }
  };
  forEachElement(array, static_cast<std::byte *>(array.data), 0, visit);
}

/// Copies between a slot's own memory and an array of any layout. Reals move as their bits.
template <Direction Way>
void transfer(const WinnowArray &array, const Tensor &tensor) {
  if (tensor.size() == 0)
    return;
  if (array.type == WINNOW_BOOL)
    transferAs<Way, std::uint8_t, std::uint8_t>(array, tensor);
  else if (sizeOf(array.type) == 2)
    transferAs<Way, std::uint16_t, std::uint16_t>(array, tensor);
  else if (array.type == WINNOW_F64)
    transferAs<Way, std::int64_t, std::int64_t>(array, tensor);
  else if (array.type == WINNOW_I64)
    transferAs<Way, std::int64_t, std::int32_t>(array, tensor);
  else
    transferAs<Way, std::int32_t, std::int32_t>(array, tensor);
}

/// The usual case of i64 input, a packed vector of labels, in one vectorised pass. Gives up on any
/// other layout, and on a value that does not fit.
bool narrowPackedVector(const WinnowArray &array, const Tensor &tensor) {
  if (array.type != WINNOW_I64 || array.rank != 1 || array.strides[0] != 1 ||
      reinterpret_cast<std::uintptr_t>(array.data) % sizeof(std::int64_t) != 0)
    return false;
  const std::span wide(static_cast<const std::uint64_t *>(array.data), tensor.size());
  auto *narrow = tensor.data<std::uint32_t>();
  std::uint64_t beyond = 0;
  for (const std::uint64_t value : wide) {
    beyond |= value + (std::uint64_t{1} << 31);
    *narrow++ = static_cast<std::uint32_t>(value);
  }
  return beyond >> 32 == 0;
}

/// Refuses an i64 array that holds a value too large for the kernel's i32.
WinnowStatus checkNarrowing(WinnowContext &context, const WinnowArray &array, const Tensor &tensor,
                            const char *name) {
  if (array.type != WINNOW_I64 || tensor.size() == 0)
    return WINNOW_OK;
  WinnowStatus status = WINNOW_OK;
  auto visit = [&, position = std::size_t{0}](std::byte *address) mutable {
    std::int64_t value = 0;
    std::memcpy(&value, address, sizeof value);
    if (!std::in_range<std::int32_t>(value) && status == WINNOW_OK) [[unlikely]]
      status = context.fail(WINNOW_BAD_DATA, "`", name, "` holds ", value,
                            ", which does not fit in 32 bits (row ",
                            static_cast<std::int64_t>(position / tensor.rowSize()), ")");
    ++position;
  };
  forEachElement(array, static_cast<std::byte *>(array.data), 0, visit);
  return status;
}

} // namespace

WinnowStatus checkInput(WinnowContext &context, const WinnowArray *array, const char *name,
                        WinnowType type, std::int32_t rank, WinnowDevice device) {
  if (!array)
    return context.refuse(name, "is required, but is null");
  if (const WinnowStatus status = checkWellFormed(context, *array, name, device))
    return status;
  if (array->rank != rank)
    return context.refuse(name, "has the shape ", shapeOf(*array), ", but must have ", rank,
                          rank == 1 ? " axis" : " axes");
  return checkType(context, *array, name, type);
}

WinnowStatus checkWritable(WinnowContext &context, const WinnowArray &array, const char *name,
                           WinnowDevice device) {
  if (const WinnowStatus status = checkWellFormed(context, array, name, device))
    return status;
  for (int axis = 0; axis < array.rank; ++axis)
    if (array.shape[axis] > 1 && array.strides[axis] == 0 && countElements(shapeOf(array)) > 0)
      return context.refuse(name, "cannot be written, because its stride along axis ", axis,
                            " is 0");
  return WINNOW_OK;
}

WinnowStatus checkOutput(WinnowContext &context, const Binding &binding, WinnowType type,
                         Shape shape) {
  if (!std::ranges::equal(shapeOf(binding.array), shape))
    return context.refuse(binding.name, "has the shape ", shapeOf(binding.array),
                          ", but must have the shape ", shape);
  return checkType(context, binding.array, binding.name, type);
}

std::array<std::int32_t, WINNOW_MAX_RANK> extentsOf(const WinnowArray &array) {
  std::array<std::int32_t, WINNOW_MAX_RANK> extents{};
  std::ranges::copy(shapeOf(array), extents.begin());
  return extents;
}

bool isUsableInPlace(const WinnowArray &array) {
  if (array.type == WINNOW_I64 || countElements(shapeOf(array)) == 0 ||
      reinterpret_cast<std::uintptr_t>(array.data) % sizeOf(array.type) != 0)
    return false;
  std::int64_t rowSize = 1;
  for (int axis = array.rank - 1; axis > 0; --axis) {
    if (array.shape[axis] > 1 && array.strides[axis] != rowSize)
      return false;
    rowSize *= array.shape[axis];
  }
  const std::int64_t stride = rowStrideOf(array);
  if (array.rank <= 1)
    return stride == 1;
  return stride >= rowSize && stride <= maxElements / array.shape[0];
}

void showArray(Tensor &tensor, const WinnowArray &array) {
  tensor.borrow(array.type, Shape(extentsOf(array).data(), array.rank), array.data,
                static_cast<std::int32_t>(rowStrideOf(array)), array.device);
}

void bind(WinnowContext &context, Tensor &tensor, const WinnowArray &array, const char *name,
          bool borrows) {
  Binding &binding = tensor.binding;
  if (!std::exchange(binding.isBound, true))
    binding.next = std::exchange(context.frame->bound, &tensor);
  binding.borrows = borrows;
  binding.name = name;
  binding.array = array;
}

void bindOutput(WinnowContext &context, Tensor &tensor, const WinnowArray &array, const char *name,
                bool mayBorrow) {
  bind(context, tensor, array, name, mayBorrow && !overlapsBorrowed(array, context.frame->bound));
  tensor.binding.awaitsDelivery = true;
}

void copyToCaller(const Tensor &tensor, const WinnowArray &array) {
  transfer<Direction::ToCaller>(array, tensor);
}

void unbindAll(Tensor *&bound) {
  for (; bound; bound = bound->binding.next) {
    Binding &binding = bound->binding;
    if (binding.borrows)
      bound->clear();
    binding.isBound = binding.borrows = binding.awaitsDelivery = false;
  }
}

WinnowStatus winnow_bind_input(WinnowContext *context, const WinnowArray *array, const char *name,
                               WinnowType type, std::int32_t rank, Tensor *tensor) {
  if (const WinnowStatus status = checkInput(*context, array, name, type, rank, WINNOW_HOST))
    return status;
  bind(*context, *tensor, *array, name, isUsableInPlace(*array));
  if (tensor->binding.borrows) {
    showArray(*tensor, *array);
    return WINNOW_OK;
  }
  if (const WinnowStatus status =
          winnow_resize(context, tensor, type, rank, extentsOf(*array).data()))
    return status;
  if (narrowPackedVector(*array, *tensor))
    return WINNOW_OK;
  transfer<Direction::FromCaller>(*array, *tensor);
  return checkNarrowing(*context, *array, *tensor, name);
}

WinnowStatus winnow_bind_output(WinnowContext *context, const WinnowArray *array, const char *name,
                                Tensor *tensor) {
  if (!array)
    return WINNOW_OK;
  if (const WinnowStatus status = checkWritable(*context, *array, name, WINNOW_HOST))
    return status;
  bindOutput(*context, *tensor, *array, name, isUsableInPlace(*array));
  return WINNOW_OK;
}

WinnowStatus winnow_deliver(WinnowContext *context, Tensor *tensor) {
  Binding &binding = tensor->binding;
  if (!std::exchange(binding.awaitsDelivery, false) || tensor->data() == binding.array.data)
    return WINNOW_OK;
  // A slot that was filled by a swap has never been compared with the caller's array.
  if (const WinnowStatus status = checkOutput(*context, binding, tensor->type(), tensor->shape()))
    return status;
  copyToCaller(*tensor, binding.array);
  return WINNOW_OK;
}

} // namespace winnow::runtime
