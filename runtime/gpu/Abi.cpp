// The start and end of a call, device slots, steps and the fault log.
#include "runtime/gpu/Abi.h"

#include "runtime/gpu/Gpu.h"

namespace winnow::runtime {
namespace {

/// Resizes `to` like `from`, on the device or on the host, and queues the copy.
WinnowStatus assign(WinnowContext *context, const Tensor &from, Tensor &to,
                    decltype(winnow_resize) resize) {
  if (const WinnowStatus status =
          resize(context, &to, from.type(), from.rank(), from.shape().data()))
    return status;
  return Gpu::of(context).copy(from, to);
}

WinnowStatus useQueue(WinnowContext *given, WinnowDevice kind, Queue queue) {
  WinnowContext *context = startCall(given);
  return context ? Gpu::use(*context, kind, queue) : WINNOW_OUT_OF_MEMORY;
}

} // namespace

WinnowStatus winnow_gpu_begin(WinnowContext *context, WinnowDevice kind) {
  if (!context->accelerator || Gpu::of(context).kind != kind)
    return Gpu::use(*context, kind, {});
  Gpu &gpu = Gpu::of(context);
  gpu.usesHostArrays = false;
  return gpu.device->endStep(); // The last call may have failed in the middle of one.
}

WinnowStatus winnow_gpu_end(WinnowContext *context) {
  Gpu &gpu = Gpu::of(context);
  return context->program || gpu.usesHostArrays ? gpu.finish() : WINNOW_OK;
}

WinnowStatus winnow_gpu_resize(WinnowContext *context, Tensor *tensor, WinnowType type,
                               std::int32_t rank, const std::int32_t *extents) {
  if (const WinnowStatus status = checkResize(*context, *tensor, type, rank, extents))
    return status;
  if (!tensor->binding.writesInPlace())
    return Gpu::of(context).own(*tensor, type, Shape(extents, rank));
  showArray(*tensor, tensor->binding.array);
  return WINNOW_OK;
}

WinnowStatus winnow_gpu_copy(WinnowContext *context, const Tensor *from, Tensor *to) {
  return from == to ? WINNOW_OK : assign(context, *from, *to, winnow_gpu_resize);
}

WinnowStatus winnow_gpu_release(WinnowContext *context, Tensor *tensor) {
  return Gpu::of(context).release(*tensor);
}

WinnowStatus winnow_gpu_upload(WinnowContext *context, const Tensor *host, Tensor *device) {
  return assign(context, *host, *device, winnow_gpu_resize);
}

WinnowStatus winnow_gpu_download(WinnowContext *context, const Tensor *device, Tensor *host) {
  if (const WinnowStatus status = assign(context, *device, *host, winnow_resize))
    return status;
  return Gpu::of(context).finish();
}

WinnowStatus winnow_gpu_begin_step(WinnowContext *context) {
  Gpu::of(context).device->beginStep();
  return WINNOW_OK;
}

WinnowStatus winnow_gpu_end_step(WinnowContext *context) {
  return Gpu::of(context).device->endStep();
}

WinnowStatus winnow_gpu_fault_kind(WinnowContext *context, const char *message,
                                   std::int32_t *kind) {
  return Gpu::of(context).faults.kindOf(*context, message, *kind);
}

WinnowStatus winnow_gpu_fault_log(WinnowContext *context, Tensor *log) {
  const Tensor &kept = Gpu::of(context).faults.onDevice;
  log->show(kept.type(), kept.shape(), kept.data(), kept.device());
  return WINNOW_OK;
}

WinnowStatus winnow_gpu_keep_fault_log(WinnowContext *context, const Tensor *log) {
  Gpu &gpu = Gpu::of(context);
  const Tensor &kept = gpu.faults.onDevice;
  return log->data() == kept.data() ? WINNOW_OK : gpu.copy(*log, kept);
}

} // namespace winnow::runtime

WinnowStatus winnow_context_use_cuda(WinnowContext *context, void *cuContext, void *stream) {
  return winnow::runtime::useQueue(context, WINNOW_CUDA, {cuContext, stream});
}

WinnowStatus winnow_context_use_opencl(WinnowContext *context, void *commandQueue) {
  return winnow::runtime::useQueue(context, WINNOW_OPENCL, {nullptr, commandQueue});
}
