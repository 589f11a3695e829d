// Ties device slots to the caller's arrays: those on the device in place, and others by a copy.
#include "runtime/gpu/Abi.h"
#include "runtime/gpu/Gpu.h"

#include <algorithm>
#include <array>
#include <utility>

namespace winnow::runtime {
namespace {

bool isEmpty(const WinnowArray &array) { return countElements(shapeOf(array)) == 0; }

WinnowStatus checkLayout(WinnowContext &context, const WinnowArray &array, const char *name) {
  if (isEmpty(array) || isUsableInPlace(array))
    return WINNOW_OK;
  return context.refuse(name, "is on the device, so it must be aligned, contiguous rows within ",
                        maxElements, " elements of its start; pass a contiguous copy");
}

/// An array of integers as one of i32, with a last axis for the words of each element.
WinnowArray asWords(WinnowArray array) {
  const std::int64_t words = array.type == WINNOW_I64 ? 2 : 1;
  for (int axis = 0; axis < array.rank; ++axis)
    array.strides[axis] *= words;
  array.type = WINNOW_I32;
  array.shape[array.rank] = words;
  array.strides[array.rank++] = 1;
  return array;
}

WinnowStatus borrowInput(WinnowContext &context, const WinnowArray &array, const char *name,
                         Tensor &tensor) {
  if (const WinnowStatus status = checkLayout(context, array, name))
    return status;
  bind(context, tensor, array, name, !isEmpty(array));
  if (isEmpty(array))
    return winnow_gpu_resize(&context, &tensor, array.type, array.rank, extentsOf(array).data());
  showArray(tensor, array);
  return WINNOW_OK;
}

WinnowStatus uploadInput(WinnowContext &context, const WinnowArray &array, const char *name,
                         WinnowType type, Tensor &tensor) {
  // The slot first shows the array on the host, packed and narrowed if need be.
  if (const WinnowStatus status =
          winnow_bind_input(&context, &array, name, type, array.rank, &tensor))
    return status;
  Tensor host;
  host.borrow(type, tensor.shape(), tensor.data(), static_cast<std::int32_t>(tensor.rowStride()));

  auto extents = extentsOf(array);
  std::size_t rank = array.rank;
  if (type == WINNOW_I32)
    extents[rank++] = 1;
  Gpu &gpu = Gpu::of(&context);
  gpu.usesHostArrays = true;
  if (const WinnowStatus status = gpu.own(tensor, type, {extents.data(), rank}))
    return status;
  return gpu.copy(host, tensor);
}

} // namespace

WinnowStatus winnow_gpu_bind_input(WinnowContext *context, const WinnowArray *array,
                                   const char *name, WinnowType type, std::int32_t rank,
                                   Tensor *tensor) {
  if (const WinnowStatus status =
          checkInput(*context, array, name, type, rank, Gpu::of(context).kind))
    return status;
  if (type == WINNOW_I32 && rank == WINNOW_MAX_RANK)
    return context->refuse(name, "has ", rank, " axes, but on a GPU the limit for integers is ",
                           rank - 1);
  if (array->device == WINNOW_HOST)
    return uploadInput(*context, *array, name, type, *tensor);
  return borrowInput(*context, type == WINNOW_I32 ? asWords(*array) : *array, name, *tensor);
}

WinnowStatus winnow_gpu_bind_output(WinnowContext *context, const WinnowArray *array,
                                    const char *name, Tensor *tensor) {
  if (!array)
    return WINNOW_OK;
  Gpu &gpu = Gpu::of(context);
  if (const WinnowStatus status = checkWritable(*context, *array, name, gpu.kind))
    return status;
  const bool isOnHost = array->device == WINNOW_HOST;
  if (isOnHost)
    gpu.usesHostArrays = true;
  else if (array->type == WINNOW_I64)
    return context->refuse(name, "holds i64, which an output on the device cannot");
  else if (const WinnowStatus status = checkLayout(*context, *array, name))
    return status;
  bindOutput(*context, *tensor, *array, name, !isOnHost && !isEmpty(*array));
  return WINNOW_OK;
}

WinnowStatus winnow_gpu_deliver(WinnowContext *context, Tensor *tensor) {
  Binding &binding = tensor->binding;
  if (!std::exchange(binding.awaitsDelivery, false) || tensor->data() == binding.array.data)
    return WINNOW_OK;
  if (const WinnowStatus status = checkOutput(*context, binding, tensor->type(), tensor->shape()))
    return status;
  if (tensor->size() == 0)
    return WINNOW_OK;

  Gpu &gpu = Gpu::of(context);
  if (isUsableInPlace(binding.array)) {
    Tensor theirs;
    showArray(theirs, binding.array);
    return gpu.copy(*tensor, theirs);
  }
  if (const WinnowStatus status = winnow_gpu_download(context, tensor, &gpu.staging))
    return status;
  copyToCaller(gpu.staging, binding.array);
  return WINNOW_OK;
}

} // namespace winnow::runtime
