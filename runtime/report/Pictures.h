// Arrays as inline SVG. The size of each picture is bounded, however large its data.
#ifndef WINNOW_RUNTIME_REPORT_PICTURES_H
#define WINNOW_RUNTIME_REPORT_PICTURES_H

#include "runtime/report/Html.h"

#include <cstdint>
#include <functional>
#include <span>

namespace winnow::runtime {

/// A matrix, wherever it is stored. A vector has one column.
struct Matrix {
  std::size_t rows, columns;
  std::function<double(std::size_t row, std::size_t column)> at;
};

using Names = std::function<std::string(std::size_t position)>;

inline std::string numeral(std::size_t position) { return std::to_string(position); }

struct Axis {
  std::string title;
  Names names = numeral;
};

/// About the width of a character in a picture, which is all that can be known without its font.
inline constexpr double characterWidth = 6.8;
/// The most characters of a name in a tooltip, or beside a bar.
inline constexpr std::size_t longestName = 60;

/// A line for each column of `y`, against the vector `x`.
Html lineChart(const Matrix &x, const Matrix &y, std::string_view xTitle, const Names &lines);

Html heatMap(const Matrix &values, const Axis &rowAxis, const Axis &columnAxis);

/// Points of the unit ball, with a geodesic for each link from one of `src` to one of `dst`.
Html poincareDisk(const Matrix &points, const Names &names, std::span<const std::int32_t> src,
                  std::span<const std::int32_t> dst);

} // namespace winnow::runtime

#endif
