#include "runtime/tables/Roles.h"

#include "runtime/support/Characters.h"
#include "runtime/support/Failure.h"
#include "runtime/support/Format.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace winnow::runtime {
namespace {

/// No source gives a different class to each of this many items.
constexpr std::size_t rowsThatShowIds = 32;

/// Each of `names`, alone and as in `task_id`.
Synonyms withIds(const Synonyms &names) {
  Synonyms synonyms;
  for (const std::string &name : names)
    synonyms.insert(synonyms.end(), {name, name + "_id"});
  return synonyms;
}

// In a wide table, the other names for these could be those of sources.
Synonyms onlyItemColumn() { return withIds({"item", "task", "id"}); }
Synonyms onlyGoldColumn() { return {"gold", "gold_label", "truth", "true_label"}; }

bool endsWithId(std::string_view name) {
  const std::string folded = fold(name);
  return folded.ends_with("_id") || folded.ends_with(" id") || name.ends_with("Id");
}

bool isWord(std::string_view cell) {
  return cell.find_first_not_of("0123456789+-.,eE ") != std::string_view::npos;
}

/// Whether the cells are words, or else count up in ones.
bool cannotBeMeasures(std::span<const std::string_view> cells) {
  if (std::ranges::all_of(cells, isWord))
    return true;
  for (double next = parseNumber(cells.front()).value_or(0); const std::string_view cell : cells)
    if (parseNumber(cell) != next++)
      return false;
  return true;
}

bool holdsIds(const Table &table, std::size_t column, WideCells kind) {
  const std::string &name = table.names()[column];
  const bool isNamedSo = name.empty() || endsWithId(name);
  std::vector<std::string_view> cells(std::min(table.rowCount(), rowsThatShowIds));
  table.read(column, {0, 0, cells.size()}, cells);
  if (!isNamedSo &&
      (kind == WideCells::Numbers ? !cannotBeMeasures(cells) : cells.size() < rowsThatShowIds))
    return false;
  std::ranges::sort(cells);
  return std::ranges::adjacent_find(cells) == cells.end();
}

/// Whether a column of examples is named as ids are, or is the first and holds distinct words.
/// Numbers under any other name are never taken for ids, since a feature may well count up.
bool identifiesExamples(const Table &table, std::size_t column) {
  const std::string &name = table.names()[column];
  if (!table.hasHeader() || table.names().size() == 1 || isUnused(table, column))
    return false;
  // pandas calls a column with no name so when it saves it again.
  const std::string key = columnKey(name);
  if (key == "row" || key == "index" || key == "node" || key == "unnamed:0" || isNamedAsIds(name))
    return true;
  if (column > 0 || name.empty() || table.storesNumbers(column))
    return column == 0 && name.empty();
  // Beside a fraction, the name is more likely an id, in a table that has no header.
  const double beside = parseNumber(table.names()[1]).value_or(0);
  std::string_view first;
  table.read(column, {0, 0, 1}, {&first, 1});
  return beside == std::trunc(beside) && table.rowCount() > 2 && isWord(first) &&
         holdsIds(table, column, WideCells::Numbers);
}

} // namespace

Synonyms itemColumn() {
  return withIds({"item", "task", "example", "instance", "question", "sample", "id"});
}

Synonyms sourceColumn() {
  return withIds(
      {"worker", "annotator", "rater", "labeler", "labeller", "judge", "source", "user", "lf"});
}

Synonyms labelColumn() {
  return {"label", "vote", "answer", "response", "annotation", "class", "category"};
}

Synonyms goldColumn() {
  Synonyms names = onlyGoldColumn();
  names.insert(names.end(), {"label", "answer", "class", "category", "y"});
  return names;
}

Synonyms givenLabelColumn() {
  Synonyms names{"label", "labels", "given_label", "noisy_label", "class", "category", "target"};
  std::ranges::copy(onlyGoldColumn(), std::back_inserter(names));
  names.emplace_back("y");
  return names;
}

Synonyms valueColumn() { return {"value", "rating", "score", "label", "vote", "answer", "gold"}; }

std::optional<std::size_t> findItems(const Table &table, std::size_t taken) {
  std::optional<std::size_t> found = table.find(itemColumn());
  for (std::size_t column = 0; !found && column < table.names().size(); ++column)
    if (column != taken && endsWithId(table.names()[column]))
      found = column;
  return found;
}

std::vector<std::size_t> findValues(const Table &table, const std::vector<std::size_t> &taken) {
  if (const std::optional<std::size_t> named = table.find(valueColumn()))
    return {*named};
  std::vector<std::size_t> columns;
  for (std::size_t column = 0; column < table.names().size(); ++column)
    if (std::ranges::count(taken, column) == 0 && !table.names()[column].empty())
      columns.push_back(column);
  return columns.empty() ? std::vector{table.require(valueColumn())} : columns;
}

bool isNamedAsIds(std::string_view name) {
  return endsWithId(name) || std::ranges::count(onlyItemColumn(), columnKey(name), columnKey) > 0;
}

bool isUnused(const Table &table, std::size_t column) {
  return table.names()[column].empty() &&
         std::ranges::all_of(table.read(column), &std::string_view::empty, trim);
}

WideColumns findWideColumns(const Table &table, WideCells kind) {
  std::vector<std::size_t> all(table.names().size());
  std::iota(all.begin(), all.end(), 0);
  table.prepare(all);

  WideColumns found{table.find(onlyItemColumn()), {}};
  const std::optional<std::size_t> gold = table.find(onlyGoldColumn());
  for (const std::size_t column : all) {
    if (column == found.items || column == gold || isUnused(table, column))
      continue;
    if (!holdsIds(table, column, kind))
      found.sources.push_back(column);
    else if (!found.items ||
             (table.names()[*found.items].empty() && endsWithId(table.names()[column])))
      found.items = column;
  }
  if (found.sources.empty())
    fail("{}: no column holds votes; the table has {}", table.path(), formatNames(table.names()));
  return found;
}

std::vector<std::size_t> findLabelColumns(const Table &table, bool hasLabels) {
  std::vector<std::size_t> columns;
  for (const std::string &name : givenLabelColumn())
    if (const std::optional<std::size_t> column = table.find({name});
        column && (name != "y" || (hasLabels && columns.empty())))
      columns.push_back(*column);
  return columns;
}

std::size_t requireLabels(const Table &table) {
  if (const std::vector<std::size_t> named = findLabelColumns(table, true); !named.empty())
    return named.front();
  const std::vector<std::size_t> others = findMeasures(table, {});
  return others.size() == 1 ? others.front() : table.require({"label"});
}

std::optional<std::size_t> findIds(const Table &table, const std::vector<std::size_t> &taken) {
  // A name such as `id` says more than a bare index does.
  const auto isIndex = [&](std::size_t column) { return !isNamedAsIds(table.names()[column]); };
  std::optional<std::size_t> found = table.find(onlyItemColumn());
  for (std::size_t column = 0; column < table.names().size(); ++column)
    if ((!found || (isIndex(*found) && !isIndex(column))) &&
        std::ranges::count(taken, column) == 0 && identifiesExamples(table, column))
      found = column;
  return found;
}

std::vector<std::size_t> findMeasures(const Table &table, const std::vector<std::size_t> &taken) {
  std::vector<std::size_t> columns;
  for (std::size_t column = 0; column < table.names().size(); ++column)
    if (std::ranges::count(taken, column) == 0 && !identifiesExamples(table, column) &&
        !isUnused(table, column))
      columns.push_back(column);
  return columns;
}

} // namespace winnow::runtime
