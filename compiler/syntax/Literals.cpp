#include "compiler/syntax/Literals.h"

#include "compiler/syntax/Utf8.h"

#include <charconv>

namespace winnow::syntax {
namespace {

template <typename Number>
Number numberValue(std::string spelling, Span span, const char *outOfRange) {
  std::erase(spelling, '_');
  Number value{};
  if (std::from_chars(spelling.data(), spelling.data() + spelling.size(), value).ec != std::errc())
    throw SpecError(span, outOfRange);
  return value;
}

} // namespace

std::int32_t integerValue(std::string spelling, Span span) {
  return numberValue<std::int32_t>(std::move(spelling), span,
                                   "this integer is larger than 2147483647, the largest i32; end "
                                   "it with `.0` to make it a float");
}

double realValue(std::string spelling, Span span) {
  return numberValue<double>(std::move(spelling), span,
                             "this number is too large, or too close to zero, for an f64");
}

std::string textValue(std::string_view spelling, Span span) {
  constexpr std::string_view escapes = "\"\\nt";
  constexpr std::string_view meanings = "\"\\\n\t";
  std::string value;
  for (std::size_t i = 1; i + 1 < spelling.size(); ++i) {
    if (!continuesCharacter(spelling[i]))
      ++span.column;
    if (spelling[i] != '\\') {
      value += spelling[i];
      continue;
    }
    const std::size_t escape = escapes.find(spelling[++i]);
    if (escape == std::string_view::npos)
      throw SpecError({span.file, span.line, span.column, 2},
                      R"(unknown escape; text may contain \", \\, \n and \t)");
    value += meanings[escape];
    ++span.column;
  }
  return value;
}

std::string patternValue(std::string_view spelling, Span span) {
  const std::size_t open = spelling.find('/');
  const std::size_t close = spelling.rfind('/');
  const std::string_view flags = spelling.substr(close + 1);
  if (!flags.empty() && flags != "i")
    throw SpecError(span,
                    "only `i`, which ignores letter case, may follow a pattern; write a slash "
                    "inside one as `\\/`");
  return (flags.empty() ? "" : "(?i)") + std::string(spelling.substr(open + 1, close - open - 1));
}

} // namespace winnow::syntax
