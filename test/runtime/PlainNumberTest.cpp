#include "runtime/tables/PlainNumber.h"

#include <gtest/gtest.h>

#include <cmath>
#include <random>

namespace winnow::runtime {
namespace {

TEST(PlainNumber, RoundsAsTheCLibraryDoes) {
  std::mt19937_64 random(0);
  for (int turn = 0; turn < 20'000; ++turn) {
    std::string text = std::to_string(random()).substr(0, 1 + random() % 19);
    text.insert(random() % (text.size() + 1), ".");
    text.insert(0, random() % 2, '-');
    ASSERT_EQ(parsePlainNumber(text), std::strtod(text.c_str(), nullptr)) << text;
  }
  EXPECT_EQ(parsePlainNumber("007"), 7);
  EXPECT_EQ(parsePlainNumber("-2.5e3"), -2500);
  EXPECT_TRUE(std::signbit(parsePlainNumber("-0").value_or(1)));
}

TEST(PlainNumber, LeavesOtherTextAlone) {
  for (const char *text : {"", ".", "-", "-.", "--1", "1.2.3", "1-", "1,5", " 1", "1e"})
    EXPECT_EQ(parsePlainNumber(text), std::nullopt) << text;
}

} // namespace
} // namespace winnow::runtime
