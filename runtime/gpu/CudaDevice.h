// Runs kernels through NVIDIA's driver, in the caller's context and stream.
#ifndef WINNOW_RUNTIME_GPU_CUDADEVICE_H
#define WINNOW_RUNTIME_GPU_CUDADEVICE_H

#include "runtime/gpu/Device.h"

namespace winnow::runtime {

/// Null when memory runs out.
Owned<Device> makeCudaDevice(WinnowContext &context);

} // namespace winnow::runtime

#endif
