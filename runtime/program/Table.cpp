#include "runtime/program/Table.h"

#include "runtime/program/ArrayHeader.h"
#include "runtime/program/Elements.h"
#include "runtime/program/Failure.h"
#include "runtime/program/OutputFile.h"

#include <array>
#include <charconv>
#include <iomanip>
#include <sstream>

namespace winnow::runtime {
namespace {

using Columns = std::list<Table::Column>;

/// Appends cells, each followed by a comma until its line is ended.
class CsvText {
public:
  void addHeading(const std::string &heading) {
    if (heading.find_first_of(",\"\r\n") == std::string::npos)
      text += heading;
    else
      text += (std::ostringstream() << std::quoted(heading, '"', '"')).str();
    text += ',';
  }

  void addNumber(auto number) {
    std::array<char, 32> digits{};
    text.append(digits.data(), std::to_chars(digits.begin(), digits.end(), number).ptr);
    text += ',';
  }

  void endLine() {
    if (text.ends_with(','))
      text.pop_back();
    text += '\n';
  }

  std::string text;
};

std::string toCsv(const Columns &columns, const std::string &path) {
  const std::int32_t rows = columns.empty() ? 0 : columns.front().values.rowCount();
  CsvText csv;
  for (const auto &[name, values] : columns) {
    if (values.rowCount() != rows)
      fail("cannot write {}: column `{}` has {} rows, but column `{}` has {}", path,
           columns.front().name, rows, name, values.rowCount());
    if (values.rank() <= 1)
      csv.addHeading(name);
    else
      for (std::ptrdiff_t index = 0; index < values.rowStride(); ++index)
        csv.addHeading(std::format("{}_{}", name, index));
  }
  csv.endLine();

  for (std::int32_t row = 0; row < rows; ++row) {
    for (const Table::Column &column : columns)
      visitElements(column.values, [&, width = column.values.rowStride()](const auto *first) {
        for (const auto number : std::span(first + row * width, width))
          csv.addNumber(number);
      });
    csv.endLine();
  }
  return std::move(csv.text);
}

std::string toNpy(const Columns &columns, const std::string &path) {
  if (columns.size() != 1)
    fail("cannot write {}: an NPY file holds one array, not {}; write CSV instead", path,
         columns.size());
  const Tensor &array = columns.front().values;
  return npyHeaderFor(array).append(array.data<char>(), array.size() * sizeOf(array.type()));
}

} // namespace

void Table::addColumn(WinnowContext &context, const char *name, const Tensor &values) {
  Column &column = columns.emplace_back();
  column.name = name;
  check(context, winnow_copy(&context, &values, &column.values));
}

void Table::write(const std::filesystem::path &path) {
  const Columns given = std::exchange(columns, {});
  if (path.extension() == ".csv")
    writeFile(path, toCsv(given, path));
  else if (path.extension() == ".npy")
    writeFile(path, toNpy(given, path));
  else
    fail("cannot write {}: the name must end in .csv or .npy", path.string());
}

} // namespace winnow::runtime
