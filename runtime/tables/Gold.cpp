#include "runtime/tables/Gold.h"

#include "runtime/support/Failure.h"
#include "runtime/tables/Ids.h"
#include "runtime/tables/LabelMatrix.h"
#include "runtime/tables/Roles.h"

#include <algorithm>

namespace winnow::runtime {
namespace {

std::vector<std::int32_t> readLabels(LabelMatrix &matrix, const ClassCoding &coding,
                                     const char *path) {
  std::vector<std::int32_t> classes = matrix.readClasses(false);
  if (coding.classNames().size() == 2 && coding.declaredAbstention().empty() &&
      std::ranges::count(classes, 0) == 0 && std::ranges::count(classes, -1) > 0)
    fail("{}: no label is of the first class; give `abstain: 0` if the labels are -1 and +1, or "
         "else `abstain: -1`",
         path);
  return classes;
}

std::vector<std::int32_t> inOrder(std::vector<std::int32_t> classes, std::size_t items,
                                  const char *path) {
  requireRowForEachItem(classes.size(), items, path);
  return classes;
}

} // namespace

std::vector<std::int32_t> readGold(const char *path, std::span<const TextId> items,
                                   ClassCoding &coding, const TextStore &store) {
  if (*path == '\0')
    return std::vector<std::int32_t>(items.size(), -1);
  InputFile file(path);
  if (isNpy(file)) {
    ArrayLabels matrix(ArrayReader(std::move(file), 1), coding);
    return inOrder(readLabels(matrix, coding, path), items.size(), path);
  }

  Table table(std::move(file), std::array{goldColumn()});
  table.dropEmptyRows();
  const bool isAlone = table.names().size() == 1;
  const std::size_t labels = isAlone ? 0 : table.require(goldColumn());
  CellLabels matrix(table, {labels}, coding);
  std::vector<std::int32_t> classes = readLabels(matrix, coding, path);
  const std::optional<std::size_t> ids = isAlone ? std::nullopt : findItems(table, labels);
  return ids ? byItem(table, *ids, classes, store.strings(items))
             : inOrder(std::move(classes), items.size(), path);
}

} // namespace winnow::runtime
