// Products seen as lists of factors.
#ifndef WINNOW_DIALECT_SUPPORT_PRODUCTS_H
#define WINNOW_DIALECT_SUPPORT_PRODUCTS_H

#include "dialect/Support/Terms.h"

namespace winnow::ir {

/// Splits the products in `term` that vary along `axes`.
llvm::SmallVector<Term> factorsOf(TermBuilder &terms, const Term &term, llvm::ArrayRef<Axis> axes);

Term productOf(TermBuilder &terms, llvm::ArrayRef<Term> factors, mlir::Type element);

/// Sums a product, with its constant factors taken out. What was divided by its own sum sums to 1.
Term sumOfProduct(TermBuilder &terms, const Term &product, llvm::ArrayRef<Axis> over);

} // namespace winnow::ir

#endif
