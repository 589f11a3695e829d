#include "runtime/centres/Arborescence.h"

#include <bit>
#include <numeric>

namespace winnow::runtime {

bool TreeSearch::create(int mostWords) {
  const std::size_t most = mostWords + 1;
  return arcs.create(most * most) && nodes.create(2 * most) && states.create(most) &&
         nodeIn.create(most) && path.create(most) && tops.create(most / wordsPerVector + 1) &&
         support.create(most + 1);
}

int TreeSearch::findBadWord(HeadVotes votes, int source) {
  const std::span used(tops.begin(), votes.words / wordsPerVector + 1);
  for (WordVector next{0, 1, 2, 3, 4, 5, 6, 7}; WordVector &some : used)
    some = std::exchange(next, next + std::int16_t{wordsPerVector});
  int roots = 0;
  for (int word = 1; word <= votes.words; ++word) {
    const int head = votes.head(word, source);
    roots += static_cast<int>(head == 0);
    if (head < -1 || head > votes.words || roots > 1)
      return word;
    // Where a walk up the arcs would end is too random to branch on, so every word keeps its top.
    const auto above = static_cast<std::int16_t>(std::max(head, 0));
    const std::int16_t top = tops[above / wordsPerVector][above % wordsPerVector];
    if (top == word)
      return word;
    for (WordVector &some : used)
      some = some == static_cast<std::int16_t>(word) ? top : some;
  }
  return 0;
}

/// Gives each word its best head alone, and says whether those make a tree, as they mostly do.
bool TreeSearch::takeWinners(HeadVotes votes, std::span<const float> weights,
                             std::span<std::int32_t> centre) {
  float *const supportOf = &support[1]; // Abstentions go before it.
  for (int word = 1; word <= votes.words; ++word) {
    for (int source = 0; source < votes.sources; ++source)
      supportOf[votes.head(word, source)] += weights[source];
    supportOf[-1] = 0;
    // Floats that are not negative sort as their bits do.
    std::uint64_t best = 0;
    for (int source = 0; source < votes.sources; ++source) {
      const int head = votes.head(word, source);
      const std::uint64_t bits = std::bit_cast<std::uint32_t>(std::exchange(supportOf[head], 0));
      const std::uint64_t nearness = 0xFFFF - std::abs(head - word);
      best = std::max(best, bits << 32 | nearness << 16 | static_cast<std::uint16_t>(head));
    }
    if (best >> 32 == 0)
      return false;
    centre[word - 1] = static_cast<std::uint16_t>(best);
  }
  return findBadWord({centre.data(), votes.words, 1, 1}, 0) == 0;
}

void TreeSearch::scoreArcs(HeadVotes votes, std::span<const float> weights) {
  const double total = 1e-30 + std::accumulate(weights.begin(), weights.end(), 0.0);
  const double nudge = 1e-9 * total / slots;
  for (int word = 1; word < slots; ++word) {
    const std::span<Arc> into = arcsInto(word);
    for (int head = 0; head < slots; ++head)
      into[head] = {-nudge * std::abs(head - word), head, word};
    // A second arc from the root then costs more than any tree can gain.
    into[0].score -= total * slots;
    for (int source = 0; source < votes.sources; ++source)
      if (const int head = votes.head(word, source); head >= 0)
        into[head].score += weights[source];
  }
}

/// Gives the node in `slot` its best arc, and returns the slot that the arc comes from.
int TreeSearch::enter(int slot) {
  const std::span<Arc> into = arcsInto(slot);
  int best = 0;
  for (int from = 1; from < slots; ++from)
    if (from != slot && states[from] != State::Merged && into[from].score > into[best].score)
      best = from;
  const Arc entry = into[best];
  nodes[nodeIn[slot]] = {entry, 0, false};
  for (Arc &arc : into)
    arc.score -= entry.score;
  return best;
}

void TreeSearch::contract(std::span<const int> cycle) {
  const int slot = cycle.front();
  const auto keepBetter = [](Arc &kept, const Arc &other) {
    kept = other.score > kept.score ? other : kept;
  };
  for (const int member : cycle) {
    nodes[nodeIn[member]].cycle = nodeCount;
    states[member] = State::Merged;
    for (int other = 0; other < slots; ++other) {
      keepBetter(arcsInto(slot)[other], arcsInto(member)[other]);
      keepBetter(arcsInto(other)[slot], arcsInto(other)[member]);
    }
  }
  nodeIn[slot] = nodeCount++;
  states[slot] = State::Unseen;
}

/// An arc into a cycle replaces the entries of every node that holds its word.
void TreeSearch::expand(std::span<std::int32_t> centre) {
  for (int node = nodeCount - 1; node > 0; --node) {
    if (nodes[node].isEntered)
      continue;
    const Arc &entry = nodes[node].entry;
    centre[entry.word - 1] = entry.head;
    for (int inner = entry.word; inner != node; inner = nodes[inner].cycle)
      nodes[inner].isEntered = true;
  }
}

// Chu, Liu and Edmonds's algorithm, in Tarjan's form for dense graphs.
void TreeSearch::findBest(HeadVotes votes, std::span<const float> weights,
                          std::span<std::int32_t> centre) {
  if (takeWinners(votes, weights, centre))
    return;
  nodeCount = slots = votes.words + 1;
  scoreArcs(votes, weights);
  std::iota(nodeIn.begin(), nodeIn.begin() + slots, 0);
  std::fill_n(states.begin(), slots, State::Unseen);
  states[0] = State::Done;

  for (int start = 1; start < slots; ++start) {
    int *end = path.begin();
    for (int slot = start; states[slot] == State::Unseen;) {
      *end++ = slot;
      states[slot] = State::OnPath;
      slot = enter(slot);
      if (states[slot] == State::OnPath) {
        int *const first = std::find(path.begin(), end, slot);
        contract({first, std::exchange(end, first)});
      }
    }
    std::for_each(path.begin(), end, [&](int slot) { states[slot] = State::Done; });
  }
  expand(centre);
}

} // namespace winnow::runtime
