// Reads one label for each example, from an array or a table.
#ifndef WINNOW_RUNTIME_TABLES_LABELFILES_H
#define WINNOW_RUNTIME_TABLES_LABELFILES_H

#include "runtime/tables/ClassCoding.h"
#include "runtime/tables/Table.h"

namespace winnow::runtime {

struct LabelRequest {
  const char *path;
  const Table *table = nullptr;         ///< What the file holds, if that has been read.
  std::optional<std::size_t> rows = {}; ///< How many examples there are, if that is known.
  std::span<const TextId> ids = {};     ///< Theirs, to be matched with any that the file has.
  /// Whether the classes have names and the numbers 1 to K may stand for them. That shows only in a
  /// file that has K, so it must not be allowed where another file has to be read in the same way.
  bool mayCountFromOne = false;
};

/// The class of each example. `coding` learns what it does not yet know of the classes.
std::vector<std::int32_t> readLabels(const LabelRequest &request, ClassCoding &coding,
                                     const TextStore &store);
/// Likewise, from the cells of a column.
std::vector<std::int32_t> codeLabels(std::span<const TextId> cells, ClassCoding &coding,
                                     const TextStore &store);

} // namespace winnow::runtime

#endif
