#include "runtime/tables/Layout.h"

#include "runtime/support/Characters.h"

#include <algorithm>
#include <map>
#include <tuple>
#include <utility>

namespace winnow::runtime {
namespace {

constexpr std::size_t sampledRows = 100;

bool isBlank(std::span<const std::string> cells) {
  return std::ranges::all_of(cells, &std::string::empty);
}

/// The first rows of a text, as one delimiter splits them.
class Sample {
public:
  Sample(std::string_view text, char delimiter, std::span<const Synonyms> wanted)
      : delimiter(delimiter) {
    for (RowWalker row(text, delimiter); rows.size() < sampledRows && row.next();)
      if (!isBlank(row.cells))
        rows.push_back(row);
    if (rows.empty())
      return;
    auto found = std::ranges::find_if(rows, [&](const auto &row) { return names(row, wanted); });
    isNamed = found != rows.end();
    if (!isNamed)
      found = std::ranges::find_if(rows, [&](const auto &row) { return spansTable(row); });
    header = found == rows.end() ? 0 : found - rows.begin();
  }

  /// The best delimiter names the wanted columns, splits the header, and then splits evenly.
  [[nodiscard]] auto merit() const {
    const std::size_t width = rows.empty() ? 0 : rows[header].cells.size();
    return std::tuple(isNamed, width > 1, countRows(width, header), width);
  }

  [[nodiscard]] Layout layout() const {
    if (rows.empty())
      return {};
    const RowWalker &row = rows[header];
    // The header and the other rows may differ in a delimiter at their ends.
    std::vector<std::string> names = row.cells;
    const std::size_t width = usualWidth(header + 1);
    if (width > 0 && (width < names.size() ? isBlank(std::span(names).subspan(width))
                                           : !isUsed(names.size(), width, header)))
      names.resize(width);
    return {delimiter, row.number, std::move(names), row.rest, isNamed, row.isPadded};
  }

private:
  static bool names(const RowWalker &row, std::span<const Synonyms> wanted) {
    const auto isInRow = [&](const std::string &name) {
      return std::ranges::find(row.cells, columnKey(name), columnKey) != row.cells.end();
    };
    return !wanted.empty() && std::ranges::all_of(wanted, [&](const Synonyms &any) {
      return std::ranges::any_of(any, isInRow);
    }) && std::ranges::none_of(row.cells, [](const auto &cell) { return !!parseNumber(cell); });
  }

  [[nodiscard]] bool spansTable(const RowWalker &row) const {
    const std::size_t position = &row - rows.data();
    for (std::size_t column = 1, width = usualWidth(0); column < width; ++column)
      if ((column >= row.cells.size() || row.cells[column].empty()) &&
          isUsed(column, column + 1, position))
        return false;
    return true;
  }

  /// Whether any row from `top` on has something in the columns from `first` up to `end`.
  [[nodiscard]] bool isUsed(std::size_t first, std::size_t end, std::size_t top) const {
    for (const RowWalker &row : std::span(rows).subspan(top))
      for (std::size_t column = first; column < std::min(end, row.cells.size()); ++column)
        if (!row.cells[column].empty())
          return true;
    return false;
  }

  [[nodiscard]] std::size_t countRows(std::size_t width, std::size_t top) const {
    return std::ranges::count(std::span(rows).subspan(top), width,
                              [](const RowWalker &row) { return row.cells.size(); });
  }

  /// The commonest number of cells from row `top` on; of several, the latest.
  [[nodiscard]] std::size_t usualWidth(std::size_t top) const {
    std::map<std::size_t, std::size_t> counts{{0, 0}};
    std::size_t usual = 0;
    for (const RowWalker &row : std::span(rows).subspan(top))
      if (const std::size_t count = ++counts[row.cells.size()]; count >= counts[usual])
        usual = row.cells.size();
    return usual;
  }

  char delimiter;
  std::vector<RowWalker> rows;
  std::size_t header = 0;
  bool isNamed = false;
};

} // namespace

std::string columnKey(std::string_view name) {
  std::string key = fold(name);
  std::erase_if(key,
                [](char byte) { return byte == ' ' || byte == '_' || byte == '-' || byte == '.'; });
  return key;
}

std::string RowWalker::takeCell() {
  std::string cell;
  // As in Arrow, only a quote that starts a cell opens one.
  for (bool isFirst = true; rest.starts_with('"'); isFirst = false) {
    const std::size_t close = rest.find('"', 1);
    hasOpenQuote = close == std::string_view::npos;
    cell.append(isFirst ? "" : "\"").append(rest.substr(1, close - 1));
    rest.remove_prefix(hasOpenQuote ? rest.size() : close + 1);
  }
  const std::size_t end =
      std::min(rest.find_first_of(std::string{delimiter, '\r', '\n'}), rest.size());
  cell += rest.substr(0, end);
  rest.remove_prefix(end);
  return std::string(trim(cell));
}

bool RowWalker::next() {
  if (rest.empty())
    return false;
  ++number;
  cells.clear();
  if (rest.front() != '\r' && rest.front() != '\n') {
    cells.push_back(takeCell());
    isPadded = rest.starts_with(delimiter);
    while (rest.starts_with(delimiter)) {
      rest.remove_prefix(1);
      isPadded &= rest.starts_with(' ');
      cells.push_back(takeCell());
    }
  }
  rest.remove_prefix(rest.starts_with("\r\n") ? 2 : rest.empty() ? 0 : 1);
  return true;
}

bool RowWalker::isSkipped(std::size_t width) const {
  return cells.size() != width && isBlank(cells);
}

Layout findLayout(std::string_view text, std::span<const Synonyms> wanted) {
  std::vector<Sample> samples;
  for (const char delimiter : {',', '\t', ';', '|'})
    samples.emplace_back(text, delimiter, wanted);
  return std::ranges::max_element(samples, {}, &Sample::merit)->layout();
}

std::string withoutComments(std::string_view text) {
  std::string lines;
  for (; text.starts_with('#') || text.starts_with('%'); lines += '\n')
    text.remove_prefix(std::min(text.find('\n'), text.size() - 1) + 1);
  return lines.append(text);
}

std::string withTabsForSpaces(std::string_view text) {
  std::string tabbed;
  bool isInGap = false;
  for (const char byte : text) {
    const bool wasInGap = std::exchange(isInGap, byte == ' ' || byte == '\t');
    if (isInGap)
      continue;
    if (wasInGap && byte != '\r' && byte != '\n' && !tabbed.empty() && tabbed.back() != '\n')
      tabbed += '\t';
    tabbed += byte;
  }
  return tabbed;
}

} // namespace winnow::runtime
