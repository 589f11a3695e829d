#include "test/runtime/Fixture.h"

#include <cmath>
#include <functional>
#include <numeric>

namespace winnow::runtime {
namespace {

class Selection : public CallTest {
protected:
  template <typename Real>
  void compareWithStableSort(const std::vector<Real> &values) {
    std::vector<int> order(values.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, [&](int a, int b) {
      return !std::isnan(values[a]) && (std::isnan(values[b]) || values[a] < values[b]);
    });
    const int size = static_cast<int>(values.size());
    std::vector places{-5, 0, 1, size / 2, size - 1, size + 5};
    for (int extra = 0; extra < 20; ++extra)
      places.push_back(static_cast<int>(random() % size));
    fill(0, values);
    for (const int place : places) {
      int position = -1;
      ASSERT_OK(winnow_nth_smallest_on_host(context, slots[0], place, &position));
      ASSERT_EQ(position, order[std::clamp(place, 0, size - 1)]) << place << " of " << size;
    }
  }

  void compareAtAllSizes(const std::function<double(int index)> &valueAt) {
    for (const int size : {1, 2, 17, 128, 129, 2047, 2048, 5001, 40'000}) {
      std::vector<double> values(size);
      std::ranges::generate(values, [&, index = 0]() mutable { return valueAt(index++); });
      compareWithStableSort(values);
      compareWithStableSort(std::vector<float>(values.begin(), values.end()));
    }
  }

  std::mt19937 random = seeded(1);
};

TEST_F(Selection, OrdersRandomValues) {
  compareAtAllSizes([&](int) { return std::normal_distribution()(random); });
}

TEST_F(Selection, OrdersPatterns) {
  compareAtAllSizes([](int index) { return index; });
  compareAtAllSizes([](int index) { return -(index % 64); });
}

TEST_F(Selection, BreaksTiesByPosition) {
  compareAtAllSizes([](int) { return 2.5; });
  compareAtAllSizes([&](int) { return std::max(0.0, std::normal_distribution()(random)); });
}

TEST_F(Selection, OrdersSpecialValues) {
  const std::vector<double> special{0.0,       -0.0,       1e-42,       -1e-42, infinity,
                                    -infinity, notANumber, -notANumber, 1,      -3e38};
  compareAtAllSizes([&](int) { return special[random() % special.size()]; });
}

TEST_F(Selection, IsRightWhenItsSampleMisleads) {
  // One place in a few hundred falls outside its bracket, so trying them all meets some.
  std::vector<float> values(2048);
  std::iota(values.begin(), values.end(), 0);
  for (int trial = 0; trial < 40; ++trial) {
    std::ranges::shuffle(values, random);
    fill(0, values);
    for (int place = 0; place < std::ssize(values); place += 3) {
      int position = -1;
      ASSERT_OK(winnow_nth_smallest_on_host(context, slots[0], place, &position));
      ASSERT_EQ(values[position], place);
    }
  }
}

TEST_F(Selection, GivesZeroForNoValues) {
  int position = -1;
  ASSERT_OK(winnow_nth_smallest_on_host(context, fill<float>(0, {}), 3, &position));
  EXPECT_EQ(position, 0);
}

TEST_F(Selection, ListsPositions) {
  for (int size = 0; size < 300; ++size) {
    std::vector<std::uint8_t> mask(size);
    std::vector<int> expected;
    std::bernoulli_distribution holds(size % 5 / 4.0);
    for (int index = 0; index < size; ++index)
      if (holds(random))
        mask[expected.emplace_back(index)] = 1;
    ASSERT_OK(winnow_positions(context, fill(0, mask), slots[1]));
    ASSERT_EQ(contents<int>(slots[1]), expected);
  }
}

TEST_F(Selection, ListsPositionsIntoTheCallersArray) {
  std::vector<int> result{-1, -1, -1};
  ASSERT_OK(winnow_bind_output(context, Array(result.data(), {2}).get(), "kept", slots[1]));
  ASSERT_OK(winnow_positions(context, fill<std::uint8_t>(0, {0, 1, 0, 1, 0, 0, 0, 0}), slots[1]));
  ASSERT_OK(winnow_deliver(context, slots[1]));
  EXPECT_THAT(result, ElementsAre(1, 3, -1));
}

} // namespace
} // namespace winnow::runtime
