// Finds the dependency tree with one root that has the most weight of votes on its arcs.
#ifndef WINNOW_RUNTIME_CENTRES_ARBORESCENCE_H
#define WINNOW_RUNTIME_CENTRES_ARBORESCENCE_H

#include "runtime/core/Memory.h"

#include <cstdint>
#include <span>

namespace winnow::runtime {

/// The votes on a sentence: a row for each word, and a column for each source. Words count from 1,
/// 0 is the root, and -1 abstains.
struct HeadVotes {
  const std::int32_t *heads;
  int words, sources;
  std::ptrdiff_t stride; ///< From one word to the next.

  [[nodiscard]] int head(int word, int source) const { return heads[(word - 1) * stride + source]; }
};

class TreeSearch {
public:
  [[nodiscard]] bool create(int mostWords);
  /// A word whose head from `source` is out of range, a second root or on a cycle; or else 0.
  [[nodiscard]] int findBadWord(HeadVotes votes, int source);
  /// For votes with no bad word. Of arcs with equal weight, it prefers the shorter.
  void findBest(HeadVotes votes, std::span<const float> weights, std::span<std::int32_t> centre);

private:
  static constexpr int wordsPerVector = 8;
  using WordVector [[gnu::vector_size(2 * wordsPerVector)]] = std::int16_t;

  struct Arc {
    double score;
    std::int32_t head, word;
  };
  /// A word, or a cycle that was contracted.
  struct Node {
    Arc entry;
    int cycle; ///< The node that it became part of, or 0.
    bool isEntered;
  };
  enum class State : std::uint8_t { Unseen, OnPath, Done, Merged };

  [[nodiscard]] std::span<Arc> arcsInto(int slot) const {
    return {&arcs[static_cast<std::size_t>(slot) * slots], static_cast<std::size_t>(slots)};
  }
  bool takeWinners(HeadVotes votes, std::span<const float> weights, std::span<std::int32_t> centre);
  void scoreArcs(HeadVotes votes, std::span<const float> weights);
  int enter(int slot);
  void contract(std::span<const int> cycle);
  void expand(std::span<std::int32_t> centre);

  int slots = 0; ///< The root and the words. A cycle takes the slot of its first member.
  int nodeCount = 0;
  FixedArray<Arc> arcs;
  FixedArray<Node> nodes;
  FixedArray<State> states;
  FixedArray<int> nodeIn, path;
  FixedArray<WordVector> tops; ///< Of each word, along the arcs so far.
  FixedArray<float> support;
};

} // namespace winnow::runtime

#endif
