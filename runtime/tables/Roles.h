// Tells from their names which columns hold items, sources and labels.
#ifndef WINNOW_RUNTIME_TABLES_ROLES_H
#define WINNOW_RUNTIME_TABLES_ROLES_H

#include "runtime/tables/Table.h"

namespace winnow::runtime {

Synonyms itemColumn();
/// Fewer, since in a wide table the others could be the names of sources.
Synonyms wideItemColumn();
Synonyms sourceColumn();
Synonyms labelColumn();
Synonyms goldColumn();

/// Whether a name is like `tweet_id`.
bool endsWithId(std::string_view name);
/// The column with one of the names of `itemColumn`, or else the first like `tweet_id` that is not
/// `taken`.
std::optional<std::size_t> findItems(const Table &table, std::size_t taken);

/// An id of digits as a spreadsheet saves it. Other ids are unchanged.
std::string_view withoutLeadingZeros(std::string_view id);

} // namespace winnow::runtime

#endif
