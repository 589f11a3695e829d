#include "test/runtime/Fixture.h"

namespace winnow::runtime {
namespace {

using Tensors = CallTest;

TEST_F(Tensors, AreAlignedAndSeenByHalideInReverse) {
  ASSERT_OK(resize(0, WINNOW_BOOL, {2, 3, 5}));
  const halide_buffer_t &view = *slots[0]->view();
  EXPECT_EQ(reinterpret_cast<std::uintptr_t>(view.host) % 64, 0);
  EXPECT_EQ(view.type, halide_type_t(halide_type_uint, 8));
  EXPECT_THAT(std::vector(view.dim, view.dim + view.dimensions),
              ElementsAre(halide_dimension_t(0, 5, 1), halide_dimension_t(0, 3, 5),
                          halide_dimension_t(0, 2, 15)));
  std::fill(view.host - 64, view.host + 30 + 64, 1); // The slack, for the sanitizer to check.
}

TEST_F(Tensors, RefuseImpossibleShapes) {
  EXPECT_THAT(failure(resize(0, WINNOW_F32, {3, -1}), WINNOW_BAD_DATA), HasSubstr("[3, -1]"));
  EXPECT_THAT(failure(resize(0, WINNOW_BOOL, {65536, 32768}), WINNOW_BAD_DATA),
              HasSubstr("[65536, 32768] is too large"));
  EXPECT_EQ(resize(0, WINNOW_F32, {1 << 30, 1 << 30, 1 << 30}), WINNOW_BAD_DATA);
  ASSERT_OK(resize(0, WINNOW_F32, {0, 1 << 30, 1 << 30, 1 << 30}));
}

TEST_F(Tensors, ClampIndicesAndReadZeroWhenEmpty) {
  const auto at = [&](std::vector<std::int32_t> indices) {
    return *static_cast<const double *>(winnow_element(slots[0], indices.data()));
  };
  fill<double>(0, {1, 2, 3, 4, 5, 6}, {2, 3});
  EXPECT_EQ(at({1, 1}), 5);
  EXPECT_EQ(at({-7, 9}), 3);
  ASSERT_OK(resize(0, WINNOW_F64, {2, 0}));
  EXPECT_EQ(at({0, 0}), 0);
}

TEST_F(Tensors, CopySwapAndRelease) {
  fill<float>(0, {1, 2, 3, 4}, {2, 2});
  fill<int>(1, {7});
  ASSERT_OK(winnow_copy(context, slots[0], slots[2]));
  ASSERT_OK(winnow_swap(context, slots[1], slots[2]));
  ASSERT_OK(winnow_release(context, slots[0]));
  EXPECT_EQ(winnow_extent(slots[0], 0), 0);
  EXPECT_THAT(contents<float>(slots[1]), ElementsAre(1, 2, 3, 4));
  EXPECT_THAT(contents<int>(slots[2]), ElementsAre(7));
  EXPECT_EQ(slots[1]->view()->dim[1].stride, 2);
  EXPECT_EQ(slots[2]->view()->dim[0].extent, 1);
}

} // namespace
} // namespace winnow::runtime
