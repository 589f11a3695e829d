#include "runtime/tables/LabelFiles.h"

#include "runtime/files/ArrayReader.h"
#include "runtime/files/TextArray.h"
#include "runtime/support/Characters.h"
#include "runtime/support/Failure.h"
#include "runtime/support/Format.h"
#include "runtime/support/Formatted.h"
#include "runtime/tables/Ids.h"
#include "runtime/tables/Roles.h"

#include <algorithm>
#include <cstring>
#include <ranges>

namespace winnow::runtime {
namespace {

struct Labels {
  std::vector<std::string> distinct;
  std::vector<std::int32_t> codes; ///< Which of those each row has.
};

Labels labelsIn(const auto &cells) {
  Dictionary seen;
  std::vector<std::int32_t> codes(cells.size());
  std::ranges::transform(cells, codes.begin(), [&](const auto &cell) { return seen.add(cell); });
  return {{seen.texts().begin(), seen.texts().end()}, std::move(codes)};
}

/// Only the distinct numbers are spelled. Until then, each goes by its bytes.
Labels labelsIn(ArrayReader reader) {
  std::vector<std::int32_t> numbers(reader.rowCount());
  reader.readRows(0, std::span(numbers));
  reader.finish();
  Labels labels = labelsIn(std::views::transform(numbers, [](const std::int32_t &number) {
    return std::string_view(reinterpret_cast<const char *>(&number), sizeof number);
  }));
  for (std::string &label : labels.distinct) {
    std::int32_t number = 0;
    std::memcpy(&number, label.data(), sizeof number);
    label = std::to_string(number);
  }
  return labels;
}

/// Numbers from 1 to the number of classes, with the last among them, as numbers from 0.
void countFromZero(std::vector<std::string> &labels, std::span<const std::string> classes) {
  std::vector<double> numbers;
  numbers.reserve(labels.size());
  for (const std::string &label : labels)
    numbers.push_back(parseNumber(label).value_or(0));
  if (numbers.empty() || std::ranges::min(numbers) < 1 ||
      std::ranges::max(numbers) != static_cast<double>(classes.size()) ||
      std::ranges::any_of(classes, [](const std::string &name) { return !!parseNumber(name); }))
    return;
  std::ranges::transform(numbers, labels.begin(), [](double x) { return formatExactly(x - 1); });
}

std::vector<std::int32_t> classesOf(Labels labels, bool mayCountFromOne, ClassCoding &coding,
                                    const ClassCoding::Locate &placeOfRow) {
  const auto locate = [&](std::size_t code) {
    return placeOfRow(std::ranges::find(labels.codes, static_cast<std::int32_t>(code)) -
                      labels.codes.begin());
  };
  for (std::size_t code = 0; code < labels.distinct.size(); ++code)
    if (coding.abstains(labels.distinct[code]))
      fail("{} holds {}, but each example needs a label; fill it in, or remove the row",
           locate(code),
           trim(labels.distinct[code]).empty() ? "nothing" : formatName(labels.distinct[code]));
  if (mayCountFromOne)
    countFromZero(labels.distinct, coding.classNames());
  coding.learn(labels.distinct, false, locate);
  const std::vector<std::int32_t> classes = coding.classesOf(labels.distinct, locate);
  for (std::int32_t &code : labels.codes)
    code = classes[code];
  return std::move(labels.codes);
}

std::vector<std::int32_t> readArray(InputFile file, const LabelRequest &request,
                                    ClassCoding &coding) {
  ArrayHeader header = readArrayHeader(file);
  if (holdsTexts(header))
    file.requireWhole();
  Labels labels = holdsTexts(header) ? labelsIn(readTexts(file, header))
                                     : labelsIn(ArrayReader(std::move(header), std::move(file), 1));
  return classesOf(std::move(labels), request.mayCountFromOne, coding,
                   [&](std::size_t row) { return formatted("{}: row {}", request.path, row); });
}

std::vector<std::int32_t> readColumn(const Table &table, const LabelRequest &request,
                                     ClassCoding &coding, const TextStore &store) {
  const std::size_t column = requireLabels(table);
  std::vector<std::string_view> cells = table.read(column);

  // A lone column may have no heading, or the 0 that pandas writes for one.
  const bool isAlone = table.names().size() == 1;
  const std::string &heading = table.names()[column];
  const bool recurs = std::ranges::count(cells, fold(heading), fold) > 0 ||
                      std::ranges::count(coding.classNames(), fold(heading), fold) > 0;
  const bool startsAbove = isAlone && table.hasHeader() && recurs && cells.size() != request.rows;
  const bool hasZeroHeading =
      isAlone && !table.hasHeader() && cells.front() == "0" && cells.size() - 1 == request.rows;
  const std::size_t first = hasZeroHeading ? 1 : 0;

  if (startsAbove)
    cells.insert(cells.begin(), heading);
  std::vector<std::int32_t> classes =
      classesOf(labelsIn(std::span(cells).subspan(first)), request.mayCountFromOne, coding,
                [&](std::size_t row) {
                  return startsAbove && row == 0
                             ? table.path() + ": the first row"
                             : table.placeOf(row + first - (startsAbove ? 1 : 0), column);
                });

  const std::optional<std::size_t> ids = findIds(table, {column});
  if (!ids || request.ids.empty())
    return classes;
  const std::vector<std::string> wanted = store.strings(request.ids);
  std::vector<std::int32_t> matched = byItem(table, *ids, classes, wanted);
  if (const auto lacking = std::ranges::find(matched, -1); lacking != matched.end())
    fail("{}: there is no label for {}", table.path(),
         formatName(wanted[lacking - matched.begin()]));
  return matched;
}

std::vector<std::int32_t> readFile(const LabelRequest &request, ClassCoding &coding,
                                   const TextStore &store) {
  InputFile file(request.path);
  if (isArray(file))
    return readArray(std::move(file), request, coding);
  Table table(std::move(file), std::array{givenLabelColumn()}, Table::Header::UnlessAllNumbers);
  table.dropEmptyRows();
  return readColumn(table, request, coding, store);
}

} // namespace

std::vector<std::int32_t> codeLabels(std::span<const TextId> cells, ClassCoding &coding,
                                     const TextStore &store) {
  return classesOf(labelsIn(store.strings(cells)), false, coding,
                   [&](std::size_t row) { return store.placeOf(cells[row]); });
}

std::vector<std::int32_t> readLabels(const LabelRequest &request, ClassCoding &coding,
                                     const TextStore &store) {
  std::vector<std::int32_t> classes = request.table
                                          ? readColumn(*request.table, request, coding, store)
                                          : readFile(request, coding, store);
  if (request.rows && classes.size() != request.rows)
    fail("{}: there are {} labels for {} examples", request.path, classes.size(), *request.rows);
  return classes;
}

} // namespace winnow::runtime
