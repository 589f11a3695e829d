// Finds the files of a large data set, and cuts them into parts that fit in memory.
#ifndef WINNOW_RUNTIME_STREAMS_SHARDS_H
#define WINNOW_RUNTIME_STREAMS_SHARDS_H

#include <span>
#include <string>
#include <vector>

namespace winnow::runtime {

struct Cutting {
  std::size_t rows = 0;    ///< In a part. With 0, that follows from the number of columns.
  bool keepsItems = false; ///< Whether a table with a row for each vote stays whole.
};

/// The names of the parts of a file, of a folder's files, or of those that match a pattern.
std::vector<std::string> listParts(const std::string &pattern, Cutting cutting);

/// Likewise, with each file cut at the same rows as its counterpart among the parts `like`.
std::vector<std::string> listPartsLike(const std::string &pattern,
                                       std::span<const std::string> like);

} // namespace winnow::runtime

#endif
