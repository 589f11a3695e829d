#include "runtime/tables/LabelFiles.h"

#include "runtime/program/Failure.h"
#include "runtime/program/Format.h"
#include "runtime/program/Formatted.h"
#include "runtime/program/TextArray.h"
#include "runtime/tables/Gold.h"
#include "runtime/tables/LabelMatrix.h"
#include "runtime/tables/Roles.h"
#include "runtime/text/Characters.h"

#include <algorithm>
#include <unordered_map>

namespace winnow::runtime {
namespace {

/// The labels of a file, each distinct one stored once.
struct Labels {
  void add(std::string_view label) {
    const auto [entry, isNew] = codesByLabel.try_emplace(std::string(label), distinct.size());
    if (isNew)
      distinct.emplace_back(label);
    codes.push_back(entry->second);
  }

  std::vector<std::string> distinct;
  std::unordered_map<std::string, std::int32_t> codesByLabel;
  std::vector<std::int32_t> codes; ///< For each row.
};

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
  Labels labels;
  if (ArrayHeader header = readArrayHeader(file); holdsTexts(header)) {
    file.requireWhole();
    for (const std::string &label : readTexts(file, header))
      labels.add(label);
  } else {
    ArrayReader reader(std::move(header), std::move(file), 1);
    std::vector<std::int32_t> numbers(reader.rowCount());
    reader.readRows(0, std::span(numbers));
    reader.finish();
    TextStore::Digits digits;
    for (const std::int32_t number : numbers)
      labels.add({digits.data(), std::to_chars(digits.begin(), digits.end(), number).ptr});
  }
  return classesOf(std::move(labels), request.mayCountFromOne, coding,
                   [&](std::size_t row) { return formatted("{}: row {}", request.path, row); });
}

std::vector<std::int32_t> readTable(InputFile file, const LabelRequest &request,
                                    ClassCoding &coding, const TextStore &store) {
  Table table(std::move(file), std::array{givenLabelColumn()}, Table::Header::UnlessAllNumbers);
  table.dropEmptyRows();
  const std::size_t column = requireLabels(table);
  const std::vector<std::string_view> cells = table.read(column);

  // A lone column may have no heading, or the 0 that pandas writes for one.
  const bool isAlone = table.names().size() == 1;
  const std::string &heading = table.names()[column];
  const bool recurs = std::ranges::count(cells, fold(heading), fold) > 0 ||
                      std::ranges::count(coding.classNames(), fold(heading), fold) > 0;
  const bool startsAbove = isAlone && table.hasHeader() && recurs && cells.size() != request.rows;
  const bool hasZeroHeading =
      isAlone && !table.hasHeader() && cells.front() == "0" && cells.size() - 1 == request.rows;
  const std::size_t first = hasZeroHeading ? 1 : 0;

  Labels labels;
  if (startsAbove)
    labels.add(heading);
  for (const std::string_view cell : std::span(cells).subspan(first))
    labels.add(cell);
  std::vector<std::int32_t> classes =
      classesOf(std::move(labels), request.mayCountFromOne, coding, [&](std::size_t row) {
        return startsAbove && row == 0 ? table.path() + ": the first row"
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

} // namespace

std::vector<std::int32_t> codeLabels(std::span<const TextId> cells, ClassCoding &coding,
                                     const TextStore &store) {
  Labels labels;
  for (const TextId cell : cells)
    labels.add(store.string(cell));
  return classesOf(std::move(labels), false, coding,
                   [&](std::size_t row) { return store.placeOf(cells[row]); });
}

std::vector<std::int32_t> readLabels(const LabelRequest &request, ClassCoding &coding,
                                     const TextStore &store) {
  InputFile file(request.path);
  std::vector<std::int32_t> classes = isArray(file)
                                          ? readArray(std::move(file), request, coding)
                                          : readTable(std::move(file), request, coding, store);
  if (request.rows && classes.size() != request.rows)
    fail("{}: there are {} labels for {} examples", request.path, classes.size(), *request.rows);
  return classes;
}

} // namespace winnow::runtime
