// The `ignore`, `remember`, `select` and `minimize` clauses, which training and exported kernels
// share.
#ifndef WINNOW_COMPILER_FRONTEND_OBJECTIVE_H
#define WINNOW_COMPILER_FRONTEND_OBJECTIVE_H

#include "compiler/frontend/Evaluator.h"

namespace winnow::frontend {

/// What one model is charged on one batch.
struct Charge {
  Array rowLosses;
  std::optional<Array> kept;
  Array mean; ///< Over the kept rows.
};

class Objective {
public:
  Objective(Evaluator &evaluator, const ast::Clauses &clauses, Scope &scope, Array given);

  /// Updates what the scope holds for each `remember` clause, and gives the new values.
  Record remember(llvm::ArrayRef<Array> logits);
  /// Applies the selection, if there is one, to the logits of each model.
  void select(llvm::ArrayRef<Array> logits);
  std::vector<Charge> charge(llvm::ArrayRef<Array> logits);
  Array total(llvm::ArrayRef<Charge> charges);

private:
  /// `values` with exactly one element for each row of the batch.
  Array perRow(const Object &values, const std::string &what);

  Evaluator &evaluator;
  const ast::Clauses &clauses;
  Scope &scope;
  Array labels;
  std::optional<Array> labelled; ///< The rows whose label is not ignored.
  std::vector<Array> masks;
};

/// The record that a `remember` clause names.
Record evaluateMemory(Evaluator &evaluator, const ast::Field &clause, Scope &scope);

/// Stops if `values` holds a NaN or an infinity.
void requireFinite(Evaluator &evaluator, const Array &values, const std::string &message);

} // namespace winnow::frontend

#endif
