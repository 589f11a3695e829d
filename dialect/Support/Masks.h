// What a mask over the columns of a matrix picks in each row.
#ifndef WINNOW_DIALECT_SUPPORT_MASKS_H
#define WINNOW_DIALECT_SUPPORT_MASKS_H

#include "dialect/Support/Terms.h"

namespace winnow::ir {

/// The one position along `columns` at which `mask` can hold, if it compares them with an index.
std::optional<Term> onlyColumnOf(TermBuilder &terms, const Term &mask, Axis columns);

/// At how many `columns` the mask holds, as a float of the given type.
Term countWhere(TermBuilder &terms, const Term &mask, Axis columns, mlir::Type type);

} // namespace winnow::ir

#endif
