// Reads dependency parses in the CoNLL-U format.
#ifndef WINNOW_RUNTIME_TABLES_CONLLU_H
#define WINNOW_RUNTIME_TABLES_CONLLU_H

#include "runtime/support/TextStore.h"

namespace winnow::runtime {

struct Parses {
  std::vector<std::int32_t> heads;   ///< For each word, one from each source; -1 for `_`.
  std::vector<std::int32_t> offsets; ///< The first word of each sentence, and then the end.
  std::vector<TextId> words, sources;
};

/// From one file, or from each `.conllu` file of a folder as a source. All must have the same
/// words, and those must be `known` unless that is empty. An empty path gives no source.
Parses readParses(const std::string &path, std::span<const TextId> known, TextStore &store);

} // namespace winnow::runtime

#endif
