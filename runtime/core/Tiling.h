// How a launch's grid is cut into tiles.
#ifndef WINNOW_RUNTIME_CORE_TILING_H
#define WINNOW_RUNTIME_CORE_TILING_H

#include "runtime/core/Abi.h"

#include <algorithm>
#include <array>
#include <cstdint>

namespace winnow::runtime {

struct Interval {
  std::int32_t begin = 0;
  std::int32_t extent = 1;
};

using Tile = std::array<Interval, 2>;

/// Numbers the tiles of a grid row by row, so that threads share few rows: a processor fetches
/// ahead along a row, and would take lines that another is writing. An axis that is not tiled has
/// one tile.
class Tiling {
public:
  Tiling(const Kernel &kernel, const Grid *grid) : grid(grid), axes(kernel.tiledAxes) {
    for (int axis = 0; axis < axes; ++axis)
      counts[axis] = grid->extent[axis] > 0 ? (grid->extent[axis] - 1) / length(axis) + 1 : 0;
    if (size() == 0 && kernel.partialCount > 0)
      counts = {1, 1};
  }

  [[nodiscard]] std::int32_t size() const { return counts[0] * counts[1]; }
  [[nodiscard]] std::int32_t count(int axis) const { return counts[axis]; }
  [[nodiscard]] std::int32_t extent(int axis) const { return axis < axes ? grid->extent[axis] : 1; }
  /// Of a whole tile, along an axis that is tiled.
  [[nodiscard]] std::int32_t length(int axis) const { return std::max(grid->tile[axis], 1); }

  Tile operator[](std::int32_t index) const {
    const std::array position{index / counts[1], index % counts[1]};
    Tile tile;
    for (int axis = 0; axis < axes; ++axis) {
      const std::int32_t begin = position[axis] * length(axis);
      tile[axis] = {begin, std::clamp(grid->extent[axis] - begin, 0, length(axis))};
    }
    return tile;
  }

private:
  const Grid *grid;
  int axes;
  std::array<std::int32_t, 2> counts{1, 1};
};

} // namespace winnow::runtime

#endif
