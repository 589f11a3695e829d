#include "runtime/tables/Numbers.h"

#include "runtime/support/Characters.h"
#include "runtime/support/Failure.h"
#include "runtime/support/Format.h"
#include "runtime/support/Formatted.h"
#include "runtime/support/Parallel.h"

#include <algorithm>
#include <atomic>
#include <cmath>

namespace winnow::runtime {
namespace {

constexpr std::size_t cellsPerTask = 1 << 14;
constexpr std::size_t rowsInCache = 512;

bool mayGroupThousands(std::string_view cell, double number) {
  const std::string_view text = trim(cell);
  return text.size() - text.find(',') == 4 && std::abs(number) >= 1 && std::abs(number) < 1000;
}

/// A comma is a decimal mark if some cell shows that it cannot be one for thousands.
struct Commas {
  void requireClear() const {
    if (!doubt.empty() && !markDecimals)
      fail("{}, whose comma may mark decimals or thousands; write numbers without commas", doubt);
  }

  std::string doubt; ///< The place and the text of the first cell with a comma.
  bool markDecimals = false;
};

void readCells(const TextStore &store, std::span<const TextId> cells, std::span<double> numbers,
               Commas &commas) {
  inParallel(cells.size(), cellsPerTask, [&](Range range) {
    TextStore::Digits digits;
    for (std::size_t index = range.first; index < range.end(); ++index)
      numbers[index] = parseNumber(store.view(cells[index], digits)).value_or(missingNumber);
  });

  for (std::size_t index = 0; index < cells.size(); ++index) {
    if (!std::isnan(numbers[index]))
      continue;
    const std::string cell = store.string(cells[index]);
    if (const std::optional<double> number = parseWithComma(cell)) {
      numbers[index] = *number;
      commas.markDecimals |= !mayGroupThousands(cell, *number);
      if (commas.doubt.empty())
        commas.doubt = formatted("{} holds {}", store.placeOf(cells[index]), formatName(cell));
    } else if (const std::string word = fold(cell); word == "true" || word == "false") {
      numbers[index] = word == "true" ? 1 : 0;
    } else if (!isMissing(cell)) {
      fail("{} holds {}, which is not a number", store.placeOf(cells[index]), formatName(cell));
    }
  }
}

/// Reads the columns that hold only plain numbers that fit, and gives the places of the others.
template <typename Target>
std::vector<std::size_t> readPlainColumns(const Table &table, std::span<const std::size_t> columns,
                                          std::span<Target> elements, Gaps gaps) {
  std::vector texts(columns.begin(), columns.end());
  std::erase_if(texts, [&](std::size_t column) { return table.storesNumbers(column); });
  table.prepare(texts);
  std::vector<std::atomic<bool>> isOdd(columns.size());
  inParallel(table.rowCount(), rowsInCache, [&](Range rows) {
    std::array<double, rowsInCache> buffer{};
    const std::span numbers(buffer.data(), rows.count);
    for (std::size_t place = 0; place < columns.size(); ++place) {
      if (isOdd[place])
        continue;
      table.read(columns[place], rows, numbers);
      // In a column of text, NaN may also stand for a number that is spelled otherwise.
      const bool fits = gaps == Gaps::Allowed && table.storesNumbers(columns[place])
                            ? std::ranges::none_of(numbers, [](double x) { return std::isinf(x); })
                            : surelyFit<Target, double>(numbers);
      if (!fits)
        isOdd[place] = true;
      for (std::size_t row = 0; fits && row < rows.count; ++row)
        elements[(rows.first + row) * columns.size() + place] = static_cast<Target>(numbers[row]);
    }
  });
  std::vector<std::size_t> others;
  for (std::size_t place = 0; place < columns.size(); ++place)
    if (isOdd[place])
      others.push_back(place);
  return others;
}

} // namespace

bool isMissing(std::string_view cell) {
  constexpr std::array<std::string_view, 6> marks{"", "na", "n/a", "#n/a", "nan", "null"};
  return std::ranges::find(marks, fold(cell)) != marks.end();
}

std::optional<double> parseWithComma(std::string cell) {
  std::ranges::replace(cell, ',', '.');
  return parseNumber(cell);
}

void readNumbers(const TextStore &store, std::span<const TextId> cells, std::span<double> numbers) {
  Commas commas;
  readCells(store, cells, numbers, commas);
  commas.requireClear();
}

template <typename Target>
void readColumns(const SharedTable &table, std::span<const std::size_t> columns,
                 std::span<Target> elements, Gaps gaps) {
  Commas commas;
  for (const std::size_t place : readPlainColumns(*table, columns, elements, gaps)) {
    TextStore passing; // The program's store would keep every cell.
    const std::vector<TextId> cells = adoptColumn(passing, table, columns[place]);
    std::vector<double> numbers(cells.size());
    readCells(passing, cells, numbers, commas);
    for (std::size_t row = 0; row < cells.size(); ++row) {
      if (std::isnan(numbers[row])) {
        if (gaps == Gaps::Refused)
          fail("{} has no value; fill it in, or remove the row", passing.placeOf(cells[row]));
      } else if (const char *objection = objectionTo<Target>(numbers[row])) {
        fail("{} holds {}, which {}", passing.placeOf(cells[row]),
             formatName(passing.string(cells[row])), objection);
      }
      elements[row * columns.size() + place] = static_cast<Target>(numbers[row]);
    }
  }
  commas.requireClear();
}

template void readColumns(const SharedTable &, std::span<const std::size_t>,
                          std::span<std::int32_t>, Gaps);
template void readColumns(const SharedTable &, std::span<const std::size_t>, std::span<float>,
                          Gaps);
template void readColumns(const SharedTable &, std::span<const std::size_t>, std::span<double>,
                          Gaps);

} // namespace winnow::runtime
