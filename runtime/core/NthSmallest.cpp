// An order statistic built from counting passes, which vectorise and never mispredict.
//
// Values become integer keys of the same order, and the wanted key is found bit by bit. In a long
// array a sample first brackets it, so that only the few keys inside the bracket are searched.
#include "runtime/core/Context.h"
#include "runtime/core/Isa.h"
#include "runtime/core/Positions.h"
#include "runtime/core/SortKey.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <optional>
#include <span>
#include <type_traits>

namespace winnow::runtime {
namespace {

template <typename Real>
class Selector {
  using Key = SortKey<Real>;
  using Keys = std::span<const Key>;

public:
  static std::size_t workspaceBytes(std::size_t size) {
    return 3 * roundUpToLine(size * sizeof(Key)) + size;
  }

  Selector(std::span<const Real> values, std::byte *workspace) : values(values) {
    const std::size_t part = roundUpToLine(values.size() * sizeof(Key));
    keys = {reinterpret_cast<Key *>(workspace), values.size()};
    subset = reinterpret_cast<Key *>(workspace + part);
    positions = reinterpret_cast<std::int32_t *>(workspace + 2 * part);
    mask = reinterpret_cast<std::uint8_t *>(workspace + 3 * part);
  }

  std::int32_t positionOf(std::int32_t place) {
    std::ranges::transform(values, keys.begin(), [](Real value) { return sortKey(value); });
    const std::optional<Key> bracketed =
        keys.size() >= bracketFromSize ? selectInBracket(place) : std::nullopt;
    const Key key = bracketed ? *bracketed : select(keys, place);
    return findOccurrence(key, place - countBelow(keys, key));
  }

private:
  static constexpr std::size_t bracketFromSize = 2048;
  static constexpr std::size_t maxSampleSize = 2048;

  /// Counts in the width of a key, which keeps the loop in one vector type.
  template <typename Predicate>
  static std::int32_t countIf(Keys among, Predicate holds) {
    Key count = 0;
    for (const Key key : among)
      count += static_cast<Key>(holds(key));
    return static_cast<std::int32_t>(count);
  }

  static std::int32_t countBelow(Keys among, Key bound) {
    return countIf(among, [bound](Key key) { return key < bound; });
  }

  /// The key at `place` is the greatest one with at most `place` keys below it.
  static Key select(Keys among, std::int32_t place) {
    Key found = countBelow(among, 0) <= place ? 0 : std::numeric_limits<Key>::min();
    for (Key bit = std::numeric_limits<Key>::max() / 2 + 1; bit != 0; bit /= 2)
      found += bit * static_cast<Key>(countBelow(among, found + bit) <= place);
    return found;
  }

  /// Two keys between which the one at `place` very probably lies.
  std::pair<Key, Key> bracket(std::int32_t place) {
    const std::size_t size = std::min(keys.size() / 8, maxSampleSize);
    const std::size_t spacing = keys.size() / size;
    for (std::uint32_t index = 0; index < size; ++index) {
      // An offset by multiples of the golden ratio, so that periodic data is sampled fairly.
      const std::uint32_t fraction = index * 0x9E3779B9U;
      subset[index] = keys[index * spacing + (fraction * spacing >> 32)];
    }
    // The place within the sample has a standard deviation of at most half this root.
    const auto margin = static_cast<std::int32_t>(1.5 * std::sqrt(size));
    const auto centre = static_cast<std::int32_t>(place * size / keys.size());
    const Keys sample(subset, size);
    constexpr Key infinityKey = sortKey(std::numeric_limits<Real>::infinity());
    return {centre < margin ? -infinityKey : select(sample, centre - margin),
            std::cmp_less(centre + margin, size) ? select(sample, centre + margin)
                                                 : infinityKey + 1};
  }

  /// Nothing if the bracket misses. Ties with its ends, however many, are only counted.
  std::optional<Key> selectInBracket(std::int32_t place) {
    const auto [low, high] = bracket(place);
    const std::int32_t upToLow = countBelow(keys, low + 1);
    if (place < upToLow)
      return place >= countBelow(keys, low) ? std::optional(low) : std::nullopt;

    std::ranges::transform(keys, mask, [low, high](Key key) { return low < key && key < high; });
    const std::int32_t inside = listPositions({mask, keys.size()}, positions);
    if (place >= upToLow + inside)
      return place < countBelow(keys, high + 1) ? std::optional(high) : std::nullopt;

    for (std::int32_t index = 0; index < inside; ++index)
      subset[index] = keys[positions[index]];
    return select(Keys(subset, inside), place - upToLow);
  }

  /// The position of the copy of `wanted` that has `earlier` others before it.
  [[nodiscard]] std::int32_t findOccurrence(Key wanted, std::int32_t earlier) const {
    constexpr std::size_t blockSize = 128;
    const auto isWanted = [wanted](Key key) { return key == wanted; };
    std::size_t position = 0;
    for (; keys.size() - position > blockSize; position += blockSize) {
      const std::int32_t count = countIf(keys.subspan(position, blockSize), isWanted);
      if (count > earlier)
        break;
      earlier -= count;
    }
    for (;; ++position) {
      earlier -= static_cast<int>(isWanted(keys[position]));
      if (earlier < 0)
        return static_cast<std::int32_t>(position);
    }
  }

  std::span<const Real> values;
  std::span<Key> keys;
  Key *subset;
  std::int32_t *positions;
  std::uint8_t *mask;
};

// The same code, compiled for wider vectors.
template <typename Real>
[[gnu::flatten, gnu::target("avx2")]] std::int32_t positionWithAvx2(Selector<Real> selector,
                                                                    std::int32_t place) {
  return selector.positionOf(place);
}

template <typename Real>
[[gnu::flatten, gnu::target("avx512f,avx512bw,avx512dq,avx512vl")]] std::int32_t
positionWithAvx512(Selector<Real> selector, std::int32_t place) {
  return selector.positionOf(place);
}

template <typename Real>
WinnowStatus nthSmallest(WinnowContext &context, const Tensor &values, std::int32_t place,
                         std::int32_t &position) {
  if (!context.workspace.reserve(Selector<Real>::workspaceBytes(values.size())))
    return context.failToAllocate();
  Selector<Real> selector({values.data<Real>(), values.size()}, context.workspace.data());
  switch (hostIsa()) {
  case Isa::Baseline:
    position = selector.positionOf(place);
    break;
  case Isa::Avx2:
    position = positionWithAvx2(selector, place);
    break;
  case Isa::Avx512:
  case Isa::Avx512Popcount:
    position = positionWithAvx512(selector, place);
    break;
  }
  return WINNOW_OK;
}

} // namespace

WinnowStatus winnow_nth_smallest_on_host(WinnowContext *context, const Tensor *values,
                                         std::int32_t place, std::int32_t *position) {
  *position = 0;
  if (values->size() == 0)
    return WINNOW_OK;
  place = std::clamp(place, 0, values->extent(0) - 1);
  return values->type() == WINNOW_F32 ? nthSmallest<float>(*context, *values, place, *position)
                                      : nthSmallest<double>(*context, *values, place, *position);
}

} // namespace winnow::runtime
