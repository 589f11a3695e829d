// Unit vectors that lie far apart.
#ifndef WINNOW_RUNTIME_GRAPHS_DIRECTIONS_H
#define WINNOW_RUNTIME_GRAPHS_DIRECTIONS_H

#include <cstddef>
#include <vector>

namespace winnow::runtime {

struct Directions {
  std::vector<double> coordinates; ///< Vector after vector.
  double leastAngle;               ///< Between any two.
};

/// `count` directions in 2 or more `dimensions`. They are the best that there are in a plane, and
/// for a count up to twice the dimensions.
Directions spreadDirections(std::size_t count, std::size_t dimensions);

} // namespace winnow::runtime

#endif
