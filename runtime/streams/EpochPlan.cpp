#include "runtime/streams/EpochPlan.h"

#include "runtime/modules/Cluster.h"
#include "runtime/support/Failure.h"

#include <algorithm>
#include <numeric>

namespace winnow::runtime {
namespace {

struct Holding {
  Holding(std::span<const std::int32_t> counts, int rank)
      : share(cluster().shareOf(counts.size(), rank)) {
    for (const std::int32_t count : counts.subspan(share.first, share.count)) {
      parts += count > 0 ? 1 : 0;
      rows += count;
    }
  }

  Range share;
  std::int64_t parts = 0; ///< Those that have rows.
  std::int64_t rows = 0;
};

} // namespace

std::int32_t countSteps(std::span<const std::int32_t> rows, std::int32_t batch) {
  auto steps = static_cast<std::int64_t>(
      countRanges(std::accumulate(rows.begin(), rows.end(), std::size_t{0}), batch));
  for (int rank = 0; rank < cluster().size(); ++rank)
    steps = std::max(steps, Holding(rows, rank).parts);
  for (int rank = 0; rank < cluster().size(); ++rank)
    if (const std::int64_t held = Holding(rows, rank).rows; held < steps)
      fail("process {} has {} rows for the {} steps of an epoch; use fewer processes, smaller "
           "parts or a larger batch",
           rank, held, steps);
  return static_cast<std::int32_t>(steps);
}

std::vector<Round> planRounds(std::span<const std::int32_t> rows, std::int32_t steps,
                              std::span<const std::int32_t> order) {
  // Each part has one step for its first row, and the rest go by the other rows.
  const Holding own(rows, cluster().rank());
  std::vector<Round> rounds;
  std::int64_t otherRows = 0;
  std::int32_t taken = 0;
  for (const std::int32_t part : order) {
    if (part - own.share.first >= own.share.count || rows[part] == 0)
      continue;
    otherRows += rows[part] - 1;
    const auto end = static_cast<std::int32_t>(std::ssize(rounds) + 1 +
                                               otherRows * (steps - own.parts) /
                                                   std::max<std::int64_t>(own.rows - own.parts, 1));
    rounds.push_back({part, taken, end - taken, rows[part]});
    taken = end;
  }
  return rounds;
}

} // namespace winnow::runtime
