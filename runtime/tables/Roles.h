// Tells which columns hold items, sources and labels.
#ifndef WINNOW_RUNTIME_TABLES_ROLES_H
#define WINNOW_RUNTIME_TABLES_ROLES_H

#include "runtime/tables/Table.h"

namespace winnow::runtime {

Synonyms itemColumn();
Synonyms sourceColumn();
Synonyms labelColumn();
Synonyms goldColumn();
Synonyms valueColumn();

/// The column with one of the names of `itemColumn`, or else the first like `tweet_id` that is not
/// `taken`.
std::optional<std::size_t> findItems(const Table &table, std::size_t taken);

/// The column with one of the names of `valueColumn`, or else all that are not `taken`.
std::vector<std::size_t> findValues(const Table &table, const std::vector<std::size_t> &taken);

/// A source of classes soon repeats itself, but one of numbers need not.
enum class WideCells : std::uint8_t { Classes, Numbers };

struct WideColumns {
  std::optional<std::size_t> items;
  std::vector<std::size_t> sources;
};

/// Every column is a source, but for those that hold ids or gold labels.
WideColumns findWideColumns(const Table &table, WideCells kind);

/// An id of digits as a spreadsheet saves it. Other ids are unchanged.
std::string_view withoutLeadingZeros(std::string_view id);

} // namespace winnow::runtime

#endif
