// The command line of a program, built from its manifest.
#ifndef WINNOW_RUNTIME_PROGRAM_OPTIONS_H
#define WINNOW_RUNTIME_PROGRAM_OPTIONS_H

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <variant>

namespace winnow::runtime {

class Options {
public:
  using Value = std::variant<bool, std::int32_t, double, std::string>;
  using Values = std::map<std::string, Value, std::less<>>;

  /// Gives an exit status if the program should not run: 0 after --help or --version, 2 after
  /// explaining a wrong call.
  std::optional<int> parse(const char *manifest, int argc, const char *const *argv);

  [[nodiscard]] const Value &operator[](std::string_view param) const;
  [[nodiscard]] const Values &all() const { return values; }

  [[nodiscard]] const std::string &programName() const { return name; }
  /// The comment that opens the spec.
  [[nodiscard]] const std::string &description() const { return about; }

private:
  std::string name, about;
  Values values;
};

} // namespace winnow::runtime

#endif
