// Loops and branches that the program really runs, where the rest of the language computes every
// side of an `if` and unrolls every recursion.
#ifndef WINNOW_COMPILER_FRONTEND_CONTROLFLOW_H
#define WINNOW_COMPILER_FRONTEND_CONTROLFLOW_H

#include "compiler/frontend/Evaluator.h"

namespace winnow::frontend {

/// Arrays, in lists and records, that a loop carries from one turn to the next. Their first values
/// fix their types and shapes.
class Carried {
public:
  Carried(Evaluator &evaluator, const Object &first);

  [[nodiscard]] llvm::SmallVector<mlir::Value> firstValues() const;
  /// The state in which the arrays are `values`.
  [[nodiscard]] Object holding(mlir::ValueRange values) const;
  /// The tensors of the state `next`, which `source` gave.
  llvm::SmallVector<mlir::Value> valuesOf(const Object &next, const std::string &source);

private:
  void collect(const Object &old, const Object &next, const std::string &source,
               llvm::SmallVectorImpl<mlir::Value> &values);

  Evaluator &e;
  Object initial;
};

/// `iterate(count, state, fn(state, turn))`
Object iterate(Evaluator &e, llvm::ArrayRef<Object> inputs);
/// `either(condition, fn(), fn())`
Object either(Evaluator &e, llvm::ArrayRef<Object> inputs);

} // namespace winnow::frontend

#endif
