#include "runtime/text/Rules.h"

#include "runtime/modules/Load.h"
#include "runtime/support/Characters.h"
#include "runtime/support/Failure.h"

#include <emmintrin.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <utility>

namespace winnow::runtime {
namespace {

// Texts are short, so a loop over the bytes that do not fill a vector would take most of the time.
constexpr std::size_t lanes = sizeof(__m128i);

/// A copy of `text` in `buffer`, followed by a vector of spaces.
const char *pad(std::string_view text, std::string &buffer) {
  if (buffer.size() < text.size() + lanes)
    buffer.resize(2 * (text.size() + lanes));
  std::memset(std::ranges::copy(text, buffer.data()).out, ' ', lanes);
  return buffer.data();
}

__m128i load(const char *bytes) {
  return _mm_loadu_si128(reinterpret_cast<const __m128i *>(bytes));
}

/// A bit for each of `bytes` that is an ASCII space.
unsigned findSpaces(__m128i bytes) {
  const __m128i controls = _mm_cmpgt_epi8(bytes, _mm_set1_epi8('\t' - 1)) &
                           _mm_cmplt_epi8(bytes, _mm_set1_epi8('\r' + 1));
  return _mm_movemask_epi8(controls | _mm_cmpeq_epi8(bytes, _mm_set1_epi8(' ')));
}

/// A bit for each of `bytes` that equals `wanted`, but for the bit that sets a letter's case.
unsigned findAlike(__m128i bytes, char wanted) {
  const __m128i lower = _mm_set1_epi8(0x20);
  return _mm_movemask_epi8(_mm_cmpeq_epi8(bytes | lower, _mm_set1_epi8(wanted) | lower));
}

std::int32_t countWordsOfAnyScript(std::string_view text) {
  std::int32_t count = 0;
  for (bool isInWord = false; !text.empty();) {
    const bool wasInWord = std::exchange(isInWord, !isSpace(takeCharacter(text)));
    count += isInWord && !wasInWord ? 1 : 0;
  }
  return count;
}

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

std::int32_t WordCount::operator()(std::string_view text) {
  const char *bytes = pad(text, padded);
  std::int32_t count = 0;
  unsigned followsSpace = 1;
  for (std::size_t first = 0; first < text.size(); first += lanes) {
    if (_mm_movemask_epi8(load(bytes + first)) != 0)
      return countWordsOfAnyScript(text);
    const auto spaces = static_cast<std::uint16_t>(findSpaces(load(bytes + first)));
    count += std::popcount(static_cast<std::uint16_t>(~spaces & (spaces << 1 | followsSpace)));
    followsSpace = spaces >> (lanes - 1);
  }
  return count;
}

KeywordSearch::KeywordSearch(std::vector<std::string> wanted, bool isWhole)
    : keywords(std::move(wanted)), isWhole(isWhole) {
  for (std::string &keyword : keywords) {
    if (keyword.empty())
      fail("a keyword cannot be empty");
    keyword = lowercase(keyword, lowered);
    areAscii &= isAscii(keyword);
  }
}

bool KeywordSearch::isAt(std::string_view text, std::size_t position,
                         std::string_view keyword) const {
  return position < text.size() &&
         std::ranges::equal(text.substr(position, keyword.size()), keyword, {}, lowerAscii) &&
         (!isWhole ||
          (!splitsWord(text, position) && !splitsWord(text, position + keyword.size())));
}

bool KeywordSearch::operator()(std::string_view text) {
  if (!areAscii)
    text = lowercase(text, lowered);
  const char *bytes = pad(text, padded);
  for (const std::string &keyword : keywords) {
    // A keyword's first and last bytes rule out nearly every position.
    const std::size_t last = keyword.size() - 1;
    for (std::size_t first = 0; first + last < text.size(); first += lanes)
      for (unsigned likely = findAlike(load(bytes + first), keyword.front()) &
                             findAlike(load(bytes + first + last), keyword.back());
           likely != 0; likely &= likely - 1)
        if (isAt(text, first + std::countr_zero(likely), keyword))
          return true;
  }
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
