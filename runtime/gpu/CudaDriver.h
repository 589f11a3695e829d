// The functions of NVIDIA's driver that the runtime calls.
#ifndef WINNOW_RUNTIME_GPU_CUDADRIVER_H
#define WINNOW_RUNTIME_GPU_CUDADRIVER_H

#include "runtime/gpu/Driver.h"

#include <cuda.h>

namespace winnow::runtime {

struct CudaDriver : Driver {
  /// The first version that has every function below: 12.0.
  static constexpr int oldestVersion = 12000;

  CudaDriver() : Driver("libcuda.so.1") {}

  WINNOW_IMPORT(cuCtxGetCurrent);
  WINNOW_IMPORT(cuCtxGetDevice);
  WINNOW_IMPORT(cuCtxPopCurrent);
  WINNOW_IMPORT(cuCtxPushCurrent);
  WINNOW_IMPORT(cuCtxSynchronize);
  WINNOW_IMPORT(cuDeviceGet);
  WINNOW_IMPORT(cuDeviceGetAttribute);
  WINNOW_IMPORT(cuDevicePrimaryCtxRelease);
  WINNOW_IMPORT(cuDevicePrimaryCtxRetain);
  WINNOW_IMPORT(cuDriverGetVersion);
  WINNOW_IMPORT(cuFuncSetAttribute);
  WINNOW_IMPORT(cuGetErrorString);
  WINNOW_IMPORT(cuGraphAddKernelNode);
  WINNOW_IMPORT(cuGraphAddMemcpyNode);
  WINNOW_IMPORT(cuGraphCreate);
  WINNOW_IMPORT(cuGraphDestroy);
  WINNOW_IMPORT(cuGraphExecDestroy);
  WINNOW_IMPORT(cuGraphExecKernelNodeSetParams);
  WINNOW_IMPORT(cuGraphExecMemcpyNodeSetParams);
  WINNOW_IMPORT(cuGraphInstantiateWithFlags);
  WINNOW_IMPORT(cuGraphLaunch);
  WINNOW_IMPORT(cuInit);
  WINNOW_IMPORT(cuLaunchKernel);
  WINNOW_IMPORT(cuMemAlloc);
  WINNOW_IMPORT(cuMemFree);
  WINNOW_IMPORT(cuMemcpy3DAsync);
  WINNOW_IMPORT(cuMemcpyAsync);
  WINNOW_IMPORT(cuModuleGetFunction);
  WINNOW_IMPORT(cuModuleLoadDataEx);
  WINNOW_IMPORT(cuModuleUnload);
  WINNOW_IMPORT(cuStreamSynchronize);
};

} // namespace winnow::runtime

#endif
