// The functions of `winnow.map` as upstream scalar ops, for the host and for kernels alike.
#ifndef WINNOW_DIALECT_SUPPORT_SCALARS_H
#define WINNOW_DIALECT_SUPPORT_SCALARS_H

#include "dialect/IR/Winnow.h"
#include "winnow/winnow.h"

namespace winnow::ir {

mlir::Value buildConstant(mlir::OpBuilder &builder, mlir::Location loc, mlir::Type type,
                          double value);

/// Builds `fn(operands)` of type `result`, folding constants.
mlir::Value buildScalar(mlir::OpBuilder &builder, mlir::Location loc, Fn fn,
                        mlir::ValueRange operands, mlir::Type result);

std::optional<double> constantValue(mlir::Value value);

/// Whether two sizes are known to be equal.
bool sameExtent(mlir::Value a, mlir::Value b);

Fn combinerOf(Reduction kind);
double identityOf(Reduction kind, mlir::Type type);
double largestFinite(mlir::Type type);

WinnowType runtimeTypeOf(mlir::Type element);

} // namespace winnow::ir

#endif
