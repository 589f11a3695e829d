// Reads the cells of a table as numbers.
#ifndef WINNOW_RUNTIME_TABLES_NUMBERS_H
#define WINNOW_RUNTIME_TABLES_NUMBERS_H

#include "runtime/support/TextStore.h"

#include <limits>
#include <optional>

namespace winnow::runtime {

inline constexpr double missingNumber = std::numeric_limits<double>::quiet_NaN();

/// Whether a cell is empty, or says that it has no value, as `NA` does.
bool isMissing(std::string_view cell);
/// Like `parseNumber`, but a comma too may mark the decimals.
std::optional<double> parseWithComma(std::string cell);

/// A comma is a decimal mark if some cell shows that it cannot be one for thousands.
struct Commas {
  void requireClear() const;

  std::string doubt; ///< The place and the text of the first cell with a comma.
  bool markDecimals = false;
};

void readNumbers(const TextStore &store, std::span<const TextId> cells, std::span<double> numbers);
/// Likewise for one column of several, which settle together what their commas mean.
void readNumbers(const TextStore &store, std::span<const TextId> cells, std::span<double> numbers,
                 Commas &commas);

} // namespace winnow::runtime

#endif
