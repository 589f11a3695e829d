// Columns count characters, and text is stored as UTF-8.
#ifndef WINNOW_COMPILER_SYNTAX_UTF8_H
#define WINNOW_COMPILER_SYNTAX_UTF8_H

namespace winnow {

inline bool continuesCharacter(char byte) {
  return (static_cast<unsigned char>(byte) & 0xC0U) == 0x80U;
}

} // namespace winnow

#endif
