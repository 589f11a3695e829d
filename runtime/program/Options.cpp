#include "runtime/program/Options.h"

#include "runtime/support/Failure.h"
#include "runtime/support/Formatted.h"

#include <CLI/CLI.hpp>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstdlib>
#include <ranges>
#include <span>

namespace winnow::runtime {
namespace {

constexpr int wrongCallStatus = 2;

/// Stricter than CLI11, which reads `010` as eight, and an empty value as zero.
template <typename Number>
CLI::Option *addNumber(CLI::App &app, const std::string &flag, Number &number,
                       const char *expected) {
  return app.add_option_function<std::string>(flag, [=, &number](const std::string &text) {
    const char *end = text.data() + text.size();
    const auto [stop, error] = std::from_chars(text.data(), end, number);
    if (error != std::errc() || stop != end || !std::isfinite(number))
      throw CLI::ValidationError(formatted("{} must be {}, not `{}`", flag, expected, text));
  });
}

void addParam(CLI::App &app, const nlohmann::json &param, Options::Value &value) {
  std::string flag = "--" + param.at("name").get<std::string>();
  std::ranges::replace(flag, '_', '-');
  const auto start = [&]<typename T>(const T &zero) -> T & {
    return value.emplace<T>(param.value("default", zero));
  };

  CLI::Option *option = nullptr;
  if (const auto type = param.at("type").get<std::string>(); type == "i32")
    option = addNumber(app, flag, start(0), "a whole number of 32 bits")->type_name("INTEGER");
  else if (type == "f64")
    option = addNumber(app, flag, start(0.0), "a finite number")->type_name("NUMBER");
  else if (type == "bool")
    option = app.add_flag(flag, start(false))->expected(0, 1);
  else
    option = app.add_option(flag, start(std::string()));

  std::string help = param.value("help", "");
  if (param.contains("default"))
    help += formatted("{}(default: {})", help.empty() ? "" : " ", param["default"].dump());
  else
    option->required();
  option->description(help)->take_last();
}

/// As CLI11 takes them. It would give `--gold=` the next argument for its value, and not the empty
/// one.
std::vector<std::string> reversedArguments(std::span<const char *const> given) {
  std::vector<std::string> arguments;
  for (const std::string_view argument : std::views::reverse(given)) {
    const bool isEmptied = argument.starts_with("--") && argument.find('=') == argument.size() - 1;
    if (isEmptied)
      arguments.emplace_back();
    arguments.emplace_back(argument.substr(0, argument.size() - (isEmptied ? 1 : 0)));
  }
  return arguments;
}

} // namespace

std::optional<int> Options::parse(const char *manifest, int argc, const char *const *argv) {
  const auto program = nlohmann::json::parse(manifest);
  name = program.at("name").get<std::string>();
  about = program.value("help", "");
  const char *shownName = std::getenv("WINNOW_PROGRAM_NAME");

  CLI::App app(about, shownName ? shownName : name);
  app.failure_message([](const CLI::App * /*app*/, const CLI::Error &error) {
    return formatted("error: {}\nRun with --help to list the options.\n", error.what());
  });
  for (const nlohmann::json &param : program.at("params"))
    addParam(app, param, values[param.at("name").get<std::string>()]);
  if (!values.contains("version"))
    app.set_version_flag("--version", name + " (Winnow " WINNOW_VERSION ")");

  try {
    app.parse(reversedArguments({argv + 1, argv + argc}));
    return std::nullopt;
  } catch (const CLI::ParseError &error) {
    return app.exit(error) == 0 ? EXIT_SUCCESS : wrongCallStatus;
  }
}

const Options::Value &Options::operator[](std::string_view param) const {
  const auto found = values.find(param);
  if (found == values.end())
    fail("internal error: the manifest has no param `{}`", param);
  return found->second;
}

} // namespace winnow::runtime
