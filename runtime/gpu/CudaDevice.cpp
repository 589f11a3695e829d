#include "runtime/gpu/CudaDevice.h"

#include "runtime/gpu/CudaGraph.h"

#include <bit>
#include <cstdlib>
#include <cstring>
#include <optional>

namespace winnow::runtime {
namespace {

/// What a function may use without asking.
constexpr int defaultSharedBytes = 48 * 1024;

bool areGraphsAllowed() {
  const char *setting = std::getenv("WINNOW_CUDA_GRAPHS");
  return !setting || std::strcmp(setting, "0") != 0;
}

/// Makes a CUDA context current for a while.
class ContextScope {
public:
  ContextScope(const CudaDriver &driver, CUcontext wanted) : driver(driver) {
    CUcontext current = nullptr;
    driver.cuCtxGetCurrent(&current);
    if (current != wanted) {
      error = driver.cuCtxPushCurrent(wanted);
      hasPushed = error == CUDA_SUCCESS;
    }
  }
  ContextScope(const ContextScope &) = delete;
  ContextScope &operator=(const ContextScope &) = delete;
  ~ContextScope() {
    CUcontext popped = nullptr;
    if (hasPushed)
      driver.cuCtxPopCurrent(&popped);
  }

  CUresult error = CUDA_SUCCESS;

private:
  const CudaDriver &driver;
  bool hasPushed = false;
};

class CudaDevice final : public Device {
public:
  using Device::Device;

  ~CudaDevice() override {
    if (cuContext) {
      const ContextScope scope(driver, cuContext);
      graph.destroy();
      for (const Module &module : modules)
        driver.cuModuleUnload(static_cast<CUmodule>(module.handle));
    }
    if (retainedDevice)
      driver.cuDevicePrimaryCtxRelease(*retainedDevice);
  }

  WinnowStatus use(Queue queue) override {
    if (!cuContext)
      if (const WinnowStatus status = startDriver())
        return status;
    auto *wanted = static_cast<CUcontext>(queue.context);
    if (!wanted)
      driver.cuCtxGetCurrent(&wanted);

    if (!cuContext) {
      if (const WinnowStatus status = check(open(wanted), "open the device"))
        return status;
    } else if (wanted && wanted != cuContext) {
      return context.fail(
          WINNOW_BAD_ARGUMENT,
          "this Winnow context has its memory in another CUDA context; create one for each device");
    }
    stream = static_cast<CUstream>(queue.handle);
    return WINNOW_OK;
  }

  WinnowStatus allocate(std::size_t bytes, void *&address) override {
    const ContextScope scope(driver, cuContext);
    if (const WinnowStatus status = flush())
      return status;
    CUdeviceptr pointer = 0;
    const CUresult error = driver.cuMemAlloc(&pointer, bytes);
    address = std::bit_cast<void *>(pointer);
    return check(error, "allocate ", bytes, " bytes");
  }

  WinnowStatus free(void *address) override {
    const ContextScope scope(driver, cuContext);
    if (const WinnowStatus status = flush())
      return status;
    // The memory may be in use on an earlier stream, and the caller may have destroyed this one.
    if (const WinnowStatus status = check(driver.cuCtxSynchronize(), "finish its work"))
      return status;
    return check(driver.cuMemFree(reinterpret_cast<CUdeviceptr>(address)), "free memory");
  }

  WinnowStatus copy(const Copy &copy) override {
    if (!pending.add(copy))
      return context.failToAllocate();
    // The host will not wait for the step's end to touch its own memory.
    return isRecording && !copy.from.isOnHost && !copy.to.isOnHost ? WINNOW_OK : flush();
  }

  WinnowStatus wait() override {
    const ContextScope scope(driver, cuContext);
    if (const WinnowStatus status = flush())
      return status;
    return check(driver.cuStreamSynchronize(stream), "finish its work");
  }

  void beginStep() override { isRecording = usesGraphs; }

  /// The driver's queue is bounded, which keeps the host from running far ahead.
  WinnowStatus endStep() override {
    isRecording = false;
    if (pending.size() == 0)
      return WINNOW_OK;
    const ContextScope scope(driver, cuContext);
    const CUresult error = graph.launch(pending, cuContext, stream);
    pending.clear();
    return check(error, "launch a graph");
  }

private:
  WinnowStatus compile(Module &module) override {
    std::array<char, 2048> log{};
    std::array options{CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
    std::array<void *, 2> values{log.data(), std::bit_cast<void *>(log.size() - 1)};
    const ContextScope scope(driver, cuContext);
    CUmodule loaded = nullptr;
    const CUresult error = driver.cuModuleLoadDataEx(&loaded, module.source, options.size(),
                                                     options.data(), values.data());
    module.handle = loaded;
    if (error == CUDA_ERROR_UNSUPPORTED_PTX_VERSION)
      return fail("the NVIDIA driver is too old to compile these kernels; update it");
    if (error && log[0] != '\0')
      return fail("CUDA could not compile a kernel: ", log.data());
    return check(error, "load a kernel");
  }

  WinnowStatus find(const Module &module, Function &function) override {
    const ContextScope scope(driver, cuContext);
    CUfunction found = nullptr;
    const CUresult error =
        driver.cuModuleGetFunction(&found, static_cast<CUmodule>(module.handle), function.name);
    function.handle = found;
    return check(error, "find the kernel ", function.name);
  }

  WinnowStatus allowSharedMemory(const Function &function, int bytes) override {
    if (bytes <= defaultSharedBytes)
      return WINNOW_OK;
    const ContextScope scope(driver, cuContext);
    return check(driver.cuFuncSetAttribute(static_cast<CUfunction>(function.handle),
                                           CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, bytes),
                 "give a kernel ", bytes, " bytes of shared memory");
  }

  WinnowStatus launch(const Function &function, const Geometry &geometry,
                      std::span<const Argument> arguments) override {
    if (!pending.add(static_cast<CUfunction>(function.handle), geometry, arguments))
      return context.failToAllocate();
    return isRecording ? WINNOW_OK : flush();
  }

  /// Queues what is pending. The rest of a step then runs unrecorded, and leaves the graph as it
  /// is.
  WinnowStatus flush() {
    isRecording = false;
    const ContextScope scope(driver, cuContext);
    const CUresult error = pending.submit(driver, stream);
    pending.clear();
    return check(error, "queue a kernel or a copy");
  }

  WinnowStatus startDriver() {
    if (!driver.isLoaded())
      return fail("this code runs on CUDA, but the NVIDIA driver (libcuda.so.1) is not installed");
    int version = 0;
    if (driver.cuDriverGetVersion && driver.cuDriverGetVersion(&version) == CUDA_SUCCESS &&
        version < CudaDriver::oldestVersion)
      return fail("the NVIDIA driver is too old: it supports CUDA ", version / 1000, ".",
                  version % 1000 / 10, ", but Winnow needs ", CudaDriver::oldestVersion / 1000,
                  " or later");
    if (driver.missingFunction())
      return fail("the NVIDIA driver is too old: it lacks ", driver.missingFunction());
    const CUresult error = driver.cuInit(0);
    if (error == CUDA_ERROR_NO_DEVICE)
      return fail(
          "this code runs on CUDA, but there is no NVIDIA GPU, or CUDA_VISIBLE_DEVICES hides it");
    return check(error, "start");
  }

  /// Settles in `wanted`, or else in the primary context of the first device.
  CUresult open(CUcontext wanted) {
    CUdevice device = 0;
    if (!wanted) {
      if (const CUresult error = driver.cuDeviceGet(&device, 0))
        return error;
      if (const CUresult error = driver.cuDevicePrimaryCtxRetain(&wanted, device))
        return error;
      retainedDevice = device;
    }
    const ContextScope scope(driver, wanted);
    if (scope.error)
      return scope.error;
    cuContext = wanted;
    if (const CUresult error = driver.cuCtxGetDevice(&device))
      return error;
    int limit = 0;
    const CUresult error = driver.cuDeviceGetAttribute(
        &limit, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN, device);
    sharedMemoryLimit = limit;
    return error;
  }

  template <typename... Pieces>
  WinnowStatus check(CUresult error, const Pieces &...action) {
    if (error == CUDA_SUCCESS)
      return WINNOW_OK;
    if (error == CUDA_ERROR_OUT_OF_MEMORY)
      return failForMemory(action...);
    if (error == CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED)
      return fail("CUDA cannot ", action...,
                  " while a graph is being captured; pass only device arrays, and make the same "
                  "call once before the capture");
    const char *reason = nullptr;
    driver.cuGetErrorString(error, &reason);
    return fail("CUDA could not ", action..., ": ", reason ? reason : "unknown error", " (error ",
                static_cast<int>(error), ")");
  }

  CudaDriver driver;
  CUcontext cuContext = nullptr;
  CUstream stream = nullptr;
  std::optional<CUdevice> retainedDevice; ///< Whose primary context this is, if no caller gave one.
  CudaWork pending;
  CudaGraph graph{driver};
  bool usesGraphs = areGraphsAllowed();
  bool isRecording = false;
};

} // namespace

Owned<Device> makeCudaDevice(WinnowContext &context) { return makeOwned<CudaDevice>(context); }

} // namespace winnow::runtime
