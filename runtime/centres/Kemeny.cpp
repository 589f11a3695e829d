#include "runtime/centres/Kemeny.h"

#include <array>
#include <bit>
#include <limits>
#include <ranges>

namespace winnow::runtime {

bool KemenySearch::create(int objects) {
  count = objects;
  const std::size_t sets = std::size_t{1} << std::min(objects, mostForExact);
  columns = (count + lanes - 1) / lanes;
  return votes.create(static_cast<std::size_t>(count + 1) * columns) && scores.create(count) &&
         gains.create(sets) && lasts.create(sets) && listedIn.create(count + 1);
}

bool KemenySearch::accepts(Order order) {
  ++ordersSeen;
  unsigned faults = 0;
  for (unsigned previous = 1; const std::int32_t object : order) {
    const unsigned place = object + 1U;
    if (place > order.size())
      return false;
    const auto isOutOfTurn =
        static_cast<unsigned>(std::exchange(listedIn[place], ordersSeen) == ordersSeen) |
        static_cast<unsigned>(std::exchange(previous, place) == 0);
    faults |= isOutOfTurn & static_cast<unsigned>(place != 0);
  }
  return faults == 0;
}

void KemenySearch::add(Order order, float weight, bool isTop) {
  // Nothing here branches on the vote.
  for (int column = 0; column < columns; ++column) {
    const Objects objects = Objects{0, 1, 2, 3} + lanes * column;
    Objects isLater{};
    if (isTop) {
      isLater = ~isLater;
      for (const std::int32_t object : order)
        isLater &= objects != object;
    }
    for (const std::int32_t object : std::views::reverse(order)) {
      rowOf(object)[column] += isLater ? weight : 0.0F;
      isLater |= objects == object;
    }
  }
}

void KemenySearch::sortByWins(std::span<std::int32_t> order) {
  for (int object = 0; object < count; ++object) {
    int wins = 0;
    for (int other = 0; other < count; ++other)
      wins +=
          static_cast<int>(margin(object, other) > 0) - static_cast<int>(margin(object, other) < 0);
    scores[object] = static_cast<float>(wins * count - object);
  }
  // Counting has no branch to mispredict, and costs no more than the wins did.
  for (int object = 0; object < count; ++object)
    order[std::ranges::count_if(scores, [&](float score) { return score > scores[object]; })] =
        object;
}

void KemenySearch::solveExactly(std::span<std::int32_t> order) {
  std::array<std::int32_t, mostForExact> objects{};
  std::ranges::copy(order, objects.begin());
  const unsigned everything = (1U << order.size()) - 1;
  for (unsigned set = 1; set <= everything; ++set) {
    gains[set] = -std::numeric_limits<float>::infinity();
    for (unsigned choices = set; choices != 0; choices &= choices - 1) {
      const int last = std::countr_zero(choices);
      const unsigned rest = set ^ (1U << last);
      float gain = gains[rest];
      for (unsigned others = rest; others != 0; others &= others - 1)
        gain += margin(objects[std::countr_zero(others)], objects[last]);
      lasts[set] = gain >= gains[set] ? static_cast<std::uint8_t>(last) : lasts[set];
      gains[set] = std::max(gain, gains[set]);
    }
  }
  for (unsigned set = everything; set != 0; set ^= 1U << lasts[set])
    order[std::popcount(set) - 1] = objects[lasts[set]];
}

void KemenySearch::improveByInsertions(std::span<std::int32_t> order) {
  float largest = 0;
  for (const std::int32_t object : order) {
    scores[object] = 0;
    for (const std::int32_t other : order) {
      scores[object] += margin(object, other);
      largest = std::max(largest, margin(object, other));
    }
  }
  std::ranges::sort(order, {}, [&](int object) { return std::pair(-scores[object], object); });

  // A gain that rounding could explain might undo an earlier one, for ever.
  const float least = 1e-6F * largest * static_cast<float>(order.size());
  const auto size = static_cast<int>(order.size());
  for (bool hasMoved = true; std::exchange(hasMoved, false);) {
    for (int from = 0; from < size; ++from) {
      int best = from;
      float bestGain = least;
      for (const int step : {-1, 1}) {
        float gain = 0;
        for (int to = from + step; to >= 0 && to < size; to += step) {
          gain += static_cast<float>(step) * margin(order[to], order[from]);
          if (gain > bestGain) {
            best = to;
            bestGain = gain;
          }
        }
      }
      const auto place = order.begin() + from;
      if (best < from)
        std::rotate(order.begin() + best, place, place + 1);
      else
        std::rotate(place, place + 1, order.begin() + best + 1);
      hasMoved |= best != from;
    }
  }
}

void KemenySearch::finish(std::span<std::int32_t> centre) {
  sortByWins(centre);
  // If no majority prefers a later object to an earlier one, some best ranking keeps them apart, so
  // only the runs between such cuts need a search.
  for (int first = 0, last = 0, place = 0; place < count; ++place) {
    last = std::max(last, place);
    for (int later = last + 1; later < count; ++later)
      last = margin(centre[later], centre[place]) > 0 ? later : last;
    if (place < last)
      continue;
    const std::span run = centre.subspan(first, last + 1 - first);
    if (run.size() > mostForExact)
      improveByInsertions(run);
    else if (run.size() > 1)
      solveExactly(run);
    first = place + 1;
  }
  std::ranges::fill(votes, Weights{});
}

} // namespace winnow::runtime
