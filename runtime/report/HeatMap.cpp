#include "runtime/report/Pictures.h"
#include "runtime/support/Format.h"

#include <algorithm>
#include <cmath>
#include <vector>

namespace winnow::runtime {
namespace {

constexpr std::size_t mostBands = 48;
constexpr std::size_t longestLabel = 16;
constexpr double lineHeight = 13;
constexpr double smallestCellWithNumber = 32;

/// The rows or the columns of the picture. Each stands for a run of those of the matrix.
struct Bands {
  Bands(std::size_t total, const Axis &axis)
      : total(total), run((total + mostBands - 1) / mostBands), count((total + run - 1) / run),
        axis(axis) {}

  [[nodiscard]] std::string name(std::size_t band, std::size_t characters) const {
    const std::size_t first = band * run;
    const std::size_t last = std::min(first + run, total) - 1;
    if (first == last)
      return abridged(axis.names(first), characters);
    return abridged(axis.names(first), characters / 2) + "–" +
           abridged(axis.names(last), characters / 2);
  }

  [[nodiscard]] double labelWidth() const {
    std::size_t longest = 0;
    for (std::size_t band = 0; band < count; ++band)
      longest = std::max(longest, std::min(name(band, longestLabel).size(), longestLabel + 1));
    return characterWidth * static_cast<double>(longest);
  }

  [[nodiscard]] double titleHeight() const { return axis.title.empty() ? 0 : 20; }

  std::size_t total, run, count;
  const Axis &axis;
};

/// Of each block, the value that is furthest from 0, since a mean would fade a diagonal.
std::vector<double> pooled(const Matrix &values, const Bands &rows, const Bands &columns) {
  std::vector<double> cells(rows.count * columns.count, NAN);
  for (std::size_t row = 0; row < values.rows; ++row)
    for (std::size_t column = 0; column < values.columns; ++column) {
      double &cell = cells[row / rows.run * columns.count + column / columns.run];
      if (const double value = values.at(row, column);
          std::isnan(cell) || std::abs(value) > std::abs(cell))
        cell = value;
    }
  return cells;
}

/// The root lifts small values, such as the flips of a noise matrix, into sight.
double depthOf(double value, double largest) {
  return std::isnan(value) ? 0 : std::sqrt(std::min(std::abs(value) / largest, 1.0));
}

const char *signOf(double value) { return value < 0 ? "negative" : "positive"; }

std::string cellText(double value) {
  return std::abs(value) < 10 ? shownNumber(std::round(value * 100) / 100 + 0.0)
                              : formatRounded(value, 3);
}

Html key(const std::vector<double> &cells, double largest) {
  std::vector<double> steps{0, largest / 16, largest / 4, largest};
  if (std::ranges::all_of(cells, [](double cell) { return cell == 0 || cell == 1; }))
    steps = {0, 1};
  if (std::ranges::any_of(cells, [](double cell) { return cell < 0; }))
    steps = {-largest, -largest / 4, 0, largest / 4, largest};
  Html keys;
  for (const double step : steps)
    keys += html("<span><i class='swatch'><i class='{}' style='opacity:{}'></i></i>{}</span>",
                 signOf(step), depthOf(step, largest), formatRounded(step, 2));
  return html("<p class='legend'>{}</p>", keys);
}

} // namespace

Html heatMap(const Matrix &values, const Axis &rowAxis, const Axis &columnAxis) {
  if (values.rows == 0 || values.columns == 0)
    return footnote("It is empty.");
  const Bands rows(values.rows, rowAxis);
  const Bands columns(values.columns, columnAxis);
  const std::vector<double> cells = pooled(values, rows, columns);
  double largest = 0;
  for (const double cell : cells)
    largest = std::isfinite(cell) ? std::max(largest, std::abs(cell)) : largest;
  largest = largest > 0 ? largest : 1;

  const double side =
      std::clamp(420 / static_cast<double>(std::max(rows.count, columns.count)), lineHeight, 56.0);
  const bool isUpright = columns.labelWidth() < side;
  const double left = rows.titleHeight() + rows.labelWidth() + 8;
  const double top = columns.titleHeight() + (isUpright ? lineHeight : columns.labelWidth()) + 8;
  const auto across = [&](std::size_t band) { return left + side * static_cast<double>(band); };
  const auto down = [&](std::size_t band) { return top + side * static_cast<double>(band); };
  const double width = across(columns.count);
  const double height = down(rows.count);

  Html marks =
      html("<rect class='ground' x='{}' y='{}' width='{}' height='{}'/>"
           "<text class='middle title' x='{}' y='8'>{}</text>"
           "<text class='middle title' transform='translate(8 {})rotate(-90)'>{}</text>",
           left, top, width - left, height - top, (left + width) / 2,
           abridged(columnAxis.title, 40), (top + height) / 2, abridged(rowAxis.title, 40));
  for (std::size_t column = 0; column < columns.count; ++column)
    marks +=
        html("<text class='{}' transform='translate({} {})rotate({})'>{}</text>",
             isUpright ? "middle" : "start", across(column) + side / 2, top - (isUpright ? 11 : 6),
             isUpright ? 0.0 : -90.0, columns.name(column, longestLabel));
  for (std::size_t row = 0; row < rows.count; ++row) {
    marks += html("<text class='end' x='{}' y='{}'>{}</text>", left - 6, down(row) + side / 2,
                  rows.name(row, longestLabel));
    for (std::size_t column = 0; column < columns.count; ++column) {
      const double value = cells[row * columns.count + column];
      if (value == 0)
        continue;
      const double depth = depthOf(value, largest);
      marks += html("<rect class='{}' x='{}' y='{}' width='{}' height='{}' opacity='{}'>"
                    "<title>{}, {}: {}</title></rect>",
                    signOf(value), across(column) + 0.5, down(row) + 0.5, side - 1, side - 1, depth,
                    rows.name(row, longestName / 2), columns.name(column, longestName / 2),
                    shownNumber(value));
      if (side >= smallestCellWithNumber && cellText(value) != "0")
        marks += html("<text class='middle {}' x='{}' y='{}'>{}</text>",
                      depth > 0.7 ? "on-deep" : "on-pale", across(column) + side / 2,
                      down(row) + side / 2, cellText(value));
    }
  }

  Html picture = html("<svg class='heat' width='{}' viewBox='0 0 {} {}'>{}</svg>{}", width, width,
                      height, marks, key(cells, largest));
  if (rows.run * columns.run > 1)
    picture += footnote(html("The matrix is {} × {}. A cell shows the value furthest from 0 in a "
                             "block of {} × {}.",
                             shownCount(rows.total), shownCount(columns.total),
                             shownCount(rows.run), shownCount(columns.run)));
  return picture;
}

} // namespace winnow::runtime
