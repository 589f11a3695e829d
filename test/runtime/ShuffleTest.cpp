#include "runtime/program/Abi.h"
#include "test/runtime/Fixture.h"

#include <map>
#include <numeric>

namespace winnow::runtime {
namespace {

class Shuffles : public CallTest {
protected:
  std::vector<int> order(int count, int seed, int stream, int epoch) {
    owner.check(winnow_shuffle(context, count, seed, stream, epoch, slots[0]));
    return contents<int>(slots[0]);
  }
};

TEST_F(Shuffles, ArePermutations) {
  for (const int count : {0, 1, 2, 1000}) {
    std::vector<int> all(count);
    std::iota(all.begin(), all.end(), 0);
    EXPECT_TRUE(std::ranges::is_permutation(order(count, 1, 2, 3), all));
  }
}

TEST_F(Shuffles, AreTheSameEverywhere) {
  EXPECT_THAT(order(10, -1, 2, 3), ElementsAre(2, 5, 8, 6, 4, 0, 3, 9, 7, 1));
}

TEST_F(Shuffles, AreUniformAlongEachKey) {
  for (int key = 0; key < 3; ++key) {
    std::map<std::vector<int>, int> counts;
    for (std::vector keys{0, 0, 0}; keys[key] < 24'000; ++keys[key])
      ++counts[order(4, keys[0], keys[1], keys[2])];
    EXPECT_EQ(counts.size(), 24);
    for (const auto &[permutation, count] : counts)
      EXPECT_NEAR(count, 1000, 130); // Four standard deviations.
  }
}

} // namespace
} // namespace winnow::runtime
