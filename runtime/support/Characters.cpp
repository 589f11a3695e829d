#include "runtime/support/Characters.h"

#include "runtime/support/Failure.h"

#include <algorithm>
#include <bit>
#include <charconv>
#include <clocale>
#include <cmath>
#include <cstdlib>
#include <cwctype>

namespace winnow::runtime {
namespace {

/// The C library has Unicode's tables.
locale_t unicode() {
  static const locale_t locale = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
  if (!locale)
    fail("text beyond ASCII needs the locale C.UTF-8, which this system lacks");
  return locale;
}

} // namespace

void appendCharacter(std::string &text, char32_t character) {
  if (character < 0x80) {
    text += static_cast<char>(character);
    return;
  }
  const int trailing = character < 0x800 ? 1 : character < 0x10000 ? 2 : 3;
  text += static_cast<char>(0xFF80 >> trailing | character >> 6 * trailing);
  for (int shift = 6 * (trailing - 1); shift >= 0; shift -= 6)
    text += static_cast<char>(0x80 | (character >> shift & 0x3F));
}

char32_t takeWideCharacter(std::string_view &text) {
  const auto lead = static_cast<unsigned char>(text.front());
  const int length = std::countl_one(lead);
  char32_t character = lead & 0x7F >> length;
  text.remove_prefix(1);
  for (int taken = 1; taken < length && !text.empty() && continuesCharacter(text[0]); ++taken) {
    character = character << 6 | (text.front() & 0x3F);
    text.remove_prefix(1);
  }
  return character;
}

bool isWideWordCharacter(char32_t character) { return iswalnum_l(character, unicode()) != 0; }

bool isSpace(char32_t character) {
  if (character < 0x80)
    return character == ' ' || (character >= '\t' && character <= '\r');
  constexpr std::u32string_view spaces = U"\u0085\u00A0\u1680\u2028\u2029\u202F\u205F\u3000";
  return character - 0x2000 <= 0xA || spaces.find(character) != std::u32string_view::npos;
}

bool isAscii(std::string_view text) {
  unsigned char all = 0;
  for (const char byte : text)
    all |= byte;
  return all < 0x80;
}

std::string_view withoutByteOrderMark(std::string_view text) {
  constexpr std::string_view mark = "\uFEFF";
  return text.substr(text.starts_with(mark) ? mark.size() : 0);
}

std::string_view trim(std::string_view text) {
  if (text.empty() || (text.front() > ' ' && text.back() > ' '))
    return text;
  for (std::string_view rest = text; !rest.empty() && isSpace(takeCharacter(rest));)
    text = rest;
  while (!text.empty()) {
    std::size_t last = text.size() - 1;
    while (last > 0 && continuesCharacter(text[last]))
      --last;
    if (std::string_view end = text.substr(last); !isSpace(takeCharacter(end)))
      break;
    text = text.substr(0, last);
  }
  return text;
}

std::string_view lowercase(std::string_view text, std::string &buffer) {
  if (isAscii(text)) {
    if (buffer.size() < text.size())
      buffer.resize(text.size());
    std::ranges::transform(text, buffer.data(), lowerAscii);
    return {buffer.data(), text.size()};
  }
  buffer.clear();
  while (!text.empty())
    appendCharacter(buffer, towlower_l(takeCharacter(text), unicode()));
  return buffer;
}

std::string fold(std::string_view text) {
  std::string buffer;
  return std::string(lowercase(trim(text), buffer));
}

std::optional<double> parseNumber(std::string_view text) {
  constexpr std::string_view minusSign = "\u2212";
  text = trim(text);
  const bool hasMinusSign = text.starts_with(minusSign);
  if (hasMinusSign || text.starts_with('+')) {
    text.remove_prefix(hasMinusSign ? minusSign.size() : 1);
    if (text.starts_with('-'))
      return std::nullopt;
  }
  double number = 0;
  const auto [stop, error] = std::from_chars(text.begin(), text.end(), number);
  // A number that is too small is 0, which `from_chars` does not tell from one that is too large.
  if (error == std::errc::result_out_of_range)
    number = std::strtod(std::string(text).c_str(), nullptr);
  if (error == std::errc::invalid_argument || stop != text.end() || !std::isfinite(number))
    return std::nullopt;
  return hasMinusSign ? -number : number;
}

} // namespace winnow::runtime
