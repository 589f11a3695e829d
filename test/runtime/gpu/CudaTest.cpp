#include "runtime/core/Context.h"
#include "runtime/program/Program.h"
#include "test/runtime/gpu/GpuFixture.h"

#include <functional>
#include <utility>

namespace winnow::runtime {
namespace {

using testing::Contains;
using testing::IsEmpty;
using testing::Not;

class Cuda : public GpuTest {
protected:
  Cuda() : GpuTest(WINNOW_CUDA) {}

  /// The driver's calls since the last time.
  std::vector<std::string> calls() { return std::exchange(mock.calls, {}); }

  CUctx_st theirContext;
  CUctx_st otherContext;
  CUstream_st theirStream;
  std::vector<float> numbers = std::vector<float>(100, 1);
  Array x = Array(numbers.data(), {2}).on(WINNOW_CUDA);
  Array y = Array(&numbers[2], {2}).on(WINNOW_CUDA);
};

TEST_F(Cuda, UsesTheCallersContextAndStream) {
  mock.contextStack = {&otherContext};
  owner.useCuda(&theirContext, &theirStream);
  twice(x, y);
  owner.finish();
  EXPECT_THAT(mock.usedContexts, ElementsAre(&theirContext));
  EXPECT_THAT(mock.usedStreams, ElementsAre(&theirStream));
  EXPECT_THAT(mock.contextStack, ElementsAre(&otherContext));
  EXPECT_THAT(failure(winnow_context_use_cuda(context, nullptr, nullptr), WINNOW_BAD_ARGUMENT),
              HasSubstr("another CUDA context"));
}

TEST_F(Cuda, DefaultsToTheCurrentContext) {
  mock.contextStack = {&theirContext};
  twice(x, y);
  mock.contextStack.clear(); // As on a thread that has not used CUDA yet.
  owner.useCuda(nullptr, nullptr);
  twice(x, y);
  EXPECT_THAT(mock.usedContexts, ElementsAre(&theirContext));
}

TEST_F(Cuda, FallsBackToThePrimaryContext) {
  twice(x, y);
  EXPECT_THAT(mock.usedContexts, ElementsAre(&mock.primary));
  EXPECT_THAT(mock.contextStack, IsEmpty());
}

TEST_F(Cuda, OnlyLaunchesOnceWarm) {
  twice(x, y);
  twice(x, x);
  EXPECT_EQ(std::ranges::count(calls(), "load"), 1);
  owner.useCuda(nullptr, &theirStream);
  twice(x, y);
  EXPECT_THAT(calls(), ElementsAre("launch", "launch"));
  twice(x, x);
  EXPECT_THAT(calls(), ElementsAre("launch", "launch", "copy"));
}

TEST_F(Cuda, KeepsWhatALibraryOutgrows) {
  twice(x, {});
  twice(Array(numbers.data(), {100}).on(WINNOW_CUDA), {});
  ASSERT_OK(winnow_gpu_release(context, slots[1]));
  EXPECT_THAT(calls(), Not(Contains("free")));
  twice(x, {});
  EXPECT_THAT(calls(), Not(Contains("allocate")));
}

TEST_F(Cuda, GivesAnEmptyMatrixARowToRead) {
  ASSERT_OK(begin());
  ASSERT_OK(winnow_gpu_resize(context, slots[0], WINNOW_F32, 2, std::array{0, 1000}.data()));
  EXPECT_GE(mock.allocations.at(reinterpret_cast<CUdeviceptr>(slots[0]->data())).size(), 4000);
}

TEST_F(Cuda, RaisesTheLimitOnSharedMemoryOnce) {
  twice(x, {});
  calls();
  settings.sharedBytes = MockCuda::sharedBytes;
  ASSERT_OK(scale(2, 0, 1));
  ASSERT_OK(scale(2, 0, 1));
  EXPECT_THAT(calls(), ElementsAre("allow shared memory", "launch", "launch"));
}

TEST_F(Cuda, ExplainsWhyItCannotStart) {
  mock.version = 11080;
  EXPECT_EQ(failure(begin(), WINNOW_DEVICE_FAILED),
            "the NVIDIA driver is too old: it supports CUDA 11.8, but Winnow needs 12 or later");
  mock = {};
  mock.hasDevice = false;
  EXPECT_THAT(failure(begin(), WINNOW_DEVICE_FAILED), HasSubstr("there is no NVIDIA GPU"));
  mock = {};
  ASSERT_OK(begin());
}

TEST_F(Cuda, ExplainsWhyItCannotAllocate) {
  ASSERT_OK(begin());
  const auto resize = [&](int length) {
    return winnow_gpu_resize(context, slots[0], WINNOW_F32, 1, &length);
  };
  EXPECT_EQ(failure(resize(1'000'000), WINNOW_OUT_OF_MEMORY),
            "the device has too little memory to allocate 4000000 bytes");
  mock.isCapturing = true;
  EXPECT_THAT(failure(resize(1), WINNOW_DEVICE_FAILED), HasSubstr("once before the capture"));
}

TEST_F(Cuda, EndsAnExecutableWithOneMessage) {
  mock.hasDevice = false;
  const auto body = [](WinnowContext *context) { return winnow_gpu_begin(context, WINNOW_CUDA); };
  testing::internal::CaptureStderr();
  EXPECT_EQ(runProgram(R"({"name": "a", "help": "", "params": []})", body, 1,
                       std::array{"program"}.data()),
            1);
  EXPECT_THAT(testing::internal::GetCapturedStderr(),
              testing::MatchesRegex("error: [^\n]*no NVIDIA GPU[^\n]*\n"));
}

class CudaStep : public Cuda {
protected:
  /// Starts a program whose slots are large enough already.
  void start() {
    context->program = &program;
    owner.check(begin());
    for (int slot = 0; slot < 3; ++slot)
      upload(*slots[slot], {1, 2});
    calls();
  }

  /// Doubles slot 0 into slot 1, scales that into slot 2, and copies it back to slot 0.
  void step(float factor, const std::function<void()> &halfway = [] {}) {
    owner.check(winnow_gpu_begin_step(context));
    owner.check(scale(2, 0, 1));
    halfway();
    owner.check(scale(factor, 1, 2));
    owner.check(winnow_gpu_copy(context, slots[2], slots[0]));
    owner.check(winnow_gpu_end_step(context));
  }

  Program program;
};

TEST_F(CudaStep, IsReplayedWithOnlyTheChangedNodesUpdated) {
  start();
  step(1);
  EXPECT_THAT(calls(), ElementsAre("load", "find", "create graph", "instantiate", "launch graph"));
  step(1);
  EXPECT_THAT(calls(), ElementsAre("launch graph"));
  step(5);
  EXPECT_THAT(calls(), ElementsAre("update launch", "launch graph"));
  ASSERT_OK(winnow_swap(context, slots[1], slots[2]));
  step(5);
  EXPECT_THAT(calls(),
              ElementsAre("update launch", "update launch", "update copy", "launch graph"));
  EXPECT_THAT(download(*slots[0]), ElementsAre(400, 800));

  upload(*slots[0], {1, 2, 3, 4, 5}); // Another block, in the same memory.
  step(1);
  EXPECT_THAT(calls(), Not(Contains("instantiate")));
  EXPECT_THAT(download(*slots[0]), ElementsAre(2, 4, 6, 8, 10));
}

TEST_F(CudaStep, IsRebuiltWhenItsLaunchesDiffer) {
  start();
  step(1);
  calls();
  step(1, [&] { scale(10, 1, 1); });
  EXPECT_THAT(calls(), ElementsAre("destroy instance", "destroy graph", "create graph",
                                   "instantiate", "launch graph"));
  EXPECT_THAT(download(*slots[0]), ElementsAre(40, 80));
}

TEST_F(CudaStep, OrdersOnlyWorkThatSharesAWrittenArray) {
  start();
  const auto fork = [&](int source) {
    owner.check(winnow_gpu_begin_step(context));
    owner.check(scale(2, 0, 1));
    owner.check(scale(3, source, 2));
    owner.check(winnow_gpu_end_step(context));
    return std::exchange(mock.edges, 0);
  };
  EXPECT_EQ(fork(0), 0);
  upload(*slots[0], {10, 20});
  EXPECT_EQ(fork(1), 1); // The same launches, but the second now reads the first.
  EXPECT_THAT(download(*slots[2]), ElementsAre(60, 120));
  step(1);
  EXPECT_EQ(mock.edges, 2); // The copy follows the first launch by way of the second.
}

TEST_F(CudaStep, IsFlushedBeforeTheHostStepsIn) {
  start();
  step(1);
  step(1, [&] { EXPECT_THAT(download(*slots[1]), ElementsAre(4, 8)); });
  step(1, [&] { upload(*slots[0], {0, 0}); });
  calls();
  step(1, [&] { winnow_gpu_release(context, slots[0]); });
  EXPECT_THAT(calls(), ElementsAre("launch", "wait for all", "free", "launch", "allocate", "copy"));
  step(1, [&] { winnow_gpu_copy(context, slots[1], &theirOutput); });
  EXPECT_THAT(calls(), ElementsAre("launch", "allocate", "copy", "launch", "copy"));
  step(1);
  EXPECT_THAT(calls(), Not(Contains("instantiate")));
  EXPECT_THAT(download(*slots[0]), ElementsAre(64, 128));
}

TEST_F(CudaStep, RunsLaunchByLaunchIfGraphsAreOff) {
  const Setting setting("WINNOW_CUDA_GRAPHS", "0");
  start();
  step(1);
  EXPECT_THAT(calls(), ElementsAre("load", "find", "launch", "launch", "copy"));
}

TEST_F(CudaStep, IsAwaitedAtTheEndOfAProgram) {
  start();
  ASSERT_OK(winnow_gpu_end(context));
  EXPECT_THAT(calls(), ElementsAre("wait"));
}

} // namespace
} // namespace winnow::runtime
