#include "runtime/gpu/Gpu.h"

#include "runtime/gpu/CudaDevice.h"
#include "runtime/gpu/OpenClDevice.h"

#include <algorithm>

namespace winnow::runtime {
namespace {

/// A kernel clamps its position along an empty axis to 0, and may still read along later axes.
std::int64_t readableElements(Shape shape) {
  while (std::ranges::count(shape, 0) > 0)
    shape = shape.subspan(1);
  return countElements(shape);
}

} // namespace

WinnowStatus Gpu::use(WinnowContext &context, WinnowDevice kind, Queue queue) {
  if (context.accelerator) {
    const Gpu &gpu = of(&context);
    if (gpu.kind != kind)
      return context.fail(WINNOW_BAD_ARGUMENT, "this context already uses ", gpu.kind,
                          "; create another for ", kind);
    return gpu.device->use(queue);
  }

  Owned<Device> device = kind == WINNOW_CUDA ? makeCudaDevice(context) : makeOpenClDevice(context);
  Owned<Gpu> gpu = device ? makeOwned<Gpu>(context, kind, std::move(device)) : nullptr;
  if (!gpu)
    return context.failToAllocate();
  if (const WinnowStatus status = gpu->device->use(queue))
    return status;
  if (const WinnowStatus status = gpu->clearFaultLog())
    return status;
  context.accelerator = std::move(gpu);
  return WINNOW_OK;
}

Gpu::~Gpu() {
  for (void *address : allocations)
    device->free(address);
}

WinnowStatus Gpu::own(Tensor &tensor, WinnowType type, Shape shape) {
  DeviceBlock &block = tensor.deviceMemory;
  const std::size_t bytes = readableElements(shape) * sizeOf(type);
  if (bytes > block.capacity) {
    const std::size_t capacity = grownCapacity(block.capacity, bytes);
    if (const WinnowStatus status = release(tensor))
      return status;
    if (!allocations.makeRoom())
      return context.failToAllocate();
    void *address = nullptr;
    if (const WinnowStatus status = device->allocate(capacity, address))
      return status;
    block = {allocations.add(address), capacity};
  }
  tensor.show(type, shape, block.address, kind);
  return WINNOW_OK;
}

WinnowStatus Gpu::release(Tensor &tensor) {
  tensor.clear();
  if (!context.program || !tensor.deviceMemory.address)
    return WINNOW_OK;
  void *address = std::exchange(tensor.deviceMemory, {}).address;
  allocations.remove(address);
  return device->free(address);
}

WinnowStatus Gpu::copy(const Tensor &from, const Tensor &to) {
  if (from.size() == 0)
    return WINNOW_OK;
  const std::size_t width = sizeOf(from.type());
  const auto endOf = [&](const Tensor &tensor) {
    return Copy::End{tensor.data(), tensor.rowStride() * width, tensor.device() == WINNOW_HOST};
  };
  Copy rows{endOf(from), endOf(to), from.rowSize() * width,
            static_cast<std::size_t>(from.rowCount())};
  if (rows.from.pitch == rows.rowBytes && rows.to.pitch == rows.rowBytes) {
    rows.from.pitch = rows.to.pitch = rows.rowBytes = from.size() * width;
    rows.rowCount = 1;
  }
  return device->copy(rows);
}

WinnowStatus Gpu::finish() {
  if (faults.hasKinds())
    if (const WinnowStatus status = copy(faults.onDevice, faults.onHost))
      return status;
  if (const WinnowStatus status = device->wait())
    return status;
  const WinnowStatus fault = faults.report(context);
  if (fault != WINNOW_OK)
    if (const WinnowStatus status = clearFaultLog())
      return status;
  return fault;
}

WinnowStatus Gpu::clearFaultLog() {
  faults.clearHost();
  if (const WinnowStatus status = own(faults.onDevice, WINNOW_F64, faults.onHost.shape()))
    return status;
  if (const WinnowStatus status = copy(faults.onHost, faults.onDevice))
    return status;
  return device->wait(); // The next call may use another stream.
}

} // namespace winnow::runtime
