// Reads the cells of a table as numbers.
#ifndef WINNOW_RUNTIME_TABLES_NUMBERS_H
#define WINNOW_RUNTIME_TABLES_NUMBERS_H

#include "runtime/text/TextStore.h"

namespace winnow::runtime {

/// A missing value is NaN. A comma is a decimal mark if some cell shows that it cannot be one for
/// thousands.
void readNumbers(const TextStore &store, std::span<const TextId> cells, std::span<double> numbers);

} // namespace winnow::runtime

#endif
