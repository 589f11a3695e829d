/* Passes DLPack tensors to kernels. Needs <dlpack/dlpack.h>, version 0.8 or later. */
#ifndef WINNOW_DLPACK_H
#define WINNOW_DLPACK_H

#include "winnow/winnow.h"

#include <dlpack/dlpack.h>

/* A view of `tensor`, with no copy. If kernels cannot take its element type, device or rank, the
 * call that is given the view fails with WINNOW_BAD_ARGUMENT and says which. */
static inline WinnowArray winnow_from_dlpack(const DLTensor *tensor) {
  const DLDataType element = tensor->dtype;
  const DLDeviceType device = tensor->device.device_type;
  const int bits = element.lanes == 1 ? element.bits : 0;
  WinnowArray array = winnow_array(tensor->data, WINNOW_BOOL, tensor->ndim, tensor->shape);

  if (element.code == kDLFloat && (bits == 32 || bits == 64))
    array.type = bits == 32 ? WINNOW_F32 : WINNOW_F64;
  else if ((element.code == kDLFloat || element.code == kDLBfloat) && bits == 16)
    array.type = element.code == kDLFloat ? WINNOW_F16 : WINNOW_BF16;
  else if (element.code == kDLInt && (bits == 32 || bits == 64))
    array.type = bits == 32 ? WINNOW_I32 : WINNOW_I64;
  else if (element.code != kDLBool || bits != 8)
    array.rank = WINNOW_UNSUPPORTED_TYPE;

  if (device == kDLCUDA || device == kDLCUDAManaged)
    array.device = WINNOW_CUDA;
  else if (device == kDLOpenCL && tensor->byte_offset == 0) /* a cl_mem cannot be offset */
    array.device = WINNOW_OPENCL;
  else if (device != kDLCPU && device != kDLCUDAHost)
    array.rank = WINNOW_UNSUPPORTED_DEVICE;
  if (tensor->data)
    array.data = (char *)tensor->data + tensor->byte_offset;

  if (tensor->strides && array.rank <= WINNOW_MAX_RANK)
    for (int32_t axis = 0; axis < array.rank; ++axis)
      array.strides[axis] = tensor->strides[axis];
  return array;
}

#endif
