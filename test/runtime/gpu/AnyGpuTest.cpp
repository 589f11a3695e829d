// What holds on both kinds of device: OpenCL for real, and CUDA through its mock.
#include "test/runtime/gpu/GpuFixture.h"

namespace winnow::runtime {
namespace {

using testing::ThrowsMessage;

class AnyGpu : public GpuTest, public testing::WithParamInterface<WinnowDevice> {
protected:
  AnyGpu() : GpuTest(GetParam()) { begin(); }

  /// An exported kernel whose result is its argument.
  void pass(const WinnowArray &from, const WinnowArray &to) {
    owner.check(begin());
    owner.check(winnow_gpu_bind_input(context, &from, "x", from.type, from.rank, slots[0]));
    owner.check(winnow_gpu_bind_output(context, &to, "y", slots[1]));
    owner.check(winnow_gpu_copy(context, slots[0], slots[1]));
    owner.check(winnow_gpu_deliver(context, slots[1]));
    owner.check(winnow_gpu_end(context));
  }
};

INSTANTIATE_TEST_SUITE_P(, AnyGpu, testing::Values(WINNOW_CUDA, WINNOW_OPENCL),
                         [](const auto &test) {
                           return test.param == WINNOW_CUDA ? "Cuda" : "OpenCl";
                         });

TEST_P(AnyGpu, ComputesInSlots) {
  upload(*slots[0], {1, 2, 3, 4, 5});
  ASSERT_OK(scale(3, 0, 1));
  ASSERT_OK(winnow_swap(context, slots[0], slots[1]));
  ASSERT_OK(winnow_gpu_copy(context, slots[0], slots[2]));
  EXPECT_THAT(download(*slots[1]), ElementsAre(1, 2, 3, 4, 5));
  EXPECT_THAT(download(*slots[2]), ElementsAre(3, 6, 9, 12, 15));
}

TEST_P(AnyGpu, TakesHostArraysLikeTheCpu) {
  std::vector<float> x{1, 2, 3};
  std::vector<float> y(3);
  twice({x.data(), {3}}, {y.data(), {3}});
  EXPECT_THAT(y, ElementsAre(2, 4, 6));
  twice({&x[2], {3}, -1}, {y.data(), {3}});
  EXPECT_THAT(y, ElementsAre(6, 4, 2));
  twice({x.data(), {2}}, {y.data(), {2}, 2});
  EXPECT_THAT(y, ElementsAre(2, 4, 4));
  twice({x.data(), {0}}, {y.data(), {0}});

  x[0] = -1.5;
  EXPECT_THAT([&] { twice({x.data(), {3}}, {}); },
              ThrowsMessage<Error>("x starts with -1.5, below zero"));
  ASSERT_OK(winnow_context_finish(context));
}

TEST_P(AnyGpu, UsesDeviceArraysInPlace) {
  twice(upload(theirInput, {1, 2}), upload(theirOutput, {0, 0}));
  EXPECT_EQ(slots[0]->data(), theirInput.data());
  EXPECT_EQ(slots[1]->data(), theirOutput.data());
  EXPECT_THAT(download(theirOutput), ElementsAre(2, 4));
}

TEST_P(AnyGpu, WritesOverAnInputThroughTheSlot) {
  const WinnowArray x = upload(theirInput, {1, 2});
  twice(x, x);
  EXPECT_NE(slots[1]->data(), theirInput.data());
  EXPECT_THAT(download(theirInput), ElementsAre(2, 4));
}

TEST_P(AnyGpu, KeepsTheFirstFaultUntilItIsAskedFor) {
  twice(upload(theirInput, {-1}), {});
  twice(upload(theirInput, {-2}), {});
  EXPECT_EQ(failure(winnow_context_finish(context), WINNOW_BAD_DATA),
            "x starts with -1, below zero");
  ASSERT_OK(winnow_context_finish(context));

  twice(upload(theirInput, {-3}), {});
  EXPECT_THAT([&] { download(theirInput); }, ThrowsMessage<Error>(HasSubstr("with -3")));
}

TEST_P(AnyGpu, KeepsAFaultLogThatWasCopied) {
  int kind = 0;
  ASSERT_OK(winnow_gpu_fault_kind(context, "first", &kind));
  ASSERT_OK(winnow_gpu_fault_kind(context, "row \1 holds \1", &kind));
  upload<double>(*slots[0], {static_cast<double>(kind), 7, 0.5, 0, 0, 0, 0, 0});
  ASSERT_OK(winnow_gpu_keep_fault_log(context, slots[0]));
  EXPECT_EQ(failure(winnow_context_finish(context), WINNOW_BAD_DATA), "row 7 holds 0.5");
}

TEST_P(AnyGpu, CopiesPaddedRowsAndHalves) {
  const std::vector<std::uint16_t> x{1, 2, 0, 3, 4, 0};
  std::vector<std::uint16_t> y(8, 9);
  upload(theirInput, {0, 0, 0, 0, 0});
  const WinnowArray onDevice =
      winnow_on(theirInput.device(), winnow_padded_matrix(theirInput.data(), WINNOW_BF16, 2, 2, 5));
  pass(winnow_padded_matrix(x.data(), WINNOW_BF16, 2, 2, 3), onDevice);
  EXPECT_EQ(slots[0]->view()->type, halide_type_of<std::uint16_t>());
  pass(onDevice, winnow_padded_matrix(y.data(), WINNOW_BF16, 2, 2, 4));
  EXPECT_THAT(y, ElementsAre(1, 2, 9, 9, 3, 4, 9, 9));
}

TEST_P(AnyGpu, ShowsIntegersAsWords) {
  const auto wordsOf = [&](const WinnowArray &array) {
    owner.check(winnow_gpu_bind_input(context, &array, "y", WINNOW_I32, 1, slots[0]));
    return download<int>(*slots[0]);
  };
  const std::vector<std::int64_t> labels{5, -1};
  EXPECT_THAT(wordsOf(winnow_vector(labels.data(), WINNOW_I64, 2)), ElementsAre(5, -1));
  EXPECT_THAT(shapeOf(slots[0]), ElementsAre(2, 1));

  WinnowArray onDevice = upload<int>(theirInput, {5, 0, -1, -1});
  EXPECT_THAT(wordsOf(onDevice), ElementsAre(5, 0, -1, -1));
  EXPECT_THAT(shapeOf(slots[0]), ElementsAre(4, 1));
  onDevice.type = WINNOW_I64;
  onDevice.shape[0] = 2;
  EXPECT_THAT(wordsOf(onDevice), ElementsAre(5, 0, -1, -1));
  EXPECT_THAT(shapeOf(slots[0]), ElementsAre(2, 2));
}

TEST_P(AnyGpu, RefusesDeviceArraysThatItCannotUseInPlace) {
  const WinnowArray x = upload(theirInput, {1, 2, 3, 4});
  const auto refusal = [&](const Array &input, const Array &output, const char *text) {
    EXPECT_THAT([&] { twice(input, output); }, ThrowsMessage<Error>(HasSubstr(text)));
  };
  refusal(Array(theirInput.data<float>(), {2}, 2).on(x.device), {}, "pass a contiguous copy");
  refusal(x, Array(x.data, WINNOW_I64, {2}).on(x.device), "`y` holds i64");
  refusal(x, upload(theirOutput, {0}), "must have the shape [4]");
  refusal(Array(x).on(api == WINNOW_CUDA ? WINNOW_OPENCL : WINNOW_CUDA), {},
          "but this kernel runs on a");
}

TEST_P(AnyGpu, SplitsTheTiledAxesOfOutputs) {
  // Notes the sizes, then the extent and stride of each output's dimensions.
  const Pipeline describe = [](void **argv) {
    auto &seen = *static_cast<std::vector<int> *>(argv[5]);
    for (int index = 1; index < 5; ++index)
      seen.push_back(*static_cast<int *>(argv[index]));
    for (const void *output : {argv[6], argv[7]}) {
      const auto &buffer = *static_cast<const halide_buffer_t *>(output);
      for (const halide_dimension_t &dimension : std::span(buffer.dim, buffer.dimensions))
        seen.insert(seen.end(), {dimension.extent, dimension.stride});
    }
    return 0;
  };
  ASSERT_OK(winnow_gpu_resize(context, slots[0], WINNOW_F32, 2, std::array{10, 7}.data()));
  ASSERT_OK(winnow_gpu_resize(context, slots[1], WINNOW_F32, 1, std::array{3}.data()));
  std::vector<int> seen;
  const Kernel kernel{{describe}, 1, 1, 1, 0, 2, 1};
  const Grid grid{{10}, {4}};
  const std::array<void *, 3> arguments{&seen, slots[0], slots[1]};
  ASSERT_OK(winnow_gpu_launch(context, &kernel, &grid, arguments.data()));
  EXPECT_THAT(seen, ElementsAre(10, 3, 1, 1, /*output*/ 7, 1, 4, 7, 3, 28, /*partial*/ 3, 1));
}

TEST_P(AnyGpu, ExplainsAKernelThatCannotRun) {
  upload(*slots[0], {1});
  settings.sharedBytes = 1'000'000'000;
  EXPECT_THAT(failure(scale(2, 0, 1), WINNOW_DEVICE_FAILED),
              HasSubstr("needs 1000000000 bytes of shared memory, but the device has"));
  settings = {.source = "nonsense"};
  EXPECT_THAT(failure(scale(2, 0, 1), WINNOW_DEVICE_FAILED),
              testing::ContainsRegex("could not compile a kernel: .*error"));
}

TEST_P(AnyGpu, ExplainsAMissingDriver) {
  const Call other;
  areDriversHidden = true;
  const WinnowStatus status = winnow_gpu_begin(other.context, api);
  areDriversHidden = false;
  EXPECT_THAT(other.failure(status, WINNOW_DEVICE_FAILED), HasSubstr("is not installed"));
}

TEST_P(AnyGpu, KeepsAContextToOneKindOfDevice) {
  const WinnowDevice other = api == WINNOW_CUDA ? WINNOW_OPENCL : WINNOW_CUDA;
  EXPECT_THAT(failure(winnow_gpu_begin(context, other), WINNOW_BAD_ARGUMENT),
              HasSubstr("already uses"));
}

} // namespace
} // namespace winnow::runtime
