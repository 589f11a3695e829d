// Puts votes in the arrays that `read_votes` gives, in whichever form suits them.
#ifndef WINNOW_RUNTIME_TABLES_VOTES_H
#define WINNOW_RUNTIME_TABLES_VOTES_H

#include "runtime/tables/LabelMatrix.h"

namespace winnow::runtime {

/// Either `wide` has a column for each source and the lists are empty, or it has no columns.
struct VoteArrays {
  WinnowContext &context;
  Tensor &wide;
  Tensor &item;
  Tensor &source;
  Tensor &label;
};

/// From a row for each item and a column for each source.
void storeVotes(LabelMatrix &matrix, const VoteArrays &arrays);

struct Vote {
  std::int32_t item, source, label;

  auto operator<=>(const Vote &) const = default;
};

/// From votes in any order, perhaps repeated, and with no abstentions.
void storeVotes(std::span<const Vote> votes, std::size_t items, const VoteArrays &arrays);

} // namespace winnow::runtime

#endif
