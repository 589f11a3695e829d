// Reads the cells of a table as numbers.
#ifndef WINNOW_RUNTIME_TABLES_NUMBERS_H
#define WINNOW_RUNTIME_TABLES_NUMBERS_H

#include "runtime/files/ArrayReader.h"
#include "runtime/tables/Table.h"

#include <limits>
#include <optional>

namespace winnow::runtime {

inline constexpr double missingNumber = std::numeric_limits<double>::quiet_NaN();

/// Whether a cell is empty, or says that it has no value, as `NA` does.
bool isMissing(std::string_view cell);
/// Like `parseNumber`, but a comma too may mark the decimals.
std::optional<double> parseWithComma(std::string cell);

void readNumbers(const TextStore &store, std::span<const TextId> cells, std::span<double> numbers);

/// Fills `elements`, row after row, with i32, f32 or f64. Only the last may have gaps.
template <typename Target>
void readColumns(const SharedTable &table, std::span<const std::size_t> columns,
                 std::span<Target> elements, Gaps gaps);

} // namespace winnow::runtime

#endif
