// A table from a file of any format, as named columns of text.
#ifndef WINNOW_RUNTIME_TABLES_TABLE_H
#define WINNOW_RUNTIME_TABLES_TABLE_H

#include "runtime/files/InputFile.h"
#include "runtime/modules/Tables.h"
#include "runtime/support/Parallel.h"
#include "runtime/support/TextStore.h"
#include "runtime/tables/Layout.h"

namespace winnow::runtime {

inline constexpr std::string_view parquetMark = "PAR1";

class Table {
public:
  /// When delimited text has a header. Without one, its columns are called 1, 2, ...
  enum class Header : std::uint8_t {
    Always,
    UnlessAllNumbers,
    UnlessData, ///< Likewise, but the 0, 1, ... that pandas writes are a header.
    IfAsWanted,
  };
  /// What delimited text may have that a spreadsheet's does not. Each allows what comes before it.
  enum class Style : std::uint8_t {
    Spreadsheet,
    Spaced,    ///< Spaces between cells, if it has no other delimiter.
    Commented, ///< Lines at its top that start with `#` or `%`.
  };

  /// `wanted` helps to find the header. The table need not have those columns.
  Table(InputFile input, std::span<const Synonyms> wanted, Header header = Header::Always,
        Style style = Style::Spreadsheet);

  [[nodiscard]] const std::string &path() const { return file.path(); }
  [[nodiscard]] std::size_t rowCount() const { return kept.empty() ? starts.back() : kept.size(); }
  /// How many rows each row group of a whole Parquet file has.
  [[nodiscard]] std::span<const std::size_t> groups() const { return decoded->groups(); }
  /// Trimmed, and perhaps empty.
  [[nodiscard]] const std::vector<std::string> &names() const { return layout.names; }
  [[nodiscard]] bool hasHeader() const {
    return encoded.format != EncodedTable::Format::Delimited || layout.headerRow > 0;
  }
  [[nodiscard]] std::optional<std::size_t> find(const Synonyms &synonyms) const;
  /// Like `find`, for a column that must be there.
  [[nodiscard]] std::size_t require(const Synonyms &synonyms) const;

  /// Drops the rows of bare delimiters that a spreadsheet writes for its empty rows.
  /// Says whether there were any.
  bool dropEmptyRows();
  void restoreRows() { kept.clear(); }
  /// Refuses a spreadsheet whose last row has `Total` in this column.
  void refuseTotals(std::size_t column) const;
  /// Whether a row that is not empty lacks a value under some name.
  [[nodiscard]] bool hasGaps() const;

  /// Turns columns into text, in parallel. Threads may then share them.
  void prepare(std::span<const std::size_t> columns) const;
  void read(std::size_t column, Range rows, std::span<std::string_view> cells) const;
  [[nodiscard]] std::vector<std::string_view> read(std::size_t column) const;
  /// Whether the file stores a column as numbers, which then needs no `prepare`.
  [[nodiscard]] bool storesNumbers(std::size_t column) const;
  /// A cell that is not plainly a number gives NaN.
  void read(std::size_t column, Range rows, std::span<double> numbers) const;

  /// The file, row and column of a cell, for a message. Rows count as a spreadsheet shows them.
  [[nodiscard]] std::string placeOf(std::size_t row, std::size_t column) const;

private:
  /// `text`, or a copy as a spreadsheet would have written it.
  std::string_view restyle(std::string_view text, std::span<const Synonyms> wanted, Style style);
  void findHeader(std::string_view text, std::span<const Synonyms> wanted, Header header);
  void checkRows() const;
  [[nodiscard]] RowWalker walkBody() const;
  /// How many named cells of each row hold something, counting no further than `enough`.
  [[nodiscard]] std::vector<std::size_t> countFilled(std::size_t enough) const;
  [[nodiscard]] std::size_t countNames() const;

  InputFile file;
  std::string restyled;
  EncodedTable encoded;
  Layout layout;
  std::unique_ptr<DecodedTable> decoded;
  std::vector<std::size_t> starts{0}; ///< The first row of each chunk, and then the end.
  std::vector<std::size_t> kept;      ///< Empty unless rows were dropped.
};

using SharedTable = std::shared_ptr<Table>;

/// Gives the cells of a column consecutive ids. `store` keeps the table.
std::vector<TextId> adoptColumn(TextStore &store, const SharedTable &table, std::size_t column);

} // namespace winnow::runtime

#endif
