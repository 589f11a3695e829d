#include "runtime/tables/Table.h"

#include "runtime/core/ThreadPool.h"
#include "runtime/modules/Load.h"
#include "runtime/support/Characters.h"
#include "runtime/support/Failure.h"
#include "runtime/support/Format.h"
#include "runtime/support/Formatted.h"
#include "runtime/tables/Numbers.h"

#include <algorithm>
#include <charconv>
#include <numeric>

namespace winnow::runtime {
namespace {

using Format = EncodedTable::Format;

const TableModule &tableModule() {
  static const auto &module = loadModule<TableModule>("tables", "tables");
  return module;
}

void requireUtf8(std::string_view text, const std::string &path) {
  if (tableModule().isUtf8(text))
    return;
  std::size_t line = 1;
  for (; tableModule().isUtf8(text.substr(0, text.find('\n'))); ++line)
    text.remove_prefix(text.find('\n') + 1);
  fail("{}: line {} is not valid UTF-8; save the file with that encoding", path, line);
}

/// Whether columns are numbered from 0, as pandas does.
bool countsUp(std::span<const std::string> names) {
  for (std::size_t column = 0; column < names.size(); ++column)
    if (names[column] != std::to_string(column))
      return false;
  return true;
}

/// Whether a first row is data, and so the header is missing. One that counts up is taken for a
/// header unless it could be an item, a worker and a label.
bool holdsData(std::span<const std::string> names) {
  return std::ranges::all_of(names, [](const std::string &name) { return !!parseNumber(name); }) &&
         (names.size() <= 3 || !countsUp(names));
}

bool isNumber(const std::string &cell) { return parseWithComma(cell).has_value(); }

/// Whether the first row of a table of numbers is one of them, and not pandas's count of the
/// columns.
bool startsWithData(const Layout &layout) {
  const bool hasIndex = layout.names.front().empty();
  const auto cells = std::span(layout.names).subspan(hasIndex ? 1 : 0);
  // Above fractions, even two or three counted columns cannot be a row of data.
  const bool hasFractions = layout.body.find('.') < layout.body.find('\n');
  if (countsUp(cells) && (hasIndex || cells.size() > (hasFractions ? 1 : 3)))
    return false;
  return std::ranges::all_of(cells, [](const auto &x) { return isNumber(x) || isMissing(x); });
}

} // namespace

Table::Table(InputFile input, std::span<const Synonyms> wanted, Header header, Style style)
    : file(std::move(input)) {
  const std::string_view bytes = withoutByteOrderMark(file.contents());
  if (bytes.starts_with("PK\3\4") || bytes.starts_with("\x93NUMPY"))
    fail("{}: the file is {}, not a table; save it as CSV", path(),
         bytes.starts_with("PK") ? "a workbook or another zip archive" : "an NPY array");

  encoded = {.format = Format::Parquet,
             .bytes = bytes,
             .rows = file.rows().value_or(RowSpan()),
             .threads = ownThreadCount()};
  if (!bytes.starts_with(parquetMark)) {
    file.requireWhole();
    requireUtf8(bytes, path());
    const std::string_view start = trim(bytes);
    if (start.starts_with('[') && trim(start.substr(1)).starts_with('{'))
      fail("{}: the file is one JSON array; save it as JSON Lines, with an object on each line",
           path());
    encoded.format = start.starts_with('{') ? Format::JsonLines : Format::Delimited;
  }
  if (encoded.format == Format::Delimited)
    findHeader(restyle(bytes, wanted, style), wanted, header);

  decoded.reset(tableModule().decode(encoded));
  if (!decoded)
    throw std::bad_alloc();
  if (!decoded->error().empty()) {
    checkRows();
    fail("{}: the table cannot be read: {}", path(), trim(decoded->error()));
  }
  for (const std::size_t rows : decoded->chunks())
    starts.push_back(starts.back() + rows);
  if (rowCount() == 0 && encoded.rows.end > 0)
    fail("{}: the table has no rows", path());

  if (encoded.format != Format::Delimited) {
    for (const std::string_view name : decoded->names())
      layout.names.emplace_back(trim(name));
    return;
  }
  // A quote that is never closed silently makes one cell of the rest of the file.
  std::string_view last;
  read(encoded.columns - 1, {0, rowCount() - 1, 1}, {&last, 1});
  if (last.find_first_of("\r\n") != std::string_view::npos)
    checkRows();
}

std::string_view Table::restyle(std::string_view text, std::span<const Synonyms> wanted,
                                Style style) {
  if (style == Style::Spreadsheet)
    return text;
  // A header may start with `#` too.
  if (style == Style::Commented && (text.starts_with('#') || text.starts_with('%')) &&
      !findLayout(text, wanted).namesWanted)
    text = restyled = withoutComments(text);
  const Layout found = findLayout(text, wanted);
  RowWalker row(trim(found.body), ',');
  if (found.names.size() != 1 || !row.next() || row.cells.front().find(' ') == std::string::npos)
    return text;
  return restyled = withTabsForSpaces(text);
}

void Table::findHeader(std::string_view text, std::span<const Synonyms> wanted, Header header) {
  layout = findLayout(text, wanted);
  if (layout.headerRow == 0)
    fail("{}: the file is empty", path());
  if (layout.names.front().starts_with("{\""))
    fail("{}: row {} is JSON, but the rows above it are not; remove those", path(),
         layout.headerRow);
  if (header == Header::Always && holdsData(layout.names))
    fail("{}: row {} holds only numbers; put a row with the columns' names above it", path(),
         layout.headerRow);
  if ((header == Header::UnlessAllNumbers && std::ranges::all_of(layout.names, isNumber)) ||
      (header == Header::UnlessData && startsWithData(layout)) ||
      (header == Header::IfAsWanted && !layout.namesWanted)) {
    layout.headerRow = 0;
    layout.body = text;
    for (std::size_t column = 0; column < layout.names.size(); ++column)
      layout.names[column] = std::to_string(column + 1);
  }
  if (trim(layout.body).empty())
    fail("{}: the table has no rows", path());
  encoded.bytes = layout.body;
  encoded.delimiter = layout.delimiter;
  encoded.columns = layout.names.size();
}

RowWalker Table::walkBody() const {
  RowWalker row(layout.body, layout.delimiter);
  row.number = layout.headerRow;
  return row;
}

void Table::checkRows() const {
  for (RowWalker row = walkBody(); row.next();) {
    if (row.hasOpenQuote)
      fail("{}: row {} opens a quote that is never closed", path(), row.number);
    if (row.cells.size() != encoded.columns && !row.isSkipped(encoded.columns))
      fail("{}: row {} has {} {}, but {} has {}", path(), row.number, row.cells.size(),
           row.cells.size() == 1 ? "cell" : "cells",
           hasHeader() ? formatted("the header, in row {},", layout.headerRow) : "the table",
           encoded.columns);
  }
}

std::optional<std::size_t> Table::find(const Synonyms &synonyms) const {
  const auto exact = [](std::string_view name) { return std::string(name); };
  for (const std::string &name : synonyms) {
    for (const auto key : {+exact, columnKey}) {
      const auto found = std::ranges::find(names(), key(name), key);
      if (found == names().end())
        continue;
      if (std::ranges::count(names(), key(name), key) > 1)
        fail("{}: more than one column is called {}", path(), formatName(name));
      return found - names().begin();
    }
  }
  return std::nullopt;
}

std::size_t Table::require(const Synonyms &synonyms) const {
  if (const std::optional<std::size_t> column = find(synonyms))
    return *column;
  fail("{}: there is no column {}; the table has {}", path(), formatName(synonyms.front()),
       formatNames(names()));
}

std::size_t Table::countNames() const { return names().size() - std::ranges::count(names(), ""); }

std::vector<std::size_t> Table::countFilled(std::size_t enough) const {
  std::vector<std::size_t> counts(starts.back());
  std::vector<std::span<const Cells>> columns;
  for (std::size_t column = 0; column < names().size(); ++column)
    if (!names()[column].empty())
      columns.push_back(decoded->column(column));
  inParallel(starts.size() - 1, 1, [&](Range chunk) {
    for (std::size_t row = starts[chunk.first]; row < starts[chunk.end()]; ++row)
      for (auto column = columns.begin(); column != columns.end() && counts[row] < enough; ++column)
        counts[row] += trim((*column)[chunk.first][row - starts[chunk.first]]).empty() ? 0 : 1;
  });
  return counts;
}

bool Table::dropEmptyRows() {
  // With one column, an empty cell is how a missing value is written.
  if (encoded.format != Format::Delimited || countNames() < 2)
    return false;
  const std::vector<std::size_t> counts = countFilled(1);
  if (std::ranges::find(counts, 0) == counts.end())
    return false;
  for (std::size_t row = 0; row < counts.size(); ++row)
    if (counts[row] > 0)
      kept.push_back(row);
  if (kept.empty())
    fail("{}: the table has no rows", path());
  return true;
}

void Table::refuseTotals(std::size_t column) const {
  if (encoded.format != Format::Delimited || countNames() < 2)
    return;
  std::string_view last;
  read(column, {0, rowCount() - 1, 1}, {&last, 1});
  if (fold(last) == "total")
    fail("{} starts a row of totals; remove it", placeOf(rowCount() - 1, column));
}

bool Table::hasGaps() const {
  const std::size_t full = countNames();
  return std::ranges::any_of(countFilled(full),
                             [&](std::size_t count) { return count > 0 && count < full; });
}

void Table::prepare(std::span<const std::size_t> columns) const {
  inParallel(columns.size(), 1, [&](Range index) { decoded->column(columns[index.first]); });
}

void Table::read(std::size_t column, Range rows, std::span<std::string_view> cells) const {
  const std::span<const Cells> chunks = decoded->column(column);
  if (chunks.empty())
    fail("{}: column {} holds neither text nor numbers", path(), formatName(names()[column]));
  std::size_t chunk = 0;
  for (std::size_t index = 0; index < rows.count; ++index) {
    const std::size_t row = kept.empty() ? rows.first + index : kept[rows.first + index];
    if (row >= starts[chunk + 1])
      chunk = std::ranges::upper_bound(starts, row) - starts.begin() - 1;
    cells[index] = chunks[chunk][row - starts[chunk]];
  }
  if (layout.isPadded)
    std::ranges::transform(cells.first(rows.count), cells.begin(), trim);
}

std::vector<std::string_view> Table::read(std::size_t column) const {
  std::vector<std::string_view> cells(rowCount());
  read(column, {0, 0, rowCount()}, cells);
  return cells;
}

bool Table::storesNumbers(std::size_t column) const {
  return rowCount() > 0 && decoded->readNumbers(column, 0, 0, {});
}

void Table::read(std::size_t column, Range rows, std::span<double> numbers) const {
  if (!storesNumbers(column)) {
    std::vector<std::string_view> cells(rows.count);
    read(column, rows, cells);
    std::ranges::transform(cells, numbers.begin(), [](std::string_view cell) {
      double number = 0;
      const auto [stop, error] = std::from_chars(cell.begin(), cell.end(), number);
      return error == std::errc() && stop == cell.end() ? number : missingNumber;
    });
    return;
  }
  for (std::size_t row = rows.first, count = 0; row < rows.end(); row += count) {
    const std::size_t chunk = std::ranges::upper_bound(starts, row) - starts.begin() - 1;
    count = std::min(rows.end(), starts[chunk + 1]) - row;
    decoded->readNumbers(column, chunk, row - starts[chunk],
                         numbers.subspan(row - rows.first, count));
  }
}

std::string Table::placeOf(std::size_t row, std::size_t column) const {
  std::size_t number = 1 + encoded.rows.first + (kept.empty() ? row : kept[row]);
  if (encoded.format == Format::Delimited) {
    RowWalker walker = walkBody();
    for (std::size_t passed = 0; passed < number && walker.next();)
      passed += walker.isSkipped(encoded.columns) ? 0 : 1;
    number = walker.number;
  }
  const std::string &name = names()[column];
  return formatted("{}: row {}, column {}", path(), number,
                   name.empty() || !hasHeader() ? std::to_string(column + 1) : formatName(name));
}

std::vector<TextId> adoptColumn(TextStore &store, const SharedTable &table, std::size_t column) {
  const auto origin = [=](std::size_t row) { return table->placeOf(row, column); };
  std::vector<TextId> cells(table->rowCount());
  std::iota(cells.begin(), cells.end(), store.adopt(table->read(column), origin));
  return cells;
}

} // namespace winnow::runtime
