#include "test/runtime/Fixture.h"

#include <cstring>
#include <numeric>

namespace winnow::runtime {
namespace {

class Bindings : public CallTest {
protected:
  WinnowStatus input(const Array &array, WinnowType type, int rank) {
    return winnow_bind_input(context, array.get(), "x", type, rank, slots[0]);
  }
  WinnowStatus output(const Array &array) {
    return winnow_bind_output(context, array.get(), "y", slots[1]);
  }
  std::string refusal(WinnowStatus status) { return failure(status, WINNOW_BAD_ARGUMENT); }

  std::vector<float> numbers{1, 2, 3, 4, 5, 6};
};

TEST_F(Bindings, BorrowPaddedRowsForOneCall) {
  ASSERT_OK(input({numbers.data(), {2, 2}, 3}, WINNOW_F32, 2));
  EXPECT_EQ(slots[0]->data<float>(), numbers.data());
  ASSERT_OK(winnow_copy(context, slots[0], slots[2]));
  EXPECT_THAT(contents<float>(slots[2]), ElementsAre(1, 2, 4, 5));
  enter();
  EXPECT_NE(slots[0]->data<float>(), numbers.data());
}

TEST_F(Bindings, NameBothSidesOfAMismatch) {
  const Array matrix(numbers.data(), {2, 3});
  EXPECT_EQ(refusal(input({}, WINNOW_F32, 2)), "`x` is required, but is null");
  EXPECT_EQ(refusal(input(matrix, WINNOW_I32, 2)), "`x` holds f32, but must hold i32 or i64");
  EXPECT_EQ(refusal(input(matrix, WINNOW_F32, 1)),
            "`x` has the shape [2, 3], but must have 1 axis");
  ASSERT_OK(output(matrix));
  EXPECT_EQ(refusal(resize(1, WINNOW_F32, {3, 2})),
            "`y` has the shape [2, 3], but must have the shape [3, 2]");
  EXPECT_EQ(refusal(resize(1, WINNOW_F64, {2, 3})), "`y` holds f32, but must hold f64");
}

TEST_F(Bindings, RefuseMalformedArrays) {
  const float *null = nullptr;
  EXPECT_THAT(refusal(input({null, {2}}, WINNOW_F32, 1)), HasSubstr("data pointer is null"));
  EXPECT_THAT(refusal(output({numbers.data(), {-2}})), HasSubstr("negative"));
  EXPECT_THAT(refusal(output({numbers.data(), {1LL << 40, 1LL << 40}})), HasSubstr("the limit"));
  EXPECT_THAT(refusal(output({numbers.data(), {0, 1LL << 40}})), HasSubstr("the limit"));
  EXPECT_THAT(refusal(output({numbers.data(), {2, 3}, 0})), HasSubstr("along axis 0 is 0"));
  ASSERT_OK(input({null, {0, 3}}, WINNOW_F32, 2));
}

TEST_F(Bindings, NarrowAndWidenI64) {
  std::vector<std::int64_t> wide{-3, INT32_MAX, INT32_MIN};
  ASSERT_OK(input({wide.data(), {3}}, WINNOW_I32, 1));
  ASSERT_OK(output({wide.data(), {3}}));
  ASSERT_OK(winnow_copy(context, slots[0], slots[1]));
  ASSERT_OK(winnow_deliver(context, slots[1]));
  EXPECT_THAT(wide, ElementsAre(-3, INT32_MAX, INT32_MIN));
  wide[1] = 1LL << 32;
  EXPECT_EQ(input({wide.data(), {3}}, WINNOW_I32, 1), WINNOW_BAD_DATA);
}

TEST_F(Bindings, CopyMisalignedElements) {
  std::vector<char> bytes(1 + 2 * sizeof(float));
  std::memcpy(&bytes[1], numbers.data(), 2 * sizeof(float));
  ASSERT_OK(input(winnow_vector(&bytes[1], WINNOW_F32, 2), WINNOW_F32, 1));
  EXPECT_THAT(contents<float>(slots[0]), ElementsAre(1, 2));
}

TEST_F(Bindings, HoldBackAnOutputThatOverlapsAnInput) {
  ASSERT_OK(input({numbers.data(), {3}}, WINNOW_F32, 1));
  ASSERT_OK(output({&numbers[2], {2}}));
  fill<float>(1, {8, 9});
  EXPECT_THAT(contents<float>(slots[0]), ElementsAre(1, 2, 3));
  ASSERT_OK(winnow_deliver(context, slots[1]));
  EXPECT_THAT(numbers, ElementsAre(1, 2, 8, 9, 5, 6));
}

TEST_F(Bindings, BorrowAnOutputNextToAnInputButNotInTheNextCall) {
  ASSERT_OK(input({numbers.data(), {3}}, WINNOW_F32, 1));
  ASSERT_OK(output({&numbers[3], {}}));
  ASSERT_OK(resize(1, WINNOW_F32, {}));
  EXPECT_EQ(slots[1]->data<float>(), &numbers[3]);
  enter();
  ASSERT_OK(output({}));
  fill<float>(1, {9});
  ASSERT_OK(winnow_deliver(context, slots[1]));
  EXPECT_EQ(numbers[3], 4);
}

/// Three axes over `memory`, in any order, padded or not, forwards or backwards.
WinnowArray randomLayout(std::vector<double> &memory, const std::vector<std::int64_t> &shape,
                         std::mt19937 &random) {
  WinnowArray array = winnow_array(&memory[memory.size() / 2], WINNOW_F64, 3, shape.data());
  std::vector order{2, 1, 0};
  if (random() % 3 == 0)
    std::ranges::shuffle(order, random);
  std::int64_t stride = 1;
  for (const int axis : order) {
    stride += random() % 4 == 0 ? 1 : 0;
    array.strides[axis] = random() % 6 == 0 ? -stride : stride;
    stride *= shape[axis];
  }
  return array;
}

TEST_F(Bindings, CarryValuesBetweenAnyTwoLayouts) {
  std::mt19937 random = seeded(1);
  std::uniform_int_distribution<std::int64_t> extent(1, 4);
  for (int trial = 0; trial < 500; ++trial) {
    std::vector<double> source(400);
    std::iota(source.begin(), source.end(), 1);
    std::vector<double> target(source.size());
    std::vector<double> expected(source.size());
    const std::vector shape{extent(random), extent(random), extent(random)};
    const WinnowArray from = randomLayout(source, shape, random);
    const WinnowArray to = randomLayout(target, shape, random);
    for (std::int64_t index = 0; index < shape[0] * shape[1] * shape[2]; ++index) {
      const std::vector at{index % shape[0], index / shape[0] % shape[1],
                           index / shape[0] / shape[1]};
      expected[std::inner_product(at.begin(), at.end(), to.strides, 200L)] =
          source[std::inner_product(at.begin(), at.end(), from.strides, 200L)];
    }

    enter();
    ASSERT_OK(input(from, WINNOW_F64, 3));
    ASSERT_OK(output(to));
    ASSERT_OK(winnow_copy(context, slots[0], slots[1]));
    ASSERT_OK(winnow_deliver(context, slots[1]));
    ASSERT_EQ(target, expected) << "trial " << trial;
  }
}

} // namespace
} // namespace winnow::runtime
