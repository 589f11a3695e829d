// The `validate` and `patience` clauses.
#ifndef WINNOW_COMPILER_FRONTEND_EARLYSTOPPING_H
#define WINNOW_COMPILER_FRONTEND_EARLYSTOPPING_H

#include "compiler/frontend/Evaluator.h"

namespace winnow::frontend {

/// The epoch with the lowest validation score so far.
struct BestEpoch {
  Object weights;
  Array score;
  Array epoch;
  Array isOverdue; ///< 1 once patience has run out. It comes last, where `winnow.train` looks.

  static BestEpoch beforeTraining(Evaluator &evaluator, const Object &weights);
  static BestEpoch unpack(const Object &packed);
  [[nodiscard]] Object pack() const { return List{{weights, score, epoch, isOverdue}}; }

  /// Takes the epoch that has just ended into account. `patience` may be null.
  void consider(Evaluator &e, const Array &now, const Object &candidate,
                const Array &candidateScore, mlir::Value patience);
};

} // namespace winnow::frontend

#endif
