#include "runtime/tables/FeatureFiles.h"

#include "runtime/files/ArrayReader.h"
#include "runtime/modules/Cluster.h"
#include "runtime/support/Characters.h"
#include "runtime/support/Elements.h"
#include "runtime/support/Format.h"
#include "runtime/tables/Ids.h"
#include "runtime/tables/Numbers.h"
#include "runtime/tables/Roles.h"

#include <algorithm>

namespace winnow::runtime {
namespace {

/// The class in a heading such as `p_cat` or `Probability 2`.
std::optional<std::string> classIn(const std::string &heading) {
  const std::size_t gap = heading.find_first_of("_ .");
  constexpr std::array<std::string_view, 6> starts{"p",     "prob",        "probs",
                                                   "proba", "probability", "pred"};
  if (gap == std::string::npos || std::ranges::count(starts, fold(heading.substr(0, gap))) == 0)
    return std::nullopt;
  return heading.substr(gap + 1);
}

int rankOf(Numbers kind) { return kind == Numbers::Vector || kind == Numbers::Labels ? 1 : 2; }

class FeatureTable {
public:
  FeatureTable(InputFile file, const FeatureRequest &request, TextStore &store)
      : request(request), store(store) {
    if (const auto known = store.strings(request.known);
        known != store.strings(numerals(known.size())))
      for (const std::string &name : known)
        wanted.push_back({name});
    const bool isLabels = request.kind == Numbers::Labels;
    const bool seeksLabels = isLabels || (request.holdsLabels && wanted.empty());
    table = std::make_shared<Table>(
        std::move(file), seeksLabels ? std::vector<Synonyms>{givenLabelColumn()} : wanted,
        Table::Header::UnlessData, isLabels ? Table::Style::Spreadsheet : Table::Style::Spaced);
    table->dropEmptyRows();
    chooseColumns();
    if (ids)
      table->refuseTotals(*ids);
  }

  template <typename Target>
  void read(WinnowContext &context, Tensor &values) const {
    std::vector shape{table->rowCount(), columns.size()};
    shape.resize(rankOf(request.kind));
    readColumns(table, columns, resize<Target>(context, values, shape), Gaps::Refused);
  }

  [[nodiscard]] FeatureFile describe() const {
    FeatureFile found{{}, numerals(columns.size()), table};
    if (ids)
      found.ids = store.copy(table->read(*ids));
    std::vector<std::string> headings;
    for (const std::size_t column : columns) {
      const std::string &name = table->names()[column];
      headings.push_back(request.kind == Numbers::Probabilities ? classIn(name).value_or(name)
                                                                : name);
    }
    if (table->hasHeader() && headings != store.strings(found.columns))
      found.columns = store.intern(headings);
    return found;
  }

private:
  void chooseColumns() {
    if (request.kind == Numbers::Labels)
      columns = {requireLabels(*table)};
    for (const Synonyms &name : wanted)
      if (table->hasHeader())
        columns.push_back(table->require(name));
    if (!columns.empty()) {
      ids = findIds(*table, columns);
      return;
    }
    std::vector<std::size_t> labels;
    if (request.kind != Numbers::Vector)
      labels = findLabelColumns(*table, request.holdsLabels);
    ids = findIds(*table, labels);
    columns = findMeasures(*table, labels);

    const auto isPlain = [&](std::size_t column) { return !classIn(table->names()[column]); };
    if (request.kind == Numbers::Probabilities &&
        std::ssize(columns) - std::ranges::count_if(columns, isPlain) >= 2)
      std::erase_if(columns, isPlain);
    if (columns.empty() || (request.kind == Numbers::Vector && columns.size() > 1))
      fail("{}: there must be {} of numbers, but the table has {}", table->path(),
           request.kind == Numbers::Vector ? "one column" : "columns", formatNames(table->names()));
    if (request.kind == Numbers::Features)
      noteOmissions();
  }

  void noteOmissions() const {
    std::vector<std::string> omitted;
    for (std::size_t column = 0; column < table->names().size(); ++column)
      if (!std::ranges::binary_search(columns, column) && !table->names()[column].empty())
        omitted.push_back(table->names()[column]);
    // The shards of a stream would all say the same.
    static std::vector<std::string> noted;
    if (!omitted.empty() && std::exchange(noted, omitted) != omitted && cluster().isFirst())
      std::fprintf(stderr, "note: %s: the features are all the columns but %s\n",
                   table->path().c_str(), formatNames(omitted).c_str());
  }

  const FeatureRequest &request;
  TextStore &store;
  std::vector<Synonyms> wanted;
  SharedTable table;
  std::optional<std::size_t> ids;
  std::vector<std::size_t> columns;
};

} // namespace

FeatureFile readFeatures(const FeatureRequest &request, TextStore &store, WinnowContext &context,
                         Tensor &values) {
  InputFile file(request.path);
  if (isArray(file)) {
    ArrayReader reader(std::move(file), rankOf(request.kind));
    reader.readAll(context, request.type, values);
    return {{}, numerals(reader.columnCount()), nullptr};
  }
  const FeatureTable table(std::move(file), request, store);
  if (request.type == WINNOW_I32)
    table.read<std::int32_t>(context, values);
  else if (request.type == WINNOW_F32)
    table.read<float>(context, values);
  else
    table.read<double>(context, values);
  return table.describe();
}

} // namespace winnow::runtime
