#include "runtime/gpu/Driver.h"
#include "test/runtime/gpu/GpuFixture.h"

#include <CL/cl.h>

namespace winnow::runtime {
namespace {

/// What a caller who has a queue of its own uses.
struct CallersDriver : Driver {
  CallersDriver() : Driver("libOpenCL.so.1") {}

  WINNOW_IMPORT(clCreateCommandQueue);
  WINNOW_IMPORT(clGetContextInfo);
  WINNOW_IMPORT(clGetMemObjectInfo);
  WINNOW_IMPORT(clReleaseCommandQueue);
};

class OpenCl : public GpuTest {
protected:
  OpenCl() : GpuTest(WINNOW_OPENCL) {}
};

TEST_F(OpenCl, UsesTheCallersQueue) {
  const WinnowArray x = upload(theirInput, {1, 2});
  const CallersDriver driver;
  cl_context theirs = nullptr;
  cl_device_id device = nullptr;
  driver.clGetMemObjectInfo(static_cast<cl_mem>(x.data), CL_MEM_CONTEXT, sizeof(void *),
                            static_cast<void *>(&theirs), nullptr);
  driver.clGetContextInfo(theirs, CL_CONTEXT_DEVICES, sizeof(void *), static_cast<void *>(&device),
                          nullptr);
  cl_command_queue queue = driver.clCreateCommandQueue(theirs, device, 0, nullptr);

  const Call stranger;
  ASSERT_OK(winnow_gpu_begin(stranger.context, api));
  EXPECT_THAT(
      stranger.failure(winnow_context_use_opencl(stranger.context, queue), WINNOW_BAD_ARGUMENT),
      HasSubstr("another OpenCL context"));

  owner = Context();
  owner.useOpenCl(queue);
  driver.clReleaseCommandQueue(queue);
  std::vector<float> y{3, 4};
  twice({y.data(), {2}}, {y.data(), {2}});
  EXPECT_THAT(y, ElementsAre(6, 8));
}

TEST_F(OpenCl, ExplainsThatNoDeviceHasTheName) {
  const Setting setting("WINNOW_OPENCL_DEVICE", "abacus");
  const Call other;
  EXPECT_THAT(other.failure(winnow_gpu_begin(other.context, api), WINNOW_DEVICE_FAILED),
              HasSubstr("WINNOW_OPENCL_DEVICE is `abacus`, but no OpenCL device"));
}

} // namespace
} // namespace winnow::runtime
