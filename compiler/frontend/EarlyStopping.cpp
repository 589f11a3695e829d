#include "compiler/frontend/EarlyStopping.h"

using namespace mlir;

namespace winnow::frontend {

using ir::Fn;

BestEpoch BestEpoch::beforeTraining(Evaluator &e, const Object &weights) {
  return {.weights = weights,
          .score = Array(e.terms.materialize(e.number(0).term, {})),
          .epoch = e.integer(0),
          .isOverdue = e.integer(0)};
}

BestEpoch BestEpoch::unpack(const Object &packed) {
  const std::vector<Object> &items = std::get<List>(packed).items;
  return {.weights = items[0],
          .score = std::get<Array>(items[1]),
          .epoch = std::get<Array>(items[2]),
          .isOverdue = std::get<Array>(items[3])};
}

void BestEpoch::consider(Evaluator &e, const Array &now, const Object &candidate,
                         const Array &candidateScore, Value patience) {
  Array isBetter = e.apply(
      Fn::Or, {e.apply(Fn::Eq, {now, e.integer(0)}), e.apply(Fn::Lt, {candidateScore, score})});
  std::vector<Array> arrays = arraysIn(weights);
  for (auto [best, latest] : llvm::zip(arrays, arraysIn(candidate)))
    best = e.apply(Fn::Select, {isBetter, latest, best});
  weights = withArrays(weights, arrays);
  score = e.apply(Fn::Select, {isBetter, candidateScore, score});
  epoch = e.apply(Fn::Select, {isBetter, now, epoch});
  if (patience)
    isOverdue = e.apply(Fn::Le, {Array(patience), e.apply(Fn::Sub, {now, epoch})});
}

} // namespace winnow::frontend
