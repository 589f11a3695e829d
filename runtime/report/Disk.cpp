#include "runtime/report/Pictures.h"

#include <algorithm>
#include <cmath>
#include <complex>
#include <map>
#include <numeric>
#include <vector>

namespace winnow::runtime {
namespace {

using Point = std::complex<double>;

constexpr double radius = 300;
constexpr double margin = 12;
constexpr std::size_t mostPoints = 2000;
constexpr std::size_t mostLinks = 4000;
constexpr std::size_t mostLabels = 24;
constexpr std::size_t longestLabel = 20;

/// It keeps the distance from the centre, which is depth in a hierarchy. As in SVG, y runs down.
Point flattened(const Matrix &points, std::size_t row) {
  double square = 0;
  for (std::size_t axis = 0; axis < points.columns; ++axis)
    square += points.at(row, axis) * points.at(row, axis);
  const Point plane(points.at(row, 0), points.columns > 1 ? -points.at(row, 1) : 0);
  return std::sqrt(square) * std::exp(Point(0, std::arg(plane)));
}

Html placeOf(Point point) { return html("{} {}", radius * point.real(), radius * point.imag()); }

/// An arc of the circle through both points that meets the rim at right angles.
Html geodesic(Point from, Point to) {
  const double turn = (std::conj(from) * to).imag();
  const Point centre =
      (to * (1 + std::norm(from)) - from * (1 + std::norm(to))) / Point(0, 2 * turn);
  const double bend = std::abs(centre - from);
  if (!(bend < 100))
    return html("M{}L{}", placeOf(from), placeOf(to));
  return html("M{}A{} {} 0 0 {} {}", placeOf(from), radius * bend, radius * bend,
              turn > 0 ? "0" : "1", placeOf(to));
}

/// The rows to draw, those with most links first. Ties are spread over all the rows.
std::vector<std::size_t> hubs(const std::vector<std::uint32_t> &degrees) {
  std::vector<std::size_t> rows(degrees.size());
  std::iota(rows.begin(), rows.end(), 0);
  const std::size_t count = std::min(rows.size(), mostPoints);
  const std::size_t stride = rows.size() / mostPoints + 1;
  std::ranges::partial_sort(
      rows, rows.begin() + static_cast<std::ptrdiff_t>(count), {},
      [&](std::size_t row) { return std::tuple(~degrees[row], row % stride, row); });
  rows.resize(count);
  return rows;
}

/// Names the points that come first, wherever that covers no earlier name.
class Labels {
public:
  void offer(Point point, std::string_view name) {
    const std::string text = abridged(name, longestLabel);
    const double half = characterWidth * static_cast<double>(text.size()) / 2;
    // It lies toward the middle, where there is room.
    const Point middle = radius * point + (point.real() > 0 ? -1 : 1) * (half + 6);
    const auto covers = [&](const Box &box) {
      const Point apart = box.middle - middle;
      return std::abs(apart.real()) < box.half + half + 14 && std::abs(apart.imag()) < 18;
    };
    if (boxes.size() == mostLabels || std::ranges::any_of(boxes, covers))
      return;
    boxes.push_back({middle, half});
    marks +=
        html("<text class='name {}' x='{}' y='{}'>{}</text>", point.real() > 0 ? "end" : "start",
             radius * point.real() + (point.real() > 0 ? -6 : 6), middle.imag(), text);
  }

  Html marks;

private:
  struct Box {
    Point middle;
    double half; ///< Of its width.
  };
  std::vector<Box> boxes;
};

} // namespace

Html poincareDisk(const Matrix &points, const Names &names, std::span<const std::int32_t> src,
                  std::span<const std::int32_t> dst) {
  std::vector<std::uint32_t> degrees(points.rows);
  for (const auto ends : {src, dst})
    for (const std::int32_t row : ends)
      ++degrees[row];

  const std::vector<std::size_t> chosen = hubs(degrees);
  const double size = chosen.size() > 300 ? 1.8 : 3;
  std::map<std::size_t, Point> drawn;
  Html dots;
  Labels labels;
  for (const std::size_t row : chosen) {
    const Point point = flattened(points, row);
    if (!(std::abs(point) < 1 + 1e-5))
      continue;
    drawn[row] = point;
    labels.offer(point, names(row));
    dots += html("<circle cx='{}' cy='{}' r='{}'><title>{}</title></circle>", radius * point.real(),
                 radius * point.imag(), size, abridged(names(row), longestName));
  }

  Html arcs;
  std::size_t links = 0;
  for (std::size_t link = 0; link < src.size() && links < mostLinks; ++link) {
    const auto from = drawn.find(src[link]);
    const auto to = drawn.find(dst[link]);
    if (from != drawn.end() && to != drawn.end()) {
      arcs += geodesic(from->second, to->second);
      ++links;
    }
  }

  Html remarks;
  if (chosen.size() < points.rows)
    remarks += html("{} of {} points{}. ", shownCount(chosen.size()), shownCount(points.rows),
                    src.empty() ? "" : ", those with most links");
  if (links < src.size())
    remarks += html("{} of {} links. ", shownCount(links), shownCount(src.size()));
  if (drawn.size() < chosen.size())
    remarks += html("Left out for lying outside the unit ball: {}. ",
                    shownCount(chosen.size() - drawn.size()));
  if (points.columns > 2)
    remarks += html("Each point keeps its distance from the centre, and takes its direction from "
                    "the first 2 of its {} coordinates.",
                    shownCount(points.columns));
  const double reach = radius + margin;
  return html("<svg class='disk' viewBox='{} {} {} {}'><circle class='rim' r='{}'/>"
              "<path class='links' d='{}'/><g class='points'>{}</g>{}</svg>{}",
              -reach, -reach, 2 * reach, 2 * reach, radius, arcs, dots, labels.marks,
              footnote(remarks));
}

} // namespace winnow::runtime
