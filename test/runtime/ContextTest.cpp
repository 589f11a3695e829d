#include "test/runtime/Fixture.h"

#include <thread>

namespace winnow::runtime {
namespace {

using Contexts = CallTest;

TEST_F(Contexts, KeepEachFunctionsSlotsApart) {
  Tensor *mine = fill<int>(0, {5});
  const int otherFunction = 0;
  ASSERT_OK(winnow_enter(context, &otherFunction, 4, &context, &slots));
  EXPECT_NE(slots[0], mine);
  enter();
  EXPECT_THAT(contents<int>(slots[0]), ElementsAre(5));
}

TEST_F(Contexts, HoldAMessageUntilTheNextCall) {
  for (const double number : {12345678.0, double{0.45F}, double{-notANumber}, -infinity}) {
    winnow_say_text(context, " ");
    winnow_say_number(context, number);
  }
  EXPECT_EQ(failure(winnow_raise(context, WINNOW_BAD_DATA), WINNOW_BAD_DATA),
            " 12345678 0.45 NaN -inf");
  enter();
  EXPECT_STREQ(winnow_context_error(context), "");
}

TEST_F(Contexts, CutALongMessageShort) {
  const std::string text(100'000, 'x');
  winnow_say_text(context, text.c_str());
  winnow_say_number(context, 1);
  EXPECT_THAT(text, testing::StartsWith(winnow_context_error(context)));
}

TEST_F(Contexts, BelongToTheThreadWhenNull) {
  const auto failWith = [&](const char *text) {
    ASSERT_OK(winnow_enter(nullptr, this, 0, &context, &slots));
    winnow_say_text(context, text);
    winnow_raise(context, WINNOW_BAD_DATA);
  };
  failWith("mine");
  std::thread(failWith, "theirs").join();
  EXPECT_STREQ(winnow_context_error(nullptr), "mine");
}

} // namespace
} // namespace winnow::runtime
