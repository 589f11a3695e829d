// What a context keeps for its GPU: the device, the memory of slots, and the fault log.
#ifndef WINNOW_RUNTIME_GPU_GPU_H
#define WINNOW_RUNTIME_GPU_GPU_H

#include "runtime/gpu/Device.h"
#include "runtime/gpu/FaultLog.h"

namespace winnow::runtime {

class Gpu final : public Accelerator {
public:
  /// Opens a device of this kind for `context`, or else moves its work to `queue`.
  static WinnowStatus use(WinnowContext &context, WinnowDevice kind, Queue queue);
  /// The context must have one.
  static Gpu &of(WinnowContext *context) { return static_cast<Gpu &>(*context->accelerator); }

  Gpu(WinnowContext &context, WinnowDevice kind, Owned<Device> device)
      : kind(kind), device(std::move(device)), context(context) {}
  ~Gpu() override;

  /// Gives `tensor` a shape that is known to be valid, in its own device memory.
  WinnowStatus own(Tensor &tensor, WinnowType type, Shape shape);
  /// Empties `tensor`. A library keeps its memory, for the next call and for captured graphs.
  WinnowStatus release(Tensor &tensor);
  /// Queues a copy between tensors with the same rows, at least one of which is on the device.
  WinnowStatus copy(const Tensor &from, const Tensor &to);

  WinnowStatus finish() override;

  const WinnowDevice kind;
  const Owned<Device> device;
  FaultLog faults;
  bool usesHostArrays = false; ///< Whether the current call was given any.
  Tensor staging;              ///< Holds an output on its way to an awkward host array.

private:
  WinnowStatus clearFaultLog();

  WinnowContext &context;
  List<void *> allocations;
};

} // namespace winnow::runtime

#endif
