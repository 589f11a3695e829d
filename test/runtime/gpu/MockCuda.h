// The controls of a stand-in for libcuda.so.1, which keeps device memory on the host and runs the
// tests' kernels at once. It also appends each call's name to the file MOCK_CUDA_LOG, if that is
// set.
#ifndef WINNOW_TEST_RUNTIME_GPU_MOCKCUDA_H
#define WINNOW_TEST_RUNTIME_GPU_MOCKCUDA_H

#include <cuda.h>

#include <cstddef>
#include <map>
#include <set>
#include <string>
#include <vector>

struct CUctx_st {};
struct CUstream_st {};

struct MockCuda {
  static constexpr int sharedBytes = 100'000;
  static constexpr std::size_t memoryBytes = 1'000'000;

  int version = 12040;
  bool hasDevice = true;
  bool isCapturing = false;
  CUctx_st primary;
  std::vector<CUcontext> contextStack;

  std::vector<std::string> calls; ///< Those that need a current context.
  std::set<CUcontext> usedContexts;
  std::set<CUstream> usedStreams;
  std::map<CUdeviceptr, std::vector<std::byte>> allocations;
  std::size_t edges = 0; ///< In all graphs so far.
  int liveHandles = 0;   ///< Modules, graphs, and references to the primary context.
};

MockCuda &mockCuda();

#endif
