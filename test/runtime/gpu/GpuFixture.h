// Stands in for code generated for a GPU.
#ifndef WINNOW_TEST_RUNTIME_GPU_GPUFIXTURE_H
#define WINNOW_TEST_RUNTIME_GPU_GPUFIXTURE_H

#include "runtime/gpu/Abi.h"
#include "test/runtime/Fixture.h"
#include "test/runtime/gpu/MockCuda.h"

#include <array>
#include <cstdlib>

namespace winnow::runtime {

/// While this is set, no driver can be loaded.
extern bool areDriversHidden;

/// The mock of CUDA knows these by name.
inline constexpr const char *kernels = R"(
  #pragma OPENCL EXTENSION cl_khr_fp64 : enable
  kernel void scale(float factor, int n, global float *x, global float *y, local short *shared) {
    const int i = get_global_id(0);
    if (i < n)
      y[i] = factor * x[i];
  }
  kernel void check(float kind, int n, global float *x, global double *log, local short *shared) {
    if (get_global_id(0) == 0 && x[0] < 0 && log[0] < 0) {
      log[0] = kind;
      log[1] = x[0];
    }
  })";

/// Sets a variable of the environment for as long as it lives.
struct Setting {
  Setting(const char *name, const char *value) : name(name) { setenv(name, value, 1); }
  ~Setting() { unsetenv(name); }

  const char *name;
};

/// Resets the mock before a test, and checks afterwards that it got everything back.
class MockCudaTest : public testing::Test {
protected:
  MockCudaTest() { mock = {}; }
  ~MockCudaTest() override {
    EXPECT_THAT(mock.allocations, testing::IsEmpty());
    EXPECT_EQ(mock.liveHandles, 0);
  }

  MockCuda &mock = mockCuda();
};

class GpuTest : public MockCudaTest, public Call {
protected:
  static constexpr int tile = 4;

  explicit GpuTest(WinnowDevice api) : api(api) {}

  void SetUp() override {
    if (api == WINNOW_OPENCL && begin() != WINNOW_OK) {
      const std::string reason = winnow_context_error(context);
      ASSERT_THAT(reason, testing::StartsWith("this code runs on OpenCL, but"));
      GTEST_SKIP() << reason;
    }
  }

  WinnowStatus begin() {
    enter();
    return winnow_gpu_begin(context, api);
  }

  /// Runs one of `kernels` on each element of the vector `x`.
  WinnowStatus launch(const char *name, float scalar, Tensor *x, Tensor *result) {
    const Pipeline pipeline = [](void **argv) {
      const Settings &how = *static_cast<Settings *>(argv[5]);
      const std::array<std::size_t, 5> sizes{4, 4, 8, 8, 0};
      const std::array arguments{argv[6], argv[1], argv[7], argv[8]};
      const std::array<std::int8_t, 4> isBuffer{0, 0, 1, 1};
      return winnow_gpu_run(*static_cast<void **>(argv[0]), how.source, how.name,
                            *static_cast<int *>(argv[2]), 1, 1, tile, 1, 1, how.sharedBytes,
                            sizes.data(), arguments.data(), isBuffer.data());
    };
    settings.name = name;
    const Kernel kernel{{pipeline}, 1, 1, 2, 1, 1, 0};
    const Grid grid{{x->extent(0)}, {tile}};
    const std::array<void *, 4> arguments{&settings, &scalar, x, result};
    return winnow_gpu_launch(context, &kernel, &grid, arguments.data());
  }

  WinnowStatus scale(float factor, int from, int to) {
    if (const WinnowStatus status =
            winnow_gpu_resize(context, slots[to], WINNOW_F32, 1, slots[from]->shape().data()))
      return status;
    return launch("scale", factor, slots[from], slots[to]);
  }

  /// An exported kernel that doubles a vector, and logs a fault if it starts below zero.
  void twice(const Array &x, const Array &y) {
    owner.check(begin());
    owner.check(winnow_gpu_bind_input(context, x.get(), "x", WINNOW_F32, 1, slots[0]));
    owner.check(winnow_gpu_bind_output(context, y.get(), "y", slots[1]));
    int kind = 0;
    owner.check(winnow_gpu_fault_kind(context, "x starts with \1, below zero", &kind));
    owner.check(winnow_gpu_fault_log(context, slots[2]));
    owner.check(launch("check", static_cast<float>(kind), slots[0], slots[2]));
    owner.check(winnow_gpu_keep_fault_log(context, slots[2]));
    owner.check(scale(2, 0, 1));
    owner.check(winnow_gpu_deliver(context, slots[1]));
    owner.check(winnow_gpu_end(context));
  }

  /// Fills a device slot, and gives it as a caller's array.
  template <typename T = float>
  WinnowArray upload(Tensor &slot, const std::vector<T> &values) {
    owner.check(winnow_gpu_upload(context, fill(3, values), &slot));
    return winnow_on(slot.device(), winnow_vector(slot.data(), slot.type(), slot.extent(0)));
  }

  template <typename T = float>
  std::vector<T> download(const Tensor &slot) {
    Tensor host;
    owner.check(winnow_gpu_download(context, &slot, &host));
    return contents<T>(&host);
  }

  struct Settings {
    const char *source = kernels;
    const char *name = nullptr;
    int sharedBytes = 0;
  } settings;
  WinnowDevice api;
  Tensor theirInput; ///< Device memory for the caller's arrays.
  Tensor theirOutput;
};

} // namespace winnow::runtime

#endif
