#include "test/runtime/ProgramFixture.h"

namespace winnow::runtime {
namespace {

using testing::MatchesRegex;

constexpr const char *manifest = R"({"name": "demo", "help": "Shows its params.", "params": [
  {"name": "out", "type": "text", "help": "", "default": "out"},
  {"name": "seed", "type": "i32", "help": "", "default": 7},
  {"name": "verbose", "type": "bool", "help": "", "default": false},
  {"name": "noise_rate", "type": "f64", "help": "How many labels are wrong."}]})";

WinnowStatus showParams(WinnowContext *context) {
  for (const char *name : {"seed", "verbose"}) {
    std::int32_t value = 0;
    winnow_param_i32(context, name, &value);
    winnow_print_number(context, value);
  }
  double rate = 0;
  winnow_param_f64(context, "noise_rate", &rate);
  winnow_print_number(context, rate);
  return winnow_print_end(context);
}

class Programs : public ProgramCallTest {
protected:
  int run(WinnowStatus (*body)(WinnowContext *),
          std::vector<const char *> arguments = {"--noise-rate=0"}) {
    const std::string out = folder / "out";
    arguments.insert(arguments.begin(), {"./a.out", "--out", out.c_str()});
    testing::internal::CaptureStdout();
    testing::internal::CaptureStderr();
    const int status =
        runProgram(manifest, body, static_cast<int>(arguments.size()), arguments.data());
    printed = testing::internal::GetCapturedStdout();
    errors = testing::internal::GetCapturedStderr();
    return status;
  }
  nlohmann::json metrics() { return nlohmann::json::parse(load(folder / "out/metrics.json")); }

  std::string printed;
  std::string errors;
};

TEST_F(Programs, TakeOptionsOrDefaults) {
  EXPECT_EQ(run(showParams, {"--noise-rate", "-0.45"}), 0);
  EXPECT_EQ(printed, "7 0 -0.45\n");
  EXPECT_EQ(run(showParams, {"--verbose", "--seed", "1", "--seed=010", "--noise-rate=1e-3"}), 0);
  EXPECT_EQ(printed, "10 1 0.001\n");
  EXPECT_EQ(run(showParams, {"--verbose", "false", "--noise-rate=1"}), 0);
  EXPECT_EQ(printed, "7 0 1\n");
  EXPECT_TRUE(std::filesystem::is_empty(folder)) << "nothing was reported";
}

TEST_F(Programs, ExitWithTwoOnAWrongCall) {
  EXPECT_EQ(run(showParams, {}), 2);
  EXPECT_THAT(errors, HasSubstr("error: --noise-rate is required"));
  EXPECT_EQ(run(showParams, {"--noise-rate=nan"}), 2);
  EXPECT_THAT(errors, HasSubstr("error: --noise-rate must be a finite number, not `nan`"));
  for (const char *wrong : {"--noise-rate=inf", "--noise-rate=1e999", "--seed=1.5",
                            "--seed=3000000000", "--seed", "--verbose=maybe", "--sed=1", "stray"}) {
    EXPECT_EQ(run(showParams, {"--noise-rate=0", wrong}), 2) << wrong;
    EXPECT_EQ(printed, "");
  }
}

TEST_F(Programs, DescribeThemselves) {
  setenv("WINNOW_PROGRAM_NAME", "winnow run demo.wn", 1);
  EXPECT_EQ(run(showParams, {"--help"}), 0);
  unsetenv("WINNOW_PROGRAM_NAME");
  for (const char *part : {"Shows its params.", "winnow run demo.wn", "--noise-rate NUMBER",
                           "How many labels are wrong.", "(default: 7)"})
    EXPECT_THAT(printed, HasSubstr(part));
  EXPECT_EQ(run(showParams, {"--version"}), 0);
  EXPECT_THAT(printed, MatchesRegex("demo .Winnow [0-9.]+.\n"));
}

TEST_F(Programs, ExitWithOneAndTheMessageOnAFault) {
  const auto located = [](WinnowContext *context) {
    winnow_report_number(context, "accuracy", 1);
    winnow_say_text(context, "demo.wn:3:1: error: the loss diverged");
    return winnow_raise(context, WINNOW_BAD_DATA);
  };
  EXPECT_EQ(run(located), 1);
  EXPECT_EQ(errors, "demo.wn:3:1: error: the loss diverged\n");
  EXPECT_TRUE(std::filesystem::is_empty(folder));

  EXPECT_EQ(run([](WinnowContext *context) { return winnow_report_number(context, "curves", 1); }),
            1);
  EXPECT_THAT(errors, testing::StartsWith("error: a figure cannot be named `curves`"));
}

WinnowStatus trainTwice(WinnowContext *context) {
  for (const double scale : {1, 10}) {
    winnow_begin_training(context, "training", 2, 1);
    for (const double loss : {0.5, 0.25}) {
      winnow_end_step(context);
      winnow_report_number(context, "loss", scale * loss);
      winnow_end_epoch(context);
    }
    winnow_end_training(context);
  }
  winnow_report_number(context, "loss", 1.0 / 3);
  return winnow_report_number(context, "gap", infinity);
}

TEST_F(Programs, RecordFiguresAndCurves) {
  EXPECT_EQ(run(trainTwice), 0);
  EXPECT_EQ(printed, "loss: 0.333333\ngap: inf\n");
  EXPECT_THAT(errors, MatchesRegex("(training\n(epoch [12]/2  [0-9.]+ s  loss [0-9.]+\n){2}){2}"));
  EXPECT_EQ(metrics(), nlohmann::json::parse(R"({
    "loss": 0.3333333333333333, "gap": null, "loss_2": 2.5,
    "curves": {"loss": [0.5, 0.25], "loss_2": [5, 2.5]}})"));
}

TEST_F(Programs, PrintAndReportArrays) {
  const auto body = [](WinnowContext *context) {
    Call call;
    winnow_print_text(context, "kept:");
    winnow_print_array(context, call.fill<std::uint8_t>(0, {1, 0}));
    winnow_print_array(context, call.fill(0, std::vector<int>(2000, 4)));
    winnow_print_end(context);
    return winnow_report_array(context, "t", call.fill<float>(0, {1, notANumber}, {2, 1}));
  };
  EXPECT_EQ(run(body), 0);
  EXPECT_EQ(printed, "kept: [true, false] [4, 4, 4, ..., 4, 4, 4]\nt: [[1], [NaN]]\n");
  EXPECT_EQ(metrics().dump(), R"({"t":[[1],[null]]})");
}

TEST_F(Programs, JoinPathsThatLast) {
  const char *first = nullptr;
  const char *second = nullptr;
  ASSERT_OK(winnow_join_path(context, "out/", "a.csv", &first));
  ASSERT_OK(winnow_join_path(context, "out", "b.csv", &second));
  std::int32_t equal = 0;
  ASSERT_OK(winnow_text_equal(context, first, "out/a.csv", &equal));
  EXPECT_EQ(equal, 1);
  EXPECT_STREQ(second, "out/b.csv");
}

} // namespace
} // namespace winnow::runtime
