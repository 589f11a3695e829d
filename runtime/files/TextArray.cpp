#include "runtime/files/TextArray.h"

#include "runtime/support/Characters.h"
#include "runtime/support/Failure.h"
#include "runtime/support/Room.h"

#include <algorithm>
#include <charconv>
#include <utility>

namespace winnow::runtime {

std::vector<std::string> readTexts(InputFile &file, const ArrayHeader &header) {
  const std::span<const std::int64_t> shape = header.shape;
  if (shape.empty() || countElements(shape) != shape.front())
    fail("{}: the file should hold one text per row", file.path());
  std::size_t length = 0;
  std::from_chars(header.type.data() + 1, header.type.data() + header.type.size(), length);
  if (length == 0)
    fail("{}: the file's texts are all empty", file.path());

  if (std::cmp_greater(shape.front(),
                       roomForFile() / (sizeof(std::string) + std::min(length, roomForFile()))))
    fail("cannot read {}: {}", file.path(), lackOfRoom());

  // Each text is padded with zeros, and is either UTF-32 or bytes.
  const bool isWide = header.type.starts_with('U');
  std::vector<std::string> texts;
  while (std::ssize(texts) < shape.front()) {
    std::string &text = texts.emplace_back();
    for (std::size_t position = 0; position < length; ++position) {
      std::array<char, sizeof(char32_t)> bytes{};
      const auto unit = std::span(bytes).first(isWide ? bytes.size() : 1);
      if (file.read(unit) < unit.size())
        fail("{}: the file is truncated: it ends in row {}", file.path(), texts.size() - 1);
      if (header.byteOrder != std::endian::native)
        std::ranges::reverse(unit);
      if (const auto character = std::bit_cast<char32_t>(bytes); character != 0 && isWide)
        appendCharacter(text, character);
      else if (character != 0)
        text += bytes.front();
    }
  }
  return texts;
}

} // namespace winnow::runtime
