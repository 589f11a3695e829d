// Letters, spaces and numbers in UTF-8. Nothing here depends on the user's locale.
#ifndef WINNOW_RUNTIME_SUPPORT_CHARACTERS_H
#define WINNOW_RUNTIME_SUPPORT_CHARACTERS_H

#include <optional>
#include <string>
#include <string_view>

namespace winnow::runtime {

constexpr bool continuesCharacter(char byte) { return (byte & 0xC0) == 0x80; }

void appendCharacter(std::string &text, char32_t character);
char32_t takeWideCharacter(std::string_view &text);
/// Removes the first character of `text`, which must have one, and returns it.
inline char32_t takeCharacter(std::string_view &text) {
  const auto byte = static_cast<unsigned char>(text.front());
  if (byte >= 0x80)
    return takeWideCharacter(text);
  text.remove_prefix(1);
  return byte;
}

bool isWideWordCharacter(char32_t character);
/// A letter or a digit of any script, or `_`.
inline bool isWordCharacter(char32_t character) {
  if (character >= 0x80)
    return isWideWordCharacter(character);
  return (character | 0x20) - 'a' < 26 || character - '0' < 10 || character == '_';
}

bool isSpace(char32_t character);
bool isAscii(std::string_view text);

std::string_view withoutByteOrderMark(std::string_view text);
/// Without the spaces at its ends.
std::string_view trim(std::string_view text);
constexpr char lowerAscii(char byte) {
  return static_cast<char>(byte >= 'A' && byte <= 'Z' ? byte | 0x20 : byte);
}
/// `text` in lower case. The result points into `buffer`.
std::string_view lowercase(std::string_view text, std::string &buffer);
/// Trimmed and in lower case, as names are compared.
std::string fold(std::string_view text);

/// The finite number that `text` is, with a decimal point and perhaps spaces around it.
std::optional<double> parseNumber(std::string_view text);

} // namespace winnow::runtime

#endif
