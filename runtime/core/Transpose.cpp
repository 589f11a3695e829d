#include "runtime/core/TileAbi.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstring>

namespace winnow::runtime {
namespace {

constexpr std::ptrdiff_t side = 4;

template <typename T>
struct Transposition {
  const T *from;
  std::ptrdiff_t fromStride;
  T *to;
  std::ptrdiff_t toStride;

  void moveSquare(std::ptrdiff_t row, std::ptrdiff_t column) const {
    using Vector [[gnu::vector_size(side * sizeof(T))]] = T;
    Vector lines[side];
    for (std::ptrdiff_t line = 0; line < side; ++line)
      std::memcpy(&lines[line], from + (row + line) * fromStride + column, sizeof(Vector));
    const Vector low[]{__builtin_shufflevector(lines[0], lines[1], 0, 4, 1, 5),
                       __builtin_shufflevector(lines[2], lines[3], 0, 4, 1, 5)};
    const Vector high[]{__builtin_shufflevector(lines[0], lines[1], 2, 6, 3, 7),
                        __builtin_shufflevector(lines[2], lines[3], 2, 6, 3, 7)};
    lines[0] = __builtin_shufflevector(low[0], low[1], 0, 1, 4, 5);
    lines[1] = __builtin_shufflevector(low[0], low[1], 2, 3, 6, 7);
    lines[2] = __builtin_shufflevector(high[0], high[1], 0, 1, 4, 5);
    lines[3] = __builtin_shufflevector(high[0], high[1], 2, 3, 6, 7);
    for (std::ptrdiff_t line = 0; line < side; ++line)
      std::memcpy(to + (column + line) * toStride + row, &lines[line], sizeof(Vector));
  }

  /// Visits squares along the longer axis first. The last along an axis overlaps the one before.
  template <typename Visit>
  static void forEachStep(std::ptrdiff_t shorter, std::ptrdiff_t longer, std::ptrdiff_t step,
                          Visit visit) {
    for (std::ptrdiff_t next = 0; next < shorter; next += step) {
      const std::ptrdiff_t across = std::min(next, shorter - step);
      for (std::ptrdiff_t along = 0; along < longer - step; along += step)
        visit(across, along);
      visit(across, longer - step);
    }
  }

  void run(std::ptrdiff_t rows, std::ptrdiff_t columns) const {
    const auto inOrder = [&](std::ptrdiff_t step, auto move) {
      if (rows < columns)
        forEachStep(rows, columns, step, move);
      else
        forEachStep(columns, rows, step, [&](auto column, auto row) { move(row, column); });
    };
    if (std::min(rows, columns) >= side)
      inOrder(side, [*this](auto row, auto column) { moveSquare(row, column); });
    else
      inOrder(1, [*this](auto row, auto column) {
        to[column * toStride + row] = from[row * fromStride + column];
      });
  }
};

} // namespace

[[gnu::flatten]] int winnow_transpose(const void *from, std::int32_t fromStride, void *to,
                                      std::int32_t toStride, std::int32_t rows,
                                      std::int32_t columns, std::int32_t bytes) {
  const auto as = [&]<typename T>(T) {
    if (bytes == sizeof(T))
      Transposition<T>{static_cast<const T *>(from), fromStride, static_cast<T *>(to), toStride}
          .run(rows, columns);
  };
  as(std::uint8_t{});
  as(std::uint16_t{});
  as(std::uint32_t{});
  as(std::uint64_t{});
  return 0;
}

} // namespace winnow::runtime
