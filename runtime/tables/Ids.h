// Numbers the ids of items, sources, nodes and entities, and matches rows by them.
#ifndef WINNOW_RUNTIME_TABLES_IDS_H
#define WINNOW_RUNTIME_TABLES_IDS_H

#include "runtime/support/Dictionary.h"
#include "runtime/support/TextStore.h"
#include "runtime/tables/Table.h"

namespace winnow::runtime {

/// Columns of ids. It holds views of the tables' cells.
struct Ids {
  Ids() = default;
  Ids(const Table &table, std::size_t column) { append(table, column); }

  void append(const Table &table, std::size_t column);
  /// Numbers the ids in an order that does not depend on the rows, and returns them in it.
  std::vector<std::string_view> sort();
  void renumber(std::span<const std::int32_t> places);

  Dictionary distinct;
  std::vector<std::int32_t> numbers; ///< For each row, column after column.
};

/// `count` ids that count up from `first`, for what has no names.
std::vector<TextId> numerals(std::size_t count, std::size_t first = 0);

/// The position of each text among `names`, which must differ and hold them all.
std::vector<std::int32_t> findNames(const TextStore &store, std::span<const TextId> texts,
                                    std::span<const TextId> names);

void requireRowForEachItem(std::size_t rows, std::size_t items, const char *path);

/// For each of `items`, the one of `values` on the row that names it in `column`, or else -1.
std::vector<std::int32_t> byItem(const Table &table, std::size_t column,
                                 std::span<const std::int32_t> values,
                                 std::span<const std::string> items);

} // namespace winnow::runtime

#endif
