#include "test/runtime/Fixture.h"
#include "winnow/dlpack.h"

namespace winnow::runtime {
namespace {

class DlPack : public CallTest {
protected:
  WinnowStatus bind() {
    const WinnowArray array = winnow_from_dlpack(&tensor);
    return winnow_bind_input(context, &array, "x", WINNOW_F32, 2, slots[0]);
  }

  std::vector<float> numbers{0, 1, 2, 3, 4};
  std::vector<std::int64_t> shape = std::vector<std::int64_t>(8, 2);
  DLTensor tensor{numbers.data(), {kDLCPU, 0}, 2, {kDLFloat, 32, 1}, shape.data(), nullptr, 4};
};

TEST_F(DlPack, HonoursOffsetAndStrides) {
  ASSERT_OK(bind());
  EXPECT_THAT(contents<float>(slots[0]), ElementsAre(1, 2, 3, 4));
  std::vector<std::int64_t> transposed{1, 2};
  tensor.strides = transposed.data();
  ASSERT_OK(bind());
  EXPECT_THAT(contents<float>(slots[0]), ElementsAre(1, 3, 2, 4));
}

TEST_F(DlPack, MapsHalvesAndDevices) {
  tensor.dtype.bits = 16;
  EXPECT_EQ(winnow_from_dlpack(&tensor).type, WINNOW_F16);
  tensor.dtype.code = kDLBfloat;
  EXPECT_EQ(winnow_from_dlpack(&tensor).type, WINNOW_BF16);

  tensor.device.device_type = kDLCUDA;
  EXPECT_EQ(failure(bind(), WINNOW_BAD_ARGUMENT),
            "`x` is on a CUDA device, but this kernel runs on the CPU");
  tensor.device.device_type = kDLOpenCL;
  EXPECT_EQ(winnow_from_dlpack(&tensor).rank, WINNOW_UNSUPPORTED_DEVICE);
  tensor.byte_offset = 0;
  EXPECT_EQ(winnow_from_dlpack(&tensor).device, WINNOW_OPENCL);
}

TEST_F(DlPack, LeavesRefusalsToTheCall) {
  tensor.ndim = 8;
  EXPECT_EQ(failure(bind(), WINNOW_BAD_ARGUMENT), "`x` has 8 axes, but the limit is 6");
  tensor.dtype.bits = 8;
  EXPECT_THAT(failure(bind(), WINNOW_BAD_ARGUMENT), HasSubstr("element type"));
  tensor.device.device_type = kDLVulkan;
  EXPECT_THAT(failure(bind(), WINNOW_BAD_ARGUMENT), HasSubstr("another device"));
}

using Wrapper = CallTest;

TEST_F(Wrapper, TakesHalves) {
  const std::vector<std::uint16_t> bits{1, 2, 3};
  WinnowArray everyOther = *Array(bits.data(), WINNOW_F16, {2}).get();
  everyOther.strides[0] = 2;
  ASSERT_OK(winnow_bind_input(context, &everyOther, "x", WINNOW_F16, 1, slots[0]));
  EXPECT_THAT(contents<std::uint16_t>(slots[0]), ElementsAre(1, 3));
  EXPECT_EQ(failure(winnow_bind_input(context, &everyOther, "x", WINNOW_BF16, 1, slots[0]),
                    WINNOW_BAD_ARGUMENT),
            "`x` holds f16, but must hold bf16");
}

TEST_F(Wrapper, ThrowsTheStatusAndTheMessage) {
  const auto call = [&] {
    owner.check(winnow_bind_input(context, Array().get(), "x", WINNOW_F32, 1, slots[0]));
  };
  EXPECT_THAT(call, testing::Throws<Error>(testing::Property(&Error::status, WINNOW_BAD_ARGUMENT)));
  EXPECT_THAT(call, testing::ThrowsMessage<Error>(HasSubstr("`x` is required")));
}

} // namespace
} // namespace winnow::runtime
