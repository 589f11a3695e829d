#include "runtime/gpu/OpenClDevice.h"

#include "runtime/gpu/Driver.h"

#include <CL/cl.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>

namespace winnow::runtime {
namespace {

struct OpenClDriver : Driver {
  OpenClDriver() : Driver("libOpenCL.so.1") {}

  WINNOW_IMPORT(clBuildProgram);
  WINNOW_IMPORT(clCreateBuffer);
  WINNOW_IMPORT(clCreateCommandQueue);
  WINNOW_IMPORT(clCreateContext);
  WINNOW_IMPORT(clCreateKernel);
  WINNOW_IMPORT(clCreateProgramWithSource);
  WINNOW_IMPORT(clEnqueueCopyBufferRect);
  WINNOW_IMPORT(clEnqueueNDRangeKernel);
  WINNOW_IMPORT(clEnqueueReadBufferRect);
  WINNOW_IMPORT(clEnqueueWriteBufferRect);
  WINNOW_IMPORT(clFinish);
  WINNOW_IMPORT(clGetCommandQueueInfo);
  WINNOW_IMPORT(clGetDeviceIDs);
  WINNOW_IMPORT(clGetDeviceInfo);
  WINNOW_IMPORT(clGetPlatformIDs);
  WINNOW_IMPORT(clGetProgramBuildInfo);
  WINNOW_IMPORT(clReleaseCommandQueue);
  WINNOW_IMPORT(clReleaseContext);
  WINNOW_IMPORT(clReleaseKernel);
  WINNOW_IMPORT(clReleaseMemObject);
  WINNOW_IMPORT(clReleaseProgram);
  WINNOW_IMPORT(clRetainCommandQueue);
  WINNOW_IMPORT(clSetKernelArg);
};

/// Asks one of the `clGet...Info` functions. Gives zeros if that fails.
template <typename Value, typename Getter, typename... Keys>
Value query(Getter getter, Keys... keys) {
  Value value{};
  getter(keys..., sizeof value, static_cast<void *>(&value), nullptr);
  return value;
}

class OpenClDevice final : public Device {
public:
  using Device::Device;

  ~OpenClDevice() override {
    for (const Function &function : functions)
      driver.clReleaseKernel(static_cast<cl_kernel>(function.handle));
    for (const Module &module : modules)
      driver.clReleaseProgram(static_cast<cl_program>(module.handle));
    if (queue)
      driver.clReleaseCommandQueue(queue);
  }

  WinnowStatus use(Queue wanted) override {
    if (!driver.isLoaded())
      return fail("this code runs on OpenCL, but libOpenCL.so.1 is not installed");
    if (driver.missingFunction())
      return fail("libOpenCL.so.1 is too old: it lacks ", driver.missingFunction());
    if (wanted.handle && wanted.handle != queue)
      return adopt(static_cast<cl_command_queue>(wanted.handle));
    return queue ? WINNOW_OK : createQueue();
  }

  WinnowStatus allocate(std::size_t bytes, void *&address) override {
    cl_int error = CL_SUCCESS;
    address = driver.clCreateBuffer(clContext, CL_MEM_READ_WRITE, bytes, nullptr, &error);
    return check(error, "allocate ", bytes, " bytes");
  }

  WinnowStatus free(void *address) override {
    return check(driver.clReleaseMemObject(static_cast<cl_mem>(address)), "free memory");
  }

  WinnowStatus copy(const Copy &copy) override { return check(enqueue(copy), "copy an array"); }

  WinnowStatus wait() override { return check(driver.clFinish(queue), "finish its work"); }

private:
  WinnowStatus compile(Module &module) override {
    cl_int error = CL_SUCCESS;
    cl_program program =
        driver.clCreateProgramWithSource(clContext, 1, &module.source, nullptr, &error);
    if (error != CL_SUCCESS)
      return check(error, "load a kernel");

    // Warnings are off because some drivers print them.
    const bool roundsCorrectly =
        query<cl_device_fp_config>(driver.clGetDeviceInfo, device, CL_DEVICE_SINGLE_FP_CONFIG) &
        CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT;
    const char *options = roundsCorrectly ? "-w -cl-fp32-correctly-rounded-divide-sqrt" : "-w";
    if (driver.clBuildProgram(program, 1, &device, options, nullptr, nullptr) == CL_SUCCESS) {
      module.handle = program;
      return WINNOW_OK;
    }
    const WinnowStatus status = fail("OpenCL could not compile a kernel: ", buildLog(program));
    driver.clReleaseProgram(program);
    return status;
  }

  WinnowStatus find(const Module &module, Function &function) override {
    cl_int error = CL_SUCCESS;
    function.handle =
        driver.clCreateKernel(static_cast<cl_program>(module.handle), function.name, &error);
    return check(error, "find the kernel ", function.name);
  }

  WinnowStatus launch(const Function &function, const Geometry &geometry,
                      std::span<const Argument> arguments) override {
    return check(enqueue(static_cast<cl_kernel>(function.handle), geometry, arguments),
                 "launch the kernel ", function.name);
  }

  cl_int enqueue(cl_kernel kernel, const Geometry &geometry, std::span<const Argument> arguments) {
    cl_uint index = 0;
    for (const Argument &argument : arguments)
      if (const cl_int error =
              driver.clSetKernelArg(kernel, index++, argument.size, &argument.bits))
        return error;
    // Halide's kernels take their shared memory last, even if they use none.
    if (const cl_int error =
            driver.clSetKernelArg(kernel, index, std::max(geometry.sharedBytes, 1), nullptr))
      return error;

    std::array<std::size_t, 3> local{};
    std::array<std::size_t, 3> global{};
    for (std::size_t axis = 0; axis < local.size(); ++axis) {
      local[axis] = geometry.threads[axis];
      global[axis] = local[axis] * geometry.blocks[axis];
    }
    return driver.clEnqueueNDRangeKernel(queue, kernel, local.size(), nullptr, global.data(),
                                         local.data(), 0, nullptr, nullptr);
  }

  cl_int enqueue(const Copy &copy) {
    const auto &[from, to, rowBytes, rowCount] = copy;
    const std::size_t origin[3]{};
    const std::size_t region[3]{rowBytes, rowCount, 1};
    auto *source = static_cast<cl_mem>(from.address);
    auto *target = static_cast<cl_mem>(to.address);
    if (from.isOnHost)
      return driver.clEnqueueWriteBufferRect(queue, target, CL_BLOCKING, origin, origin, region,
                                             to.pitch, 0, from.pitch, 0, from.address, 0, nullptr,
                                             nullptr);
    if (to.isOnHost)
      return driver.clEnqueueReadBufferRect(queue, source, CL_BLOCKING, origin, origin, region,
                                            from.pitch, 0, to.pitch, 0, to.address, 0, nullptr,
                                            nullptr);
    return driver.clEnqueueCopyBufferRect(queue, source, target, origin, origin, region, from.pitch,
                                          0, to.pitch, 0, 0, nullptr, nullptr);
  }

  bool hasF64(cl_device_id candidate) const {
    return query<cl_device_fp_config>(driver.clGetDeviceInfo, candidate,
                                      CL_DEVICE_DOUBLE_FP_CONFIG) != 0;
  }

  /// The first device of a `type` that has f64 and whose name contains `part`, or null.
  cl_device_id firstDevice(cl_device_type type, const char *part) const {
    std::array<cl_platform_id, 16> platforms{};
    driver.clGetPlatformIDs(platforms.size(), platforms.data(), nullptr);
    for (cl_platform_id platform : platforms) {
      std::array<cl_device_id, 64> candidates{};
      if (platform)
        driver.clGetDeviceIDs(platform, type, candidates.size(), candidates.data(), nullptr);
      for (cl_device_id candidate : candidates) {
        if (!candidate || !hasF64(candidate))
          continue;
        const auto name =
            query<std::array<char, 1024>>(driver.clGetDeviceInfo, candidate, CL_DEVICE_NAME);
        if (std::strstr(name.data(), part))
          return candidate;
      }
    }
    return nullptr;
  }

  WinnowStatus createQueue() {
    const char *part = std::getenv("WINNOW_OPENCL_DEVICE");
    if (!part)
      part = "";
    cl_device_id chosen = firstDevice(CL_DEVICE_TYPE_GPU, part);
    if (!chosen)
      chosen = firstDevice(CL_DEVICE_TYPE_ALL, part);
    if (!chosen && *part != '\0')
      return fail("WINNOW_OPENCL_DEVICE is `", part,
                  "`, but no OpenCL device with f64 has that in its name");
    if (!chosen)
      return fail("this code runs on OpenCL, but there is no OpenCL device with f64");

    cl_int error = CL_SUCCESS;
    cl_context owner = driver.clCreateContext(nullptr, 1, &chosen, nullptr, nullptr, &error);
    if (error != CL_SUCCESS)
      return check(error, "open the device");
    cl_command_queue created = driver.clCreateCommandQueue(owner, chosen, 0, &error);
    driver.clReleaseContext(owner); // The queue keeps it.
    if (error != CL_SUCCESS)
      return check(error, "create a queue");
    const WinnowStatus status = adopt(created);
    driver.clReleaseCommandQueue(created);
    return status;
  }

  WinnowStatus adopt(cl_command_queue wanted) {
    const auto getter = driver.clGetCommandQueueInfo;
    auto *wantedContext = query<cl_context>(getter, wanted, CL_QUEUE_CONTEXT);
    auto *wantedDevice = query<cl_device_id>(getter, wanted, CL_QUEUE_DEVICE);
    if (queue && (wantedContext != clContext || wantedDevice != device))
      return context.refuse("commandQueue", "belongs to another OpenCL context or device than this "
                                            "Winnow context has used; create one for each");
    if (query<cl_command_queue_properties>(getter, wanted, CL_QUEUE_PROPERTIES) &
        CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE)
      return context.refuse("commandQueue", "must run its commands in order");
    if (!hasF64(wantedDevice))
      return fail("the OpenCL device lacks f64, which Winnow needs");

    driver.clRetainCommandQueue(wanted);
    if (queue)
      driver.clReleaseCommandQueue(queue);
    queue = wanted;
    clContext = wantedContext;
    device = wantedDevice;
    sharedMemoryLimit = query<cl_long>(driver.clGetDeviceInfo, device, CL_DEVICE_LOCAL_MEM_SIZE);
    return WINNOW_OK;
  }

  const char *buildLog(cl_program program) {
    std::size_t size = 0;
    driver.clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, 0, nullptr, &size);
    Block &log = context.workspace;
    if (size == 0 || !log.reserve(size) ||
        driver.clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, size, log.data(),
                                     nullptr) != CL_SUCCESS)
      return "the driver gave no reason";
    return log.data<char>();
  }

  template <typename... Pieces>
  WinnowStatus check(cl_int error, const Pieces &...action) {
    if (error == CL_SUCCESS)
      return WINNOW_OK;
    if (error == CL_MEM_OBJECT_ALLOCATION_FAILURE || error == CL_INVALID_BUFFER_SIZE)
      return failForMemory(action...);
    return fail("OpenCL could not ", action..., ": error ", error);
  }

  OpenClDriver driver;
  cl_command_queue queue = nullptr;
  cl_context clContext = nullptr;
  cl_device_id device = nullptr;
};

} // namespace

Owned<Device> makeOpenClDevice(WinnowContext &context) { return makeOwned<OpenClDevice>(context); }

} // namespace winnow::runtime
