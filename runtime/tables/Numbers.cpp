#include "runtime/tables/Numbers.h"

#include "runtime/support/Characters.h"
#include "runtime/support/Failure.h"
#include "runtime/support/Format.h"
#include "runtime/support/Formatted.h"
#include "runtime/support/Parallel.h"

#include <algorithm>
#include <cmath>

namespace winnow::runtime {
namespace {

constexpr std::size_t cellsPerTask = 1 << 14;

bool mayGroupThousands(std::string_view cell, double number) {
  const std::string_view text = trim(cell);
  return text.size() - text.find(',') == 4 && std::abs(number) >= 1 && std::abs(number) < 1000;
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
  readNumbers(store, cells, numbers, commas);
  commas.requireClear();
}

void Commas::requireClear() const {
  if (!doubt.empty() && !markDecimals)
    fail("{}, whose comma may mark decimals or thousands; write numbers without commas", doubt);
}

void readNumbers(const TextStore &store, std::span<const TextId> cells, std::span<double> numbers,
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

} // namespace winnow::runtime
