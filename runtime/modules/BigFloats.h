// The interface of the module that wraps MPFR, for points too near the edge of the unit ball for
// f64.
#ifndef WINNOW_RUNTIME_MODULES_BIGFLOATS_H
#define WINNOW_RUNTIME_MODULES_BIGFLOATS_H

#include <cstdint>
#include <span>

namespace winnow::runtime {

inline constexpr int wordBits = 32;

/// A coordinate is `words` numbers: 1 if it is negative, and then its digits after the point, in
/// base 2^32.
struct BigPoints {
  std::uint32_t *data;
  std::size_t count, dimensions, words;

  [[nodiscard]] std::span<std::uint32_t> coordinate(std::size_t position) const {
    return {data + position * words, words};
  }
};

/// An edge to lay down. Seen from its start, with the directions turned so that `back` points at
/// the node `behind`, it runs along `onward`.
struct Branch {
  std::int32_t behind; ///< -1 at the root, which lies at the origin.
  std::int32_t from, to;
  double length;
  const double *back, *onward;
};

/// Each function says whether memory sufficed. Threads may call them at once.
struct BigFloatModule {
  /// Each branch must start at the root or where an earlier one ends.
  bool (*layDown)(std::span<const Branch> branches, BigPoints points) noexcept;
  /// For each row, the distances to the points from `first` up to `end`, which go to those columns.
  /// They are NaN for a point outside the ball.
  bool (*measure)(BigPoints points, std::span<const std::int32_t> rows, std::size_t first,
                  std::size_t end, double *distances) noexcept;
  /// Writes a coordinate in decimal, with a zero byte after it, to 10 bytes for each word.
  bool (*spell)(std::span<const std::uint32_t> coordinate, char *text) noexcept;
};

inline constexpr std::size_t bytesToSpellWord = 10;

extern "C" [[gnu::visibility("default")]] const BigFloatModule winnow_big_floats;

} // namespace winnow::runtime

#endif
