#include "runtime/tables/GraphFiles.h"

#include "runtime/support/Characters.h"
#include "runtime/support/Failure.h"
#include "runtime/support/Format.h"
#include "runtime/support/Formatted.h"
#include "runtime/tables/Ids.h"
#include "runtime/tables/Numbers.h"
#include "runtime/tables/Roles.h"

#include <algorithm>

namespace winnow::runtime {
namespace {

SharedTable open(const std::string &path, std::span<const Synonyms> wanted, Table::Header header) {
  auto table = std::make_shared<Table>(InputFile(path), wanted, header, Table::Style::Commented);
  table->dropEmptyRows();
  return table;
}

/// Numbers that are finite, and above 0 unless they `mayBeZero`.
std::vector<double> lengthsIn(const SharedTable &table, std::size_t column, bool mayBeZero) {
  std::vector<double> lengths(table->rowCount());
  readColumns<double>(table, {&column, 1}, lengths, Gaps::Allowed);
  for (std::size_t row = 0; row < lengths.size(); ++row)
    if (const bool isLength = mayBeZero ? lengths[row] >= 0 : lengths[row] > 0; !isLength)
      fail("{} holds {}, but a length must be {}", table->placeOf(row, column),
           formatName(table->read(column)[row]), mayBeZero ? "0 or more" : "above 0");
  return lengths;
}

/// Where a table has each of the `wanted` columns; without a header, they come first.
std::size_t columnFor(const Table &table, std::span<const Synonyms> wanted, std::size_t which) {
  return table.hasHeader() ? table.require(wanted[which]) : which;
}

void requireWidth(const Table &table, std::size_t least, std::size_t most, std::string_view form) {
  const std::size_t width = table.names().size();
  if (!table.hasHeader() && (width < least || width > most))
    fail("{}: each row must hold {}, with commas, tabs or spaces between them, but there {} {}",
         table.path(), form, width == 1 ? "is" : "are",
         width == 1 ? "one column" : formatted("{} columns", width));
}

void checkRowNames(const Table &table, std::span<const std::string> headings) {
  bool mayBeDistances = false;
  for (std::size_t row = 0; const std::string_view name : table.read(0)) {
    if (trim(name) != headings[row])
      fail("{} holds {}, but the rows must be in the order of the columns, which have {} there",
           table.placeOf(row, 0), formatName(name), formatName(headings[row]));
    mayBeDistances |= name != std::to_string(row++);
  }
  // By symmetry, a bare matrix whose first cell is spoilt looks just like one with names.
  if (mayBeDistances && std::ranges::all_of(headings, [](auto &x) { return !!parseNumber(x); }))
    fail("{}: the first cell is {}, and the rest of its row could be names or distances; make it "
         "0, or remove the column of names",
         table.path(), formatName(table.names().front()));
}

} // namespace

EdgeFile readEdges(const std::string &path, std::span<const TextId> known, TextStore &store) {
  if (path.empty())
    return {};
  const std::vector<Synonyms> ends{{"src", "source", "from", "parent", "node1", "u"},
                                   {"dst", "target", "to", "child", "node2", "v", "destination"}};
  const SharedTable table = open(path, ends, Table::Header::UnlessAllNumbers);
  requireWidth(*table, 2, 3, "two nodes and perhaps a weight");
  const std::size_t from = columnFor(*table, ends, 0);
  const std::size_t to = columnFor(*table, ends, 1);

  EdgeFile file;
  if (known.empty()) {
    Ids nodes(*table, from);
    nodes.append(*table, to);
    file.names = store.copy(nodes.sort());
    const auto middle = nodes.numbers.begin() + std::ssize(nodes.numbers) / 2;
    file.src.assign(nodes.numbers.begin(), middle);
    file.dst.assign(middle, nodes.numbers.end());
  } else {
    file.names.assign(known.begin(), known.end());
    file.src = findNames(store, adoptColumn(store, table, from), known);
    file.dst = findNames(store, adoptColumn(store, table, to), known);
  }
  const std::optional<std::size_t> weights =
      table->find(table->hasHeader() ? Synonyms{"weight", "length", "distance"} : Synonyms{"3"});
  file.weights =
      weights ? lengthsIn(table, *weights, false) : std::vector<double>(table->rowCount(), 1);
  return file;
}

DistanceFile readDistances(const std::string &path, TextStore &store) {
  if (path.empty())
    return {};
  const SharedTable table = open(path, {}, Table::Header::UnlessAllNumbers);
  const std::size_t count = table->rowCount();
  std::span<const std::string> headings = table->names();
  while (headings.size() > 1 && isUnused(*table, headings.size() - 1))
    headings = headings.first(headings.size() - 1);
  const std::size_t first = table->hasHeader() && headings.size() == count + 1 ? 1 : 0;
  headings = headings.subspan(first);
  if (headings.size() != count)
    fail("{}: a table of distances must be square, but it has {} rows and {} columns", path, count,
         headings.size());
  if (first == 1)
    checkRowNames(*table, headings);

  DistanceFile file{std::vector<double>(count * count),
                    table->hasHeader() ? store.intern(headings) : numerals(count)};
  for (std::size_t column = 0; column < count; ++column)
    for (std::size_t row = 0; const double length : lengthsIn(table, first + column, true))
      file.distances[row++ * count + column] = length;
  return file;
}

TripleFiles readTriples(std::span<const std::string> paths, TextStore &store) {
  const std::vector<Synonyms> parts{
      {"head", "subject"}, {"relation", "predicate"}, {"tail", "object"}};
  std::vector<SharedTable> tables;
  Ids entities;
  Ids relations;
  TripleFiles files;
  for (const std::string &path : paths) {
    const Table &table = *tables.emplace_back(open(path, parts, Table::Header::IfAsWanted));
    requireWidth(table, 3, 3, "a head, a relation and a tail");
    entities.append(table, columnFor(table, parts, 0));
    relations.append(table, columnFor(table, parts, 1));
    entities.append(table, columnFor(table, parts, 2));
    files.counts.push_back(static_cast<std::int32_t>(table.rowCount()));
  }
  files.entities = store.copy(entities.sort());
  files.relations = store.copy(relations.sort());

  std::size_t done = 0;
  for (const std::size_t count : files.counts) {
    for (std::size_t row = 0; row < count; ++row)
      files.triples.insert(files.triples.end(),
                           {entities.numbers[2 * done + row], relations.numbers[done + row],
                            entities.numbers[2 * done + count + row]});
    done += count;
  }
  return files;
}

} // namespace winnow::runtime
