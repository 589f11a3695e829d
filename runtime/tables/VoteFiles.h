// Finds the items, sources and labels in a file of votes.
#ifndef WINNOW_RUNTIME_TABLES_VOTEFILES_H
#define WINNOW_RUNTIME_TABLES_VOTEFILES_H

#include "runtime/tables/Votes.h"

namespace winnow::runtime {

struct VoteNames {
  std::vector<TextId> items, sources;
};

/// What a file of votes holds, before the classes are known.
struct VoteOutline {
  enum class Form : std::uint8_t { Array, Wide, Long };

  Form form = Form::Array;
  VoteNames names;
  std::vector<std::string> labels;
};

/// Whether a table has a row for each vote.
bool isLong(const Table &table);

/// The ids in a column of a wide table, which must differ.
std::vector<TextId> distinctItems(const Table &table, std::size_t column, TextStore &store);

/// Unless `sources` is empty, they are the only ones allowed, and keep their order.
VoteNames readVotes(const char *path, std::span<const TextId> sources, ClassCoding &coding,
                    TextStore &store, const VoteArrays &arrays);

VoteOutline outlineVotes(const char *path, ClassCoding &coding, TextStore &store);

} // namespace winnow::runtime

#endif
