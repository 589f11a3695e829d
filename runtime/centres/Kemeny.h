// Finds the ranking that disagrees least with weighted votes on pairs.
#ifndef WINNOW_RUNTIME_CENTRES_KEMENY_H
#define WINNOW_RUNTIME_CENTRES_KEMENY_H

#include "runtime/core/Memory.h"

#include <cstdint>
#include <span>

namespace winnow::runtime {

/// A vote lists objects from the first, and is padded with -1.
using Order = std::span<const std::int32_t>;

class KemenySearch {
public:
  /// The most objects in one cycle of majorities for which the search is exact.
  static constexpr int mostForExact = 12;

  [[nodiscard]] bool create(int objects);
  /// Whether `order` lists only objects, each at most once, and then only -1.
  [[nodiscard]] bool accepts(Order order);

  /// Counts an order that it accepts. With `isTop`, the objects that it leaves out come after the
  /// rest.
  void add(Order order, float weight, bool isTop);
  /// Gives the centre of the votes so far, and forgets them.
  void finish(std::span<std::int32_t> centre);

private:
  static constexpr int lanes = 4;
  using Objects [[gnu::vector_size(4 * lanes)]] = std::int32_t;
  using Weights [[gnu::vector_size(4 * lanes)]] = float;

  /// The row of -1 takes what the padding adds.
  [[nodiscard]] Weights *rowOf(int object) const {
    return &votes[static_cast<std::size_t>(object + 1) * columns];
  }
  [[nodiscard]] float before(int first, int second) const {
    return reinterpret_cast<const float *>(rowOf(first))[second];
  }
  [[nodiscard]] float margin(int first, int second) const {
    return before(first, second) - before(second, first);
  }
  void sortByWins(std::span<std::int32_t> order);
  void solveExactly(std::span<std::int32_t> order);
  void improveByInsertions(std::span<std::int32_t> order);

  int count = 0;
  int columns = 0;                ///< The vectors in a row of `votes`.
  FixedArray<Weights> votes;      ///< The weight that puts one object before another.
  FixedArray<float> scores;       ///< For each object.
  FixedArray<float> gains;        ///< For each set of objects, the best sum of margins within it.
  FixedArray<std::uint8_t> lasts; ///< The last object of the order that has that sum.
  FixedArray<std::uint64_t> listedIn;
  std::uint64_t ordersSeen = 0;
};

} // namespace winnow::runtime

#endif
