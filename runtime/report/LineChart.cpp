#include "runtime/report/Pictures.h"
#include "runtime/support/Format.h"

#include <algorithm>
#include <cmath>
#include <ranges>
#include <vector>

namespace winnow::runtime {
namespace {

constexpr double width = 340;
constexpr double height = 200;
constexpr double top = 8;
constexpr double right = width - 14;
constexpr double bottom = height - 36;
constexpr std::size_t mostLines = 6;
constexpr std::size_t mostRuns = 300;
constexpr std::size_t mostDots = 12;

/// Further out, the ends of an axis could overflow.
bool isDrawable(double value) { return std::abs(value) < 1e300; }

/// An axis with ticks at round numbers.
struct Scale {
  explicit Scale(const Matrix &values) {
    bool areWhole = true;
    for (std::size_t row = 0; row < values.rows; ++row)
      for (std::size_t column = 0; column < values.columns; ++column)
        if (const double value = values.at(row, column); isDrawable(value)) {
          low = std::fmin(low, value);
          high = std::fmax(high, value);
          areWhole &= value == std::round(value);
        }
    if (std::isnan(low))
      low = high = 0;
    if (high - low <= std::max(std::abs(high) * 1e-5, 1e-300)) {
      const double margin = std::max(std::abs(high) / 10, areWhole ? 1 : 1e-300);
      low -= margin;
      high += margin;
    }
    const double least = std::max((high - low) / 5, areWhole ? 1.0 : 0.0);
    const double power = std::pow(10, std::floor(std::log10(least)));
    for (const double multiple : {10, 5, 2, 1})
      if (multiple * power >= least)
        step = multiple * power;
  }

  void extendToTicks() {
    low = std::floor(low / step + slack) * step;
    high = std::ceil(high / step - slack) * step;
  }

  [[nodiscard]] std::vector<double> ticks() const {
    std::vector<double> ticks;
    for (auto count = std::lround(std::ceil(low / step - slack));
         static_cast<double>(count) <= high / step + slack; ++count)
      ticks.push_back(static_cast<double>(count) * step);
    return ticks;
  }

  [[nodiscard]] double place(double value, double from, double to) const {
    return std::lerp(from, to, (value - low) / (high - low));
  }

  static std::string label(double tick) { return formatRounded(tick, 7); }

  static constexpr double slack = 1e-6;
  double low = NAN, high = NAN, step = 1;
};

/// The rows to draw. Of each run of rows, the lowest and the highest keep a spike in sight.
std::vector<std::size_t> outline(const Matrix &y, std::size_t line) {
  std::vector<std::size_t> rows;
  const std::size_t run = (y.rows + mostRuns - 1) / mostRuns;
  for (std::size_t first = 0; first < y.rows; first += run) {
    const auto [lowest, highest] =
        std::ranges::minmax(std::views::iota(first, std::min(first + run, y.rows)), {},
                            [&](std::size_t row) { return y.at(row, line); });
    rows.push_back(std::min(lowest, highest));
    if (lowest != highest)
      rows.push_back(std::max(lowest, highest));
  }
  return rows;
}

Html legend(std::size_t shown, std::size_t count, const Names &names) {
  Html keys;
  for (std::size_t line = 0; line < shown; ++line)
    keys += html("<span><i class='line{}'></i>{}</span>", numeral(line), abridged(names(line), 24));
  Html legend = count > 1 ? html("<p class='legend'>{}</p>", keys) : Html();
  if (shown < count)
    legend += footnote(html("The first {} of {} lines.", shownCount(shown), shownCount(count)));
  return legend;
}

} // namespace

Html lineChart(const Matrix &x, const Matrix &y, std::string_view xTitle, const Names &lines) {
  const Matrix shown{y.rows, std::min(y.columns, mostLines), y.at};
  const Scale across(x);
  Scale upward(shown);
  upward.extendToTicks();
  double left = 0;
  for (const double tick : upward.ticks())
    left = std::max(left, 10 + characterWidth * static_cast<double>(Scale::label(tick).size()));

  Html marks;
  for (const double tick : upward.ticks()) {
    const double level = upward.place(tick, bottom, top);
    marks += html("<path class='rule' d='M{} {}H{}'/><text class='end' x='{}' y='{}'>{}</text>",
                  left, level, right, left - 6, level, Scale::label(tick));
  }
  for (const double tick : across.ticks())
    marks += html("<text class='middle' x='{}' y='{}'>{}</text>", across.place(tick, left, right),
                  bottom + 13, Scale::label(tick));
  marks += html("<text class='middle' x='{}' y='{}'>{}</text>", (left + right) / 2, height - 7,
                abridged(xTitle, 40));

  for (std::size_t line = 0; line < shown.columns; ++line) {
    Html path;
    Html dots;
    bool isJoined = false;
    for (const std::size_t row : outline(y, line)) {
      const bool isDrawn = isDrawable(x.at(row, 0)) && isDrawable(y.at(row, line));
      const Html point = html("{} {}", across.place(x.at(row, 0), left, right),
                              upward.place(y.at(row, line), bottom, top));
      if (isDrawn)
        path += isJoined ? html("L{}", point) : html("M{}h0", point);
      if (isDrawn && y.rows <= mostDots)
        dots += html("M{}h0", point);
      isJoined = isDrawn;
    }
    marks += html("<g class='line{}'><path class='curve' d='{}'/><path class='dots' d='{}'/></g>",
                  numeral(line), path, dots);
  }
  return html("<svg class='chart' viewBox='0 0 {} {}'>{}</svg>{}", width, height, marks,
              legend(shown.columns, y.columns, lines));
}

} // namespace winnow::runtime
