// Integers that sort as floats do.
#ifndef WINNOW_RUNTIME_CORE_SORTKEY_H
#define WINNOW_RUNTIME_CORE_SORTKEY_H

#include <bit>
#include <cstdint>
#include <limits>
#include <type_traits>

namespace winnow::runtime {

template <typename Real>
using SortKey = std::conditional_t<sizeof(Real) == 4, std::int32_t, std::int64_t>;

/// All NaNs share the key after infinity's, and both zeros share 0.
template <typename Real>
constexpr SortKey<Real> sortKey(Real value) {
  using Key = SortKey<Real>;
  constexpr auto infinityKey = std::bit_cast<Key>(std::numeric_limits<Real>::infinity());
  const auto bits = std::bit_cast<Key>(value);
  const Key magnitude = bits & std::numeric_limits<Key>::max();
  const Key key = bits < 0 ? -magnitude : magnitude;
  return magnitude > infinityKey ? infinityKey + 1 : key;
}

} // namespace winnow::runtime

#endif
