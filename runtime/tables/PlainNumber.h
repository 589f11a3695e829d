// Parses numbers as programs write them, for the many cells that need no more.
#ifndef WINNOW_RUNTIME_TABLES_PLAINNUMBER_H
#define WINNOW_RUNTIME_TABLES_PLAINNUMBER_H

#include <array>
#include <charconv>
#include <cstdint>
#include <optional>
#include <string_view>

namespace winnow::runtime {

/// Up to 15 digits and a point. Both the digits and the power of ten are then exact as doubles, so
/// their quotient is rounded correctly.
inline std::optional<double> parseShortDecimal(std::string_view text) {
  static constexpr std::array tens{1e0, 1e1, 1e2,  1e3,  1e4,  1e5,  1e6, 1e7,
                                   1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14};
  if (text.empty() || text.size() > tens.size() || text == ".")
    return std::nullopt;
  std::int64_t digits = 0;
  const auto takeDigits = [&] {
    for (; !text.empty() && text[0] >= '0' && text[0] <= '9'; text.remove_prefix(1))
      digits = 10 * digits + (text[0] - '0');
  };
  takeDigits();
  if (text.starts_with('.'))
    text.remove_prefix(1);
  const std::size_t decimals = text.size();
  takeDigits();
  return text.empty() ? std::optional(static_cast<double>(digits) / tens[decimals]) : std::nullopt;
}

inline std::optional<double> parsePlainNumber(std::string_view text) {
  const bool isNegative = text.starts_with('-');
  if (const std::optional<double> size = parseShortDecimal(text.substr(isNegative ? 1 : 0)))
    return isNegative ? -*size : *size;
  double number = 0;
  const auto [stop, error] = std::from_chars(text.begin(), text.end(), number);
  return error == std::errc() && stop == text.end() ? std::optional(number) : std::nullopt;
}

} // namespace winnow::runtime

#endif
