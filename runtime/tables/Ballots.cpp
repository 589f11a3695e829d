#include "runtime/tables/Ballots.h"

#include "runtime/support/Elements.h"
#include "runtime/support/Format.h"
#include "runtime/support/Formatted.h"
#include "runtime/tables/Ids.h"
#include "runtime/tables/Numbers.h"
#include "runtime/tables/Roles.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace winnow::runtime {
namespace {

/// The numbers in `columns`, row after row.
std::vector<double> numbersIn(const SharedTable &table, std::span<const std::size_t> columns) {
  std::vector<double> numbers(table->rowCount() * columns.size());
  readColumns<double>(table, columns, numbers, Gaps::Allowed);
  return numbers;
}

ArrayReader openArray(InputFile file) {
  const std::string path = file.path();
  ArrayReader reader(std::move(file), 2, Gaps::Allowed);
  if (reader.description().shape.size() < 2 || reader.rowCount() * reader.columnCount() == 0)
    fail("{}: votes must have a row for each item and a column for each source", path);
  return reader;
}

/// Makes each of `list.values` the vote of a source on an item, row after row.
void numberCells(BallotList &list) {
  for (std::int32_t item = 0; item < std::ssize(list.names.items); ++item)
    for (std::int32_t source = 0; source < std::ssize(list.names.sources); ++source) {
      list.items.push_back(item);
      list.sources.push_back(source);
    }
}

BallotList listArray(InputFile file) {
  ArrayReader reader = openArray(std::move(file));
  const auto sources = static_cast<std::size_t>(reader.description().shape[1]);
  BallotList list{{numerals(reader.rowCount()), numerals(sources)},
                  {},
                  {},
                  std::vector<double>(reader.rowCount() * reader.columnCount()),
                  reader.columnCount() / sources};
  reader.readRows(0, std::span(list.values));
  reader.finish();
  numberCells(list);
  return list;
}

BallotList listTable(InputFile file, TextStore &store) {
  const auto table = std::make_shared<Table>(
      std::move(file), std::array{itemColumn(), sourceColumn(), valueColumn()});
  table->dropEmptyRows();
  BallotList list;
  if (const std::optional<std::size_t> sourcesAt = table->find(sourceColumn())) {
    const std::optional<std::size_t> found = findItems(*table, *sourcesAt);
    const std::size_t itemsAt = found ? *found : table->require(itemColumn());
    const std::vector<std::size_t> valuesAt = findValues(*table, {itemsAt, *sourcesAt});
    Ids items(*table, itemsAt);
    Ids sources(*table, *sourcesAt);
    list.names = {store.copy(items.sort()), store.copy(sources.sort())};
    list.items = std::move(items.numbers);
    list.sources = std::move(sources.numbers);
    list.values = numbersIn(table, valuesAt);
    list.width = valuesAt.size();
    return list;
  }
  const auto [itemsAt, sourcesAt] = findWideColumns(*table, WideCells::Numbers);
  list.names.items = itemsAt ? distinctItems(*table, *itemsAt, store) : numerals(table->rowCount());
  for (const std::size_t column : sourcesAt)
    list.names.sources.push_back(store.intern(table->names()[column]));
  list.values = numbersIn(table, sourcesAt);
  numberCells(list);
  return list;
}

BallotList tidy(const BallotList &all) {
  const auto valuesOf = [&](std::size_t vote) {
    return std::span(all.values).subspan(vote * all.width, all.width);
  };
  const auto voter = [&](std::size_t vote) {
    return std::pair(all.items[vote], all.sources[vote]);
  };
  std::vector<std::size_t> votes;
  for (std::size_t vote = 0; vote < all.items.size(); ++vote)
    if (!std::ranges::all_of(valuesOf(vote), [](double value) { return std::isnan(value); }))
      votes.push_back(vote);
  if (!std::ranges::is_sorted(votes, {}, voter))
    std::ranges::stable_sort(votes, {}, voter);
  const auto repeats = std::ranges::unique(votes, [&](std::size_t a, std::size_t b) {
    return voter(a) == voter(b) && std::ranges::equal(valuesOf(a), valuesOf(b));
  });

  BallotList list{all.names, {}, {}, {}, all.width};
  for (const std::size_t vote : std::span(votes.begin(), repeats.begin())) {
    list.items.push_back(all.items[vote]);
    list.sources.push_back(all.sources[vote]);
    list.values.insert(list.values.end(), valuesOf(vote).begin(), valuesOf(vote).end());
  }
  return list;
}

template <typename T>
void fillGrid(const BallotList &list, std::span<T> grid, const char *path, const TextStore &store) {
  const T none = std::is_integral_v<T> ? T(-1) : std::numeric_limits<T>::quiet_NaN();
  std::ranges::fill(grid, none);
  for (std::size_t vote = 0, last = -1; vote < list.items.size(); ++vote) {
    const auto refuse = [&](std::string_view cause) {
      fail("{}: the vote of the source {} on the item {} {}", path,
           formatName(store.string(list.names.sources[list.sources[vote]])),
           formatName(store.string(list.names.items[list.items[vote]])), cause);
    };
    const std::size_t cell = list.items[vote] * list.names.sources.size() + list.sources[vote];
    if (std::exchange(last, cell) == cell)
      refuse("is given twice, in different ways");
    for (std::size_t place = 0; place < list.width; ++place) {
      const double value = list.values[vote * list.width + place];
      if (std::isnan(value))
        continue;
      if (const char *objection = objectionTo<T>(value))
        refuse(formatted("holds {}, which {}", formatExactly(value), objection));
      grid[cell * list.width + place] = static_cast<T>(value);
    }
  }
}

} // namespace

BallotList readBallotList(const char *path, TextStore &store) {
  InputFile file(path);
  BallotList list = isNpy(file) ? listArray(std::move(file)) : listTable(std::move(file), store);
  list = tidy(list);
  if (list.items.empty())
    fail("{}: the file holds no vote", path);
  return list;
}

VoteNames readBallotGrid(const char *path, WinnowType type, TextStore &store,
                         WinnowContext &context, Tensor &grid) {
  InputFile file(path);
  if (isNpy(file)) {
    ArrayReader reader = openArray(std::move(file));
    const auto sources = static_cast<std::size_t>(reader.description().shape[1]);
    reader.readAll(context, type, grid,
                   {reader.rowCount(), sources, reader.columnCount() / sources});
    return {numerals(reader.rowCount()), numerals(sources)};
  }
  BallotList list = tidy(listTable(std::move(file), store));
  const std::vector shape{list.names.items.size(), list.names.sources.size(), list.width};
  if (type == WINNOW_I32)
    fillGrid(list, resize(context, grid, shape), path, store);
  else
    fillGrid(list, resize<float>(context, grid, shape), path, store);
  return std::move(list.names);
}

void readTrueValues(const char *path, std::span<const TextId> items, std::size_t width,
                    TextStore &store, WinnowContext &context, Tensor &values) {
  const std::span<double> known = resize<double>(context, values, {items.size(), width});
  std::ranges::fill(known, missingNumber);
  if (*path == '\0')
    return;
  const auto requireWidth = [&](std::size_t found) {
    if (found != width)
      fail("{}: a label has {} numbers here, but {} in the votes", path, found, width);
  };
  InputFile file(path);
  if (isNpy(file)) {
    ArrayReader reader(std::move(file), 2, Gaps::Allowed);
    requireWidth(reader.columnCount());
    requireRowForEachItem(reader.rowCount(), items.size(), path);
    reader.readRows(0, known);
    reader.finish();
    return;
  }

  const auto table = std::make_shared<Table>(std::move(file), std::array{valueColumn()});
  table->dropEmptyRows();
  const std::optional<std::size_t> ids = findItems(*table, table->names().size());
  const std::vector<std::size_t> columns =
      findValues(*table, ids ? std::vector{*ids} : std::vector<std::size_t>{});
  requireWidth(columns.size());
  const std::vector<double> numbers = numbersIn(table, columns);
  std::vector<std::int32_t> rows(table->rowCount());
  std::iota(rows.begin(), rows.end(), 0);
  if (ids)
    rows = byItem(*table, *ids, rows, store.strings(items));
  requireRowForEachItem(rows.size(), items.size(), path);
  for (std::size_t item = 0; item < rows.size(); ++item)
    if (rows[item] >= 0)
      std::copy_n(&numbers[rows[item] * width], width, &known[item * width]);
}

} // namespace winnow::runtime
