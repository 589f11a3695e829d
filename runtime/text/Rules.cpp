#include "runtime/text/Rules.h"

#include "runtime/modules/Load.h"
#include "runtime/program/Failure.h"
#include "runtime/text/Characters.h"

#include <algorithm>

namespace winnow::runtime {
namespace {

/// Whether `position` lies between two characters of one word.
bool splitsWord(std::string_view text, std::size_t position) {
  if (position == 0 || position == text.size())
    return false;
  std::size_t previous = position - 1;
  while (previous > 0 && continuesCharacter(text[previous]))
    --previous;
  text.remove_prefix(previous);
  return isWordCharacter(takeCharacter(text)) && !text.empty() &&
         isWordCharacter(takeCharacter(text));
}

} // namespace

std::int32_t countCharacters(std::string_view text) {
  return static_cast<std::int32_t>(std::ssize(text) -
                                   std::ranges::count_if(text, continuesCharacter));
}

std::int32_t countWords(std::string_view text) {
  if (text.empty())
    return 0;
  std::int32_t count = 0;
  if (isAscii(text)) {
    // With no state from one byte to the next, this vectorises.
    count = isSpace(text.front()) ? 0 : 1;
    for (std::size_t index = 1; index < text.size(); ++index)
      count += static_cast<int>(isAsciiSpace(text[index - 1])) & ~int{isAsciiSpace(text[index])};
    return count;
  }
  for (bool isInWord = false; !text.empty();) {
    const bool wasInWord = std::exchange(isInWord, !isSpace(takeCharacter(text)));
    count += isInWord && !wasInWord ? 1 : 0;
  }
  return count;
}

KeywordSearch::KeywordSearch(std::vector<std::string> wanted, bool isWhole)
    : keywords(std::move(wanted)), isWhole(isWhole) {
  for (std::string &keyword : keywords) {
    if (keyword.empty())
      fail("a keyword cannot be empty");
    keyword = lowercase(keyword, buffer);
  }
}

bool KeywordSearch::operator()(std::string_view text) {
  text = lowercase(text, buffer);
  for (const std::string &keyword : keywords)
    for (std::size_t at = text.find(keyword); at != std::string_view::npos;
         at = text.find(keyword, at + 1))
      if (!isWhole || (!splitsWord(text, at) && !splitsWord(text, at + keyword.size())))
        return true;
  return false;
}

PatternSearch::PatternSearch(std::string_view expression) {
  static const auto &module = loadModule<PatternModule>("patterns", "regular expressions");
  pattern.reset(module.compile(expression));
  if (!pattern)
    throw std::bad_alloc();
  if (!pattern->error().empty())
    fail("the pattern `{}` is not valid: {}", expression, pattern->error());
}

} // namespace winnow::runtime
