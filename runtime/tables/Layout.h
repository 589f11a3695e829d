// Finds the delimiter and the header of a table in text, from the columns that are wanted.
#ifndef WINNOW_RUNTIME_TABLES_LAYOUT_H
#define WINNOW_RUNTIME_TABLES_LAYOUT_H

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace winnow::runtime {

/// The names that one column may have, the likeliest first.
using Synonyms = std::vector<std::string>;

/// What is left of a column's name without letter case, spaces, `_`, `-` and `.`.
std::string columnKey(std::string_view name);

/// Walks over rows as a spreadsheet would show them. It serves for headers and for messages.
class RowWalker {
public:
  RowWalker(std::string_view text, char delimiter) : rest(text), delimiter(delimiter) {}

  bool next();
  /// Whether a table of `width` columns skips this row.
  [[nodiscard]] bool isSkipped(std::size_t width) const;

  std::vector<std::string> cells; ///< Trimmed. An empty line has none.
  std::size_t number = 0;         ///< Counted from 1.
  bool hasOpenQuote = false;
  bool isPadded = false; ///< It has delimiters, and a space follows each.
  std::string_view rest; ///< What follows this row.

private:
  std::string takeCell();

  char delimiter;
};

struct Layout {
  char delimiter = ',';
  std::size_t headerRow = 0;      ///< Counted from 1; 0 if there is only blank text.
  std::vector<std::string> names; ///< One for each cell of a row, and perhaps empty.
  std::string_view body;
  bool namesWanted = false;
  bool isPadded = false; ///< A space follows each delimiter of the header.
};

/// The header is the first row that names all of `wanted`. Failing that, it is the first with a
/// name above each column in use, but for the first, which may be an index.
Layout findLayout(std::string_view text, std::span<const Synonyms> wanted);

/// `text` with its lines that start with `#` or `%` emptied, as far as those are at its top.
std::string withoutComments(std::string_view text);
/// `text` with a tab for each run of spaces or tabs inside a line.
std::string withTabsForSpaces(std::string_view text);

} // namespace winnow::runtime

#endif
