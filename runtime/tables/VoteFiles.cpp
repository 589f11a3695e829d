#include "runtime/tables/VoteFiles.h"

#include "runtime/support/Characters.h"
#include "runtime/support/Failure.h"
#include "runtime/support/Format.h"
#include "runtime/tables/Ids.h"
#include "runtime/tables/Roles.h"

#include <algorithm>
#include <numeric>

namespace winnow::runtime {
namespace {

class VoteReader {
public:
  /// Without `arrays`, it only fills in `outline`.
  VoteReader(std::span<const TextId> sources, ClassCoding &coding, TextStore &store,
             const VoteArrays *arrays)
      : known(store.strings(sources)), coding(coding), store(store), arrays(arrays) {
    for (std::int32_t number = 0; const std::string &name : known) {
      knownByName.insert_or_assign(name, number);
      knownByName.emplace(fold(name), number++);
    }
  }

  VoteNames read(const char *path) {
    InputFile file(path);
    if (isNpy(file))
      return readArray(std::move(file));
    Table table(std::move(file), std::array{itemColumn(), sourceColumn(), labelColumn()});
    outline.form = isLong(table) ? VoteOutline::Form::Long : VoteOutline::Form::Wide;
    return isLong(table) ? readLong(table) : readWide(table);
  }

  VoteOutline outline;

private:
  void take(LabelMatrix &matrix) {
    if (arrays)
      storeVotes(matrix, *arrays);
    else
      outline.labels = matrix.distinctLabels();
  }

  VoteNames readArray(InputFile file) {
    const std::string path = file.path();
    ArrayReader reader(std::move(file), 2);
    if (reader.description().shape.size() > 2 || reader.rowCount() * reader.columnCount() == 0)
      fail("{}: votes must be a matrix, with a row for each item and a column for each source",
           path);
    if (!known.empty() && known.size() != reader.columnCount())
      fail("{}: the file has {} sources, but {} are expected", path, reader.columnCount(),
           known.size());
    ArrayLabels matrix(std::move(reader), coding);
    take(matrix);
    return {numerals(matrix.rows), known.empty() ? numerals(matrix.columns) : store.intern(known)};
  }

  /// `place` starts the message if the source is unknown.
  std::int32_t knownSource(std::string_view name, const std::function<std::string()> &place) const {
    for (const std::string &key : {std::string(name), fold(name)})
      if (const auto found = knownByName.find(key); found != knownByName.end())
        return found->second;
    fail("{} has the source {}, which is unknown; the sources are {}", place(), formatName(name),
         formatNames(known));
  }

  VoteNames readLong(Table &table) {
    const std::size_t sourcesAt = table.require(sourceColumn());
    const std::size_t labelsAt = table.require(labelColumn());
    const std::optional<std::size_t> itemsAt = findItems(table, sourcesAt);
    table.dropEmptyRows();
    Ids items(table, itemsAt ? *itemsAt : table.require(itemColumn()));
    Ids sources(table, sourcesAt);
    VoteNames names{store.copy(items.sort()),
                    known.empty() ? store.copy(sources.sort()) : store.intern(known)};
    if (!known.empty()) {
      std::vector<std::int32_t> places;
      for (const std::string_view name : sources.distinct.texts())
        places.push_back(knownSource(name, [&] {
          const auto row = std::ranges::find(sources.numbers, std::ssize(places));
          return table.placeOf(row - sources.numbers.begin(), sourcesAt);
        }));
      sources.renumber(places);
    }

    CellLabels cells(table, {labelsAt}, coding);
    if (!arrays) {
      take(cells);
      return names;
    }
    std::vector<Vote> votes;
    votes.reserve(table.rowCount());
    const std::vector<std::int32_t> labels = cells.readClasses(true);
    for (std::size_t row = 0; row < labels.size(); ++row)
      if (labels[row] >= 0)
        votes.push_back({items.numbers[row], sources.numbers[row], labels[row]});
    storeVotes(votes, names.items.size(), *arrays);
    return names;
  }

  VoteNames readWide(Table &table) {
    const bool hadEmptyRows = table.dropEmptyRows();
    const auto [itemsAt, sourcesAt] = findWideColumns(table, WideCells::Classes);
    // Where an empty cell abstains, an empty row is an item with no votes.
    if (hadEmptyRows && !itemsAt && table.hasGaps())
      table.restoreRows();

    VoteNames names{itemsAt ? distinctItems(table, *itemsAt, store) : numerals(table.rowCount()),
                    {}};
    std::vector<std::string> sources;
    Dictionary distinct;
    std::vector<std::optional<std::size_t>> columns(known.empty() ? sourcesAt.size()
                                                                  : known.size());
    for (const std::size_t column : sourcesAt) {
      const std::string &name = table.names()[column];
      if (name.empty())
        fail("{}: column {} has no name", table.path(), column + 1);
      const std::size_t number =
          known.empty() ? distinct.add(name)
                        : knownSource(name, [&] { return table.path() + ": the header"; });
      if (std::exchange(columns[number], column))
        fail("{}: more than one column is called {}", table.path(), formatName(name));
      sources.push_back(name);
    }
    names.sources = store.intern(known.empty() ? sources : known);
    CellLabels matrix(table, columns, coding);
    take(matrix);
    return names;
  }

  std::vector<std::string> known;
  std::unordered_map<std::string, std::int32_t> knownByName;
  ClassCoding &coding;
  TextStore &store;
  const VoteArrays *arrays;
};

} // namespace

bool isLong(const Table &table) {
  // Two of the three names are enough.
  return table.find(sourceColumn()) && (table.find(itemColumn()) || table.find(labelColumn()));
}

std::vector<TextId> distinctItems(const Table &table, std::size_t column, TextStore &store) {
  const Ids ids(table, column);
  for (std::size_t row = 0; row < ids.numbers.size(); ++row)
    if (std::cmp_not_equal(ids.numbers[row], row))
      fail("{} repeats the item {}; a table with a row for each vote needs the columns `item`, "
           "`worker` and `label`",
           table.placeOf(row, column), formatName(ids.distinct.texts()[ids.numbers[row]]));
  table.refuseTotals(column);
  return store.copy(ids.distinct.texts());
}

VoteNames readVotes(const char *path, std::span<const TextId> sources, ClassCoding &coding,
                    TextStore &store, const VoteArrays &arrays) {
  return VoteReader(sources, coding, store, &arrays).read(path);
}

VoteOutline outlineVotes(const char *path, ClassCoding &coding, TextStore &store) {
  VoteReader reader({}, coding, store, nullptr);
  reader.outline.names = reader.read(path);
  return std::move(reader.outline);
}

} // namespace winnow::runtime
