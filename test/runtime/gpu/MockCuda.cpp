// Defining these functions against cuda.h checks their signatures and gives their versioned names.
#include "test/runtime/gpu/MockCuda.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <functional>
#include <list>
#include <ranges>
#include <string_view>

using Action = std::function<void()>;

struct CUfunc_st {
  std::string name;
  unsigned sharedBytes = 48 * 1024;
};
struct CUmod_st {
  std::list<CUfunc_st> functions;
};
struct CUgraphNode_st {
  Action action;
  std::vector<CUgraphNode> dependencies;
};
struct CUgraph_st {
  std::list<CUgraphNode_st> nodes;
};
struct CUgraphExec_st {
  std::vector<CUgraphNode> order;
  std::map<CUgraphNode, Action> actions;
};

MockCuda &mockCuda() {
  static MockCuda state;
  return state;
}

namespace {

MockCuda &mock = mockCuda(); // NOLINT(bugprone-throwing-static-initialization)

CUcontext currentContext() {
  return mock.contextStack.empty() ? nullptr : mock.contextStack.back();
}

/// Notes a call, and does its work if the real driver would.
CUresult perform(const char *name, const Action &work) {
  if (!currentContext())
    return CUDA_ERROR_INVALID_CONTEXT;
  mock.calls.emplace_back(name);
  if (const char *log = std::getenv("MOCK_CUDA_LOG"))
    std::ofstream(log, std::ios::app) << name << '\n';
  mock.usedContexts.insert(currentContext());
  if (!work)
    return CUDA_ERROR_INVALID_VALUE;
  work();
  return CUDA_SUCCESS;
}

CUresult enqueue(const char *name, CUstream stream, const Action &work) {
  mock.usedStreams.insert(stream);
  return perform(name, work);
}

template <typename T>
T argument(const CUDA_KERNEL_NODE_PARAMS &launch, int index) {
  return *static_cast<T *>(launch.kernelParams[index]);
}

/// The kernels of GpuFixture.h. Empty if the launch is not valid.
Action actionOf(const CUDA_KERNEL_NODE_PARAMS &launch) {
  if (launch.sharedMemBytes > launch.func->sharedBytes)
    return {};
  if (launch.func->name.starts_with("_kernel_")) // Halide's are accepted, and not run.
    return [] {};
  const auto factor = argument<float>(launch, 0);
  const auto count = std::min(argument<unsigned>(launch, 1), launch.gridDimX * launch.blockDimX);
  const auto *x = argument<float *>(launch, 2);
  if (launch.func->name == "scale")
    return [=, y = argument<float *>(launch, 3)] {
      std::transform(x, x + count, y, [&](float value) { return factor * value; });
    };
  return [=, log = argument<double *>(launch, 3)] {
    if (x[0] < 0 && log[0] < 0)
      std::ranges::copy(std::array{factor, x[0]}, log);
  };
}

Action actionOf(const CUDA_MEMCPY3D &copy) {
  if (copy.Depth != 1 || copy.WidthInBytes == 0 ||
      (copy.Height > 1 && std::min(copy.srcPitch, copy.dstPitch) < copy.WidthInBytes))
    return {};
  const auto *from = copy.srcMemoryType == CU_MEMORYTYPE_HOST
                         ? static_cast<const char *>(copy.srcHost)
                         : std::bit_cast<const char *>(copy.srcDevice);
  auto *to = copy.dstMemoryType == CU_MEMORYTYPE_HOST ? static_cast<char *>(copy.dstHost)
                                                      : std::bit_cast<char *>(copy.dstDevice);
  return [=] {
    for (std::size_t row = 0; row < copy.Height; ++row)
      std::memcpy(to + row * copy.dstPitch, from + row * copy.srcPitch, copy.WidthInBytes);
  };
}

CUresult addNode(CUgraphNode *node, CUgraph graph, const CUgraphNode *dependencies,
                 std::size_t count, const Action &action) {
  if (!action)
    return CUDA_ERROR_INVALID_VALUE;
  *node = &graph->nodes.emplace_back(action, std::vector(dependencies, dependencies + count));
  mock.edges += count;
  return CUDA_SUCCESS;
}

/// Lists `node` after those that it waits for.
void addInOrder(CUgraphExec executable, CUgraphNode node) {
  if (!executable->actions.try_emplace(node, node->action).second)
    return;
  for (CUgraphNode earlier : node->dependencies)
    addInOrder(executable, earlier);
  executable->order.push_back(node);
}

template <typename T>
CUresult create(const char *name, T **handle) {
  return perform(name, [&] {
    ++mock.liveHandles;
    *handle = new T;
  });
}

template <typename T>
CUresult destroy(const char *name, T *handle) {
  return perform(name, [&] {
    --mock.liveHandles;
    delete handle;
  });
}

template <typename T>
CUresult give(T *result, T value) {
  *result = value;
  return CUDA_SUCCESS;
}

} // namespace

// The header chooses these names.
// NOLINTBEGIN(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
CUresult cuInit(unsigned /*flags*/) { return mock.hasDevice ? CUDA_SUCCESS : CUDA_ERROR_NO_DEVICE; }
CUresult cuDriverGetVersion(int *version) { return give(version, mock.version); }
CUresult cuGetErrorString(CUresult /*error*/, const char **text) { return give(text, "it failed"); }
CUresult cuDeviceGet(CUdevice *device, int ordinal) { return give(device, ordinal); }

CUresult cuDeviceGetAttribute(int *value, CUdevice_attribute attribute, CUdevice /*device*/) {
  return attribute == CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN
             ? give(value, MockCuda::sharedBytes)
             : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuDevicePrimaryCtxRetain(CUcontext *context, CUdevice /*device*/) {
  ++mock.liveHandles;
  return give(context, &mock.primary);
}

CUresult cuDevicePrimaryCtxRelease(CUdevice /*device*/) {
  --mock.liveHandles;
  return CUDA_SUCCESS;
}

CUresult cuCtxGetCurrent(CUcontext *context) { return give(context, currentContext()); }

CUresult cuCtxPushCurrent(CUcontext context) {
  mock.contextStack.push_back(context);
  return CUDA_SUCCESS;
}

CUresult cuCtxPopCurrent(CUcontext *context) {
  *context = currentContext();
  mock.contextStack.pop_back();
  return CUDA_SUCCESS;
}

CUresult cuCtxGetDevice(CUdevice *device) {
  return perform("device", [&] { *device = 0; });
}
CUresult cuCtxSynchronize() {
  return perform("wait for all", [] {});
}
CUresult cuStreamSynchronize(CUstream stream) {
  return enqueue("wait", stream, [] {});
}

CUresult cuMemAlloc(CUdeviceptr *address, std::size_t bytes) {
  if (mock.isCapturing)
    return CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED;
  if (bytes > MockCuda::memoryBytes)
    return CUDA_ERROR_OUT_OF_MEMORY;
  return perform("allocate", [&] {
    // Where a compiled check did not run, this value reads as "no row failed".
    constexpr auto unwritten = std::bit_cast<std::array<std::byte, 4>>(INT32_MAX);
    std::vector<std::byte> memory(bytes);
    for (std::size_t index = 0; index < bytes; ++index)
      memory[index] = unwritten[index % unwritten.size()];
    *address = reinterpret_cast<CUdeviceptr>(memory.data());
    mock.allocations[*address] = std::move(memory);
  });
}

CUresult cuMemFree(CUdeviceptr address) {
  return perform("free", [&] { mock.allocations.erase(address); });
}

CUresult cuMemcpyAsync(CUdeviceptr to, CUdeviceptr from, std::size_t bytes, CUstream stream) {
  return enqueue("copy", stream, [&] {
    std::memcpy(std::bit_cast<void *>(to), std::bit_cast<void *>(from), bytes);
  });
}

CUresult cuMemcpy3DAsync(const CUDA_MEMCPY3D *copy, CUstream stream) {
  return enqueue("copy rows", stream, actionOf(*copy));
}

CUresult cuModuleLoadDataEx(CUmodule *module, const void *image, unsigned count,
                            CUjit_option *options, void **values) {
  if (std::string_view(static_cast<const char *>(image)).find("kernel") != std::string_view::npos)
    return create("load", module);
  const auto valueOf = [&](CUjit_option option) {
    return values[std::find(options, options + count, option) - options];
  };
  std::snprintf(static_cast<char *>(valueOf(CU_JIT_ERROR_LOG_BUFFER)),
                std::bit_cast<std::size_t>(valueOf(CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES)),
                "syntax error");
  return CUDA_ERROR_INVALID_PTX;
}

CUresult cuModuleUnload(CUmodule module) { return destroy("unload", module); }

CUresult cuModuleGetFunction(CUfunction *function, CUmodule module, const char *name) {
  return perform("find", [&] { *function = &module->functions.emplace_back(name); });
}

CUresult cuFuncSetAttribute(CUfunction function, CUfunction_attribute attribute, int value) {
  if (attribute != CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES)
    return CUDA_ERROR_INVALID_VALUE;
  return perform("allow shared memory", [&] { function->sharedBytes = value; });
}

CUresult cuLaunchKernel(CUfunction function, unsigned blocksX, unsigned blocksY, unsigned blocksZ,
                        unsigned threadsX, unsigned threadsY, unsigned threadsZ,
                        unsigned sharedBytes, CUstream stream, void **arguments, void **extra) {
  return enqueue(
      "launch", stream,
      actionOf(CUDA_KERNEL_NODE_PARAMS{function, blocksX, blocksY, blocksZ, threadsX, threadsY,
                                       threadsZ, sharedBytes, arguments, extra, nullptr, nullptr}));
}

CUresult cuGraphCreate(CUgraph *graph, unsigned /*flags*/) { return create("create graph", graph); }
CUresult cuGraphDestroy(CUgraph graph) { return destroy("destroy graph", graph); }
CUresult cuGraphExecDestroy(CUgraphExec executable) {
  return destroy("destroy instance", executable);
}

CUresult cuGraphAddKernelNode(CUgraphNode *node, CUgraph graph, const CUgraphNode *dependencies,
                              std::size_t count, const CUDA_KERNEL_NODE_PARAMS *launch) {
  return addNode(node, graph, dependencies, count, actionOf(*launch));
}

CUresult cuGraphAddMemcpyNode(CUgraphNode *node, CUgraph graph, const CUgraphNode *dependencies,
                              std::size_t count, const CUDA_MEMCPY3D *copy, CUcontext /*context*/) {
  return addNode(node, graph, dependencies, count, actionOf(*copy));
}

CUresult cuGraphInstantiateWithFlags(CUgraphExec *executable, CUgraph graph,
                                     unsigned long long /*flags*/) {
  if (const CUresult error = create("instantiate", executable))
    return error;
  // The last nodes run as early as they may, so that a missing edge changes the result.
  for (CUgraphNode_st &node : std::views::reverse(graph->nodes))
    addInOrder(*executable, &node);
  return CUDA_SUCCESS;
}

CUresult cuGraphExecKernelNodeSetParams(CUgraphExec executable, CUgraphNode node,
                                        const CUDA_KERNEL_NODE_PARAMS *launch) {
  return perform("update launch", [&] { executable->actions.at(node) = actionOf(*launch); });
}

CUresult cuGraphExecMemcpyNodeSetParams(CUgraphExec executable, CUgraphNode node,
                                        const CUDA_MEMCPY3D *copy, CUcontext /*context*/) {
  return perform("update copy", [&] { executable->actions.at(node) = actionOf(*copy); });
}

CUresult cuGraphLaunch(CUgraphExec executable, CUstream stream) {
  return enqueue("launch graph", stream, [&] {
    for (CUgraphNode node : executable->order)
      executable->actions[node]();
  });
}
// NOLINTEND(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
