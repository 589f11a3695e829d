// A few rows of a table, as HTML.
#ifndef WINNOW_RUNTIME_REPORT_LISTING_H
#define WINNOW_RUNTIME_REPORT_LISTING_H

#include "runtime/report/Pictures.h"

#include <vector>

namespace winnow::runtime {

/// The rows are chosen first, so that only their cells are kept of each column.
class Listing {
public:
  Listing() = default;
  /// The first `limit` of `total` rows.
  Listing(std::size_t total, std::size_t limit);

  /// Takes the rows with the lowest or the highest of `keys` instead. NaN comes last.
  void orderBy(const Matrix &keys, bool descending);

  void addTexts(std::string_view heading, const Names &cells);
  void addNumbers(std::string_view heading, const Matrix &cells);
  /// They get bars if all are shares, from 0 to 1, or if `alwaysHasBars`. Otherwise a column of
  /// NaN is left out.
  void addReals(std::string_view heading, const Matrix &cells, bool alwaysHasBars = false);

  [[nodiscard]] Html table() const;

private:
  void add(std::string_view heading, const char *kind,
           const std::function<Html(std::size_t row)> &cell);

  std::size_t total = 0;
  std::vector<std::size_t> chosen;
  Html headings;
  std::vector<Html> lines;
};

/// A bar for each element of a vector.
Html barChart(const Matrix &values, const Names &names);

} // namespace winnow::runtime

#endif
