// What labelling functions ask of one text.
#ifndef WINNOW_RUNTIME_TEXT_RULES_H
#define WINNOW_RUNTIME_TEXT_RULES_H

#include "runtime/modules/Patterns.h"

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace winnow::runtime {

std::int32_t countCharacters(std::string_view text);

/// Counts the runs of characters that are not spaces. Each thread needs its own.
class WordCount {
public:
  std::int32_t operator()(std::string_view text);

private:
  std::string padded;
};

/// Finds any of some keywords, whatever the letter case. Each thread needs its own.
class KeywordSearch {
public:
  /// With `isWhole`, a keyword must not be part of a longer word.
  KeywordSearch(std::vector<std::string> wanted, bool isWhole);
  bool operator()(std::string_view text);

private:
  [[nodiscard]] bool isAt(std::string_view text, std::size_t position,
                          std::string_view keyword) const;

  std::vector<std::string> keywords;
  bool isWhole;
  bool areAscii = true;
  std::string lowered, padded;
};

/// Finds a regular expression. Threads that shared one would contend for its cache of states.
class PatternSearch {
public:
  explicit PatternSearch(std::string_view expression);
  bool operator()(std::string_view text) const { return pattern->isIn(text); }

private:
  std::unique_ptr<Pattern> pattern;
};

} // namespace winnow::runtime

#endif
