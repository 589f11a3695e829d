// Runs kernels through OpenCL 1.2.
#ifndef WINNOW_RUNTIME_GPU_OPENCLDEVICE_H
#define WINNOW_RUNTIME_GPU_OPENCLDEVICE_H

#include "runtime/gpu/Device.h"

namespace winnow::runtime {

/// Null when memory runs out.
Owned<Device> makeOpenClDevice(WinnowContext &context);

} // namespace winnow::runtime

#endif
