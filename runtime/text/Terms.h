// Splits texts into terms, and counts those. A word is two or more letters or digits, in lower
// case, and a term is a word, or several in a row with a space between them.
#ifndef WINNOW_RUNTIME_TEXT_TERMS_H
#define WINNOW_RUNTIME_TEXT_TERMS_H

#include "runtime/support/TextStore.h"

namespace winnow::runtime {

struct FrequentTerms {
  std::vector<std::string> terms;       ///< In alphabetical order.
  std::vector<std::int32_t> textCounts; ///< How many texts have each.
};

/// The terms of up to `longest` words that at least `fewest` texts have. If there are more than
/// `most`, those in the most texts are kept, and then the first in the alphabet.
FrequentTerms findFrequentTerms(const TextStore &store, std::span<const TextId> texts, int longest,
                                int fewest, int most);

/// Fills `counts`, which has a row for each text and a column for each term.
void countTerms(const TextStore &store, std::span<const TextId> texts,
                std::span<const std::string> terms, std::span<float> counts);

} // namespace winnow::runtime

#endif
