#include "runtime/graphs/Directions.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <span>

namespace winnow::runtime {
namespace {

using std::numbers::pi;

/// Choosing takes the count times the candidates, so beyond this the circle serves.
constexpr std::size_t mostChosen = 4096;
constexpr std::size_t candidatesForEach = 8;

Directions onCircle(std::size_t count, std::size_t dimensions) {
  Directions circle{std::vector<double>(count * dimensions), 2 * pi / static_cast<double>(count)};
  for (std::size_t which = 0; which < count; ++which) {
    const double angle = static_cast<double>(which) * circle.leastAngle;
    circle.coordinates[which * dimensions] = std::cos(angle);
    circle.coordinates[which * dimensions + 1] = std::sin(angle);
  }
  return circle;
}

/// The corners of a regular simplex, in Helmert's basis.
Directions onSimplex(std::size_t count, std::size_t dimensions) {
  const auto corners = static_cast<double>(count);
  Directions simplex{std::vector<double>(count * dimensions), std::acos(-1 / (corners - 1))};
  for (std::size_t axis = 0; axis + 1 < count; ++axis) {
    const auto before = static_cast<double>(axis + 1);
    const double unit = std::sqrt(corners / (corners - 1) / (before * (before + 1)));
    for (std::size_t which = 0; which <= axis + 1; ++which)
      simplex.coordinates[which * dimensions + axis] = which <= axis ? unit : -before * unit;
  }
  return simplex;
}

Directions onAxes(std::size_t count, std::size_t dimensions) {
  Directions axes{std::vector<double>(count * dimensions), pi / 2};
  for (std::size_t which = 0; which < count; ++which)
    axes.coordinates[which * dimensions + which / 2] = which % 2 == 0 ? 1 : -1;
  return axes;
}

/// Roberts' sequence, which fills a cube evenly, drawn in to the sphere.
std::vector<double> candidates(std::size_t count, std::size_t dimensions) {
  double ratio = 2;
  for (int turn = 0; turn < 64; ++turn)
    ratio = std::pow(1 + ratio, 1 / static_cast<double>(dimensions + 1));
  std::vector<double> points(count * dimensions);
  for (std::size_t which = 0; which < count; ++which) {
    const std::span<double> point = std::span(points).subspan(which * dimensions, dimensions);
    auto turns = static_cast<double>(which + 1);
    for (double &coordinate : point)
      coordinate = std::remainder(turns /= ratio, 1);
    const double length =
        std::sqrt(std::inner_product(point.begin(), point.end(), point.begin(), 0.0));
    for (double &coordinate : point)
      coordinate /= length;
  }
  return points;
}

/// Each in turn is the candidate furthest from those before it.
Directions furthestFirst(std::size_t count, std::size_t dimensions) {
  std::vector<double> nearest(candidatesForEach * count + 1024, -1);
  const std::vector<double> pool = candidates(nearest.size(), dimensions);
  Directions chosen{{}, pi};
  for (std::size_t which = 0; which < count; ++which) {
    const auto furthest = std::ranges::min_element(nearest);
    chosen.leastAngle = std::acos(std::min(*furthest, 1.0));
    const double *next = &pool[(furthest - nearest.begin()) * dimensions];
    chosen.coordinates.insert(chosen.coordinates.end(), next, next + dimensions);
    for (std::size_t other = 0; other < nearest.size(); ++other)
      nearest[other] = std::max(nearest[other], std::inner_product(next, next + dimensions,
                                                                   &pool[other * dimensions], 0.0));
  }
  return chosen;
}

} // namespace

Directions spreadDirections(std::size_t count, std::size_t dimensions) {
  if (dimensions == 2 || count <= 3)
    return onCircle(count, dimensions);
  if (count <= dimensions + 1)
    return onSimplex(count, dimensions);
  if (count <= 2 * dimensions)
    return onAxes(count, dimensions);
  Directions circle = onCircle(count, dimensions);
  if (count > mostChosen)
    return circle;
  return std::max(circle, furthestFirst(count, dimensions),
                  [](const auto &a, const auto &b) { return a.leastAngle < b.leastAngle; });
}

} // namespace winnow::runtime
