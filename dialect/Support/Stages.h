// A stage computes one stored array: a `linalg.generic`, a `winnow.scatter` or a `winnow.scan`.
// The first loop of a stage runs over its rows.
#ifndef WINNOW_DIALECT_SUPPORT_STAGES_H
#define WINNOW_DIALECT_SUPPORT_STAGES_H

#include "dialect/IR/Winnow.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

namespace winnow::ir {

/// Whether an array is a cheap function of its own positions, and so never worth storing.
bool isFormula(mlir::Value value);

/// Whether a function costs about one instruction.
bool isCheap(Fn fn);

bool isStage(mlir::Operation *op);

/// A `tensor.empty` that carries `extents`. A reduction takes one as its first input.
mlir::Value buildShape(mlir::OpBuilder &builder, mlir::Location loc, mlir::ValueRange extents,
                       mlir::Type element);

/// Builds a stage whose result has the loops in `kept`. `body` takes one argument for each of
/// `inputs`, which `maps` index, and computes `element`; `kind` combines it along the other loops.
mlir::linalg::GenericOp buildStage(mlir::OpBuilder &builder, mlir::Location loc,
                                   mlir::ValueRange extents, llvm::ArrayRef<unsigned> kept,
                                   Reduction kind, mlir::ValueRange inputs,
                                   llvm::ArrayRef<Subscripts::List> maps,
                                   std::unique_ptr<mlir::Block> body, mlir::Value element);

llvm::SmallVector<mlir::Value> loopExtents(mlir::Operation *stage);
/// The loop that runs along each dimension of the stage's result.
Subscripts::List resultLoops(mlir::Operation *stage);
llvm::SmallVector<mlir::Value> resultExtents(mlir::Operation *stage);

/// One place where a stage reads an array.
struct Access {
  mlir::Value array;
  /// For each dimension, the loop that runs along it, or nothing if the index is computed.
  llvm::SmallVector<std::optional<unsigned>> loops;

  [[nodiscard]] bool followsRows() const { return !loops.empty() && loops.front() == 0U; }
  [[nodiscard]] bool isIdentity(size_t loopCount) const;
};
llvm::SmallVector<Access> accessesOf(mlir::Operation *stage);

/// The loop along which a stage's widest input lies in memory.
unsigned innermostLoop(mlir::Operation *stage);

/// Whether a stage gives a number for each column of its input.
bool reducesColumns(mlir::Operation *stage);

bool isElementwise(mlir::Operation *stage);

/// How a stage combines its elements, if it has reduction loops.
std::optional<Reduction> reductionOf(mlir::linalg::GenericOp stage);
/// The value in the body that a stage stores or combines at each position.
mlir::Value elementOf(mlir::linalg::GenericOp stage);

/// The factors in the body of a matrix product, whose loops are rows, columns and depth.
struct Factors {
  mlir::Value left;  ///< Varies along rows and depth.
  mlir::Value right; ///< Varies along columns and depth.
};
std::optional<Factors> factorsOfProduct(mlir::Operation *op);

} // namespace winnow::ir

#endif
