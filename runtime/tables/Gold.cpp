#include "runtime/tables/Gold.h"

#include "runtime/program/Failure.h"
#include "runtime/program/Format.h"
#include "runtime/tables/Dictionary.h"
#include "runtime/tables/LabelMatrix.h"
#include "runtime/tables/Roles.h"
#include "runtime/text/Characters.h"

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

void requireRowForEachItem(std::size_t rows, std::size_t items, const char *path) {
  if (rows != items)
    fail("{}: there are {} labels for {} items; to label only some, add a column `item`", path,
         rows, items);
}

std::vector<std::int32_t> byItem(const Table &table, std::size_t column,
                                 std::span<const std::int32_t> classes,
                                 std::span<const std::string> items) {
  Dictionary shortened;
  for (const std::string &item : items)
    shortened.add(withoutLeadingZeros(item));
  const bool zerosCount = shortened.texts().size() < items.size();
  const auto keyOf = [&](std::string_view id) { return zerosCount ? id : withoutLeadingZeros(id); };

  Dictionary ids;
  std::vector<std::int32_t> known;
  for (std::size_t row = 0; const std::string_view id : table.read(column)) {
    const std::size_t number = ids.add(keyOf(trim(id)));
    known.resize(ids.texts().size(), -1);
    if (known[number] >= 0 && classes[row] >= 0 && known[number] != classes[row])
      fail("{} gives the item {} a second, different label", table.placeOf(row, column),
           formatName(id));
    known[number] = std::max(known[number], classes[row++]);
  }

  std::vector<std::int32_t> gold;
  bool sharesItems = items.empty();
  for (const std::string &item : items) {
    const std::optional<std::int32_t> number = ids.find(keyOf(item));
    gold.push_back(number ? known[*number] : -1);
    sharesItems |= number.has_value();
  }
  if (!sharesItems)
    fail("{}: none of its items, such as {}, is among those to be labelled, such as {}",
         table.path(), formatName(ids.texts().front()), formatName(items.front()));
  return gold;
}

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
