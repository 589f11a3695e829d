// Reads the true labels of some items.
#ifndef WINNOW_RUNTIME_TABLES_GOLD_H
#define WINNOW_RUNTIME_TABLES_GOLD_H

#include "runtime/tables/ClassCoding.h"
#include "runtime/tables/Table.h"

namespace winnow::runtime {

void requireRowForEachItem(std::size_t rows, std::size_t items, const char *path);

/// For each of `items`, the one of `classes` on the row that names it in `column`, or else -1.
std::vector<std::int32_t> byItem(const Table &table, std::size_t column,
                                 std::span<const std::int32_t> classes,
                                 std::span<const std::string> items);

/// The class of each item, or -1.
std::vector<std::int32_t> readGold(const char *path, std::span<const TextId> items,
                                   ClassCoding &coding, const TextStore &store);

} // namespace winnow::runtime

#endif
