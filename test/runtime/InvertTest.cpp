#include "test/runtime/Fixture.h"

namespace winnow::runtime {
namespace {

class Inverses : public CallTest {
protected:
  template <typename Real>
  std::vector<Real> invert(const std::vector<Real> &matrix, int size) {
    owner.check(winnow_invert(context, fill(0, matrix, {size, size}), slots[1], &conditioning));
    return contents<Real>(slots[1]);
  }

  double conditioning = -1;
};

TEST_F(Inverses, MultiplyToTheIdentity) {
  std::mt19937 random = seeded(1);
  for (const int size : {1, 2, 3, 3, 17, 60, 2}) {
    std::vector<double> matrix(static_cast<std::size_t>(size) * size);
    std::ranges::generate(matrix, [&] { return std::normal_distribution()(random); });
    const std::vector<double> inverse = invert(matrix, size);
    for (int row = 0; row < size; ++row)
      for (int column = 0; column < size; ++column) {
        double product = 0;
        for (int inner = 0; inner < size; ++inner)
          product += matrix[row * size + inner] * inverse[inner * size + column];
        ASSERT_NEAR(product, row == column ? 1 : 0, 1e-10);
      }
  }
}

TEST_F(Inverses, PivotAndAreRememberedWithTheirConditioning) {
  for (int call = 0; call < 2; ++call) {
    EXPECT_THAT(invert<float>({0, 2, 8, 0}, 2), ElementsAre(0, 0.125, 0.5, 0));
    EXPECT_EQ(conditioning, 0.25);
    fill<float>(1, {9, 9, 9, 9});
  }
}

TEST_F(Inverses, AreZeroWhenSingularOrNotFinite) {
  for (const std::vector<double> &matrix : {std::vector{0.5, 0.5, 0.5, 0.5},
                                            {0.1, 0.3, 0.3, 0.9},
                                            {1, 0, notANumber, 1},
                                            {infinity, 0, 0, 1}}) {
    EXPECT_THAT(invert(matrix, 2), testing::Each(0));
    EXPECT_EQ(conditioning, 0);
  }
}

TEST_F(Inverses, ReadPaddedRowsAndRefuseOtherShapes) {
  const std::vector<float> rows{1, 1, 9, 0, 1, 9};
  const auto invertView = [&](const Array &array) {
    owner.check(winnow_bind_input(context, array.get(), "t", WINNOW_F32, 2, slots[0]));
    return winnow_invert(context, slots[0], slots[1], &conditioning);
  };
  ASSERT_OK(invertView({rows.data(), {2, 2}, 3}));
  EXPECT_THAT(contents<float>(slots[1]), ElementsAre(1, -1, 0, 1));
  EXPECT_THAT(failure(invertView({rows.data(), {2, 3}}), WINNOW_BAD_DATA), HasSubstr("[2, 3]"));
}

} // namespace
} // namespace winnow::runtime
