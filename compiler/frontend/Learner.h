// What a `train` statement names: a model, or a parameter that is learned beside the models.
#ifndef WINNOW_COMPILER_FRONTEND_LEARNER_H
#define WINNOW_COMPILER_FRONTEND_LEARNER_H

#include "compiler/frontend/TrainingData.h"

namespace winnow::frontend {

class Learner {
public:
  Learner(Evaluator &evaluator, const ast::Name &name, Scope &scope);

  [[nodiscard]] bool isModel() const { return record.find("apply") != nullptr; }
  /// Those of an earlier training, or else fresh ones. It notes the sizes that they are for.
  [[nodiscard]] Object firstWeights(const TrainingData &data);
  /// The optimizer's state for each array of weights. A learner's own optimizer replaces `shared`.
  [[nodiscard]] List firstStates(const Object &shared, const Object &weights) const;
  /// Takes a step of that optimizer, given the gradient of each array of weights.
  void descend(const Object &shared, llvm::ArrayRef<Array> gradients, Object &weights,
               List &states) const;
  /// The logits of a model during a step.
  [[nodiscard]] Array logits(const Object &weights, const Object &features,
                             mlir::Value classes) const;
  /// Makes its name stand for the model with these weights and memory, or the parameter's value.
  void publish(const Object &weights, const Record &memory, Scope &scope) const;

private:
  [[nodiscard]] Object optimizerOr(const Object &shared) const;

  Evaluator &e;
  const ast::Name &name;
  Record record;
};

} // namespace winnow::frontend

#endif
