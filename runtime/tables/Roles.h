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
Synonyms givenLabelColumn();

/// The column with one of the names of `itemColumn`, or else the first like `tweet_id` that is not
/// `taken`.
std::optional<std::size_t> findItems(const Table &table, std::size_t taken);

/// The column with one of the names of `valueColumn`, or else all that are not `taken`.
std::vector<std::size_t> findValues(const Table &table, const std::vector<std::size_t> &taken);

/// Whether `name` is `id`, `item` or `task`, or like `tweet_id`.
bool isNamedAsIds(std::string_view name);
/// Whether a column has neither a name nor any value.
bool isUnused(const Table &table, std::size_t column);

/// A source of classes soon repeats itself, but one of numbers need not.
enum class WideCells : std::uint8_t { Classes, Numbers };

struct WideColumns {
  std::optional<std::size_t> items;
  std::vector<std::size_t> sources;
};

/// Every column is a source, but for those that hold ids or gold labels.
WideColumns findWideColumns(const Table &table, WideCells kind);

// In a table with a row for each example:

/// The columns that are named as labels are, the likeliest first. `y` counts only where the table
/// is known to have labels, and has no other.
std::vector<std::size_t> findLabelColumns(const Table &table, bool hasLabels);
/// The first of those, or else the only column beside any ids.
std::size_t requireLabels(const Table &table);
/// The column of ids, which is not one of those `taken`.
std::optional<std::size_t> findIds(const Table &table, const std::vector<std::size_t> &taken);
/// The columns that are in use, but neither `taken` nor ids.
std::vector<std::size_t> findMeasures(const Table &table, const std::vector<std::size_t> &taken);

} // namespace winnow::runtime

#endif
