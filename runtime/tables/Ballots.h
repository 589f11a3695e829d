// Reads votes that are numbers, or rows of them, and the true values of their items.
#ifndef WINNOW_RUNTIME_TABLES_BALLOTS_H
#define WINNOW_RUNTIME_TABLES_BALLOTS_H

#include "runtime/core/Tensor.h"
#include "runtime/tables/VoteFiles.h"

namespace winnow::runtime {

/// Votes, sorted by item and then source, with no abstentions and no exact repeats.
struct BallotList {
  VoteNames names;
  std::vector<std::int32_t> items, sources;
  std::vector<double> values; ///< `width` for each vote.
  std::size_t width = 1;
};

BallotList readBallotList(const char *path, TextStore &store);

/// Fills `grid` with the numbers of each item and source, of type f32 or i32. An abstention is NaN,
/// or -1.
VoteNames readBallotGrid(const char *path, WinnowType type, TextStore &store,
                         WinnowContext &context, Tensor &grid);

/// Fills `values` with `width` numbers for each item, in f64. They are NaN where the file has none.
void readTrueValues(const char *path, std::span<const TextId> items, std::size_t width,
                    TextStore &store, WinnowContext &context, Tensor &values);

} // namespace winnow::runtime

#endif
