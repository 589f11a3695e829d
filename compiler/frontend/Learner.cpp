#include "compiler/frontend/Learner.h"

using namespace mlir;

namespace winnow::frontend {

Learner::Learner(Evaluator &evaluator, const ast::Name &name, Scope &scope)
    : e(evaluator), name(name) {
  e.moveTo(name.span);
  Object value = e.lookUp(name.text, scope);
  if (const auto *given = value.as<Record>())
    record = *given;
  if (record.find("init") == nullptr || (!isModel() && record.find("value") == nullptr))
    e.fail("`{0}` is not a model; declare one, as in `model {0} = linear()`, or a parameter, as in "
           "`let {0} = learned(1.0)`",
           name.text);
}

Object Learner::optimizerOr(const Object &shared) const {
  const Object *own = record.find("optimizer");
  return own != nullptr ? *own : shared;
}

Object Learner::firstWeights(const TrainingData &data) {
  e.moveTo(name.span);
  record.set("inputs", Array(data.features));
  record.set("outputs", Array(data.classes));
  const Object *earlier = record.find("weights");
  Object weights = earlier != nullptr ? *earlier
                                      : e.call(*record.find("init"),
                                               {{Array(data.features)}, {Array(data.classes)}});
  if (arraysIn(weights).empty())
    e.fail("the `init` of `{0}` must give arrays of weights, not {1}", name.text,
           e.describe(weights));
  return mapArrays(weights, [&](const Array &x) { return e.stored(e.toFloat(x)); });
}

List Learner::firstStates(const Object &shared, const Object &weights) const {
  Object init = e.field(optimizerOr(shared), "init");
  List states;
  for (const Array &array : arraysIn(weights))
    states.items.push_back(mapArrays(e.call(init, {{array}}), [&](const Array &x) {
      return x.isFloat() ? e.convert(x, array.element()) : x;
    }));
  return states;
}

void Learner::descend(const Object &shared, ArrayRef<Array> gradients, Object &weights,
                      List &states) const {
  Object update = e.field(optimizerOr(shared), "update");
  Array step = e.around.step.value_or(e.integer(0));
  std::vector<Array> arrays = arraysIn(weights);
  for (auto [array, gradient, state] : llvm::zip(arrays, gradients, states.items)) {
    Object updated = e.call(update, {{array}, {gradient}, {state}, {step}});
    array = e.toArray(e.field(updated, "weights"));
    state = e.field(updated, "state");
  }
  weights = withArrays(weights, arrays);
}

Array Learner::logits(const Object &weights, const Object &features, Value classes) const {
  e.moveTo(name.span);
  Array logits = e.toArray(e.call(*record.find("apply"), {{weights}, {features}}));
  if (logits.rank() != 2 || !logits.isFloat())
    e.fail("`{0}` must give a row of logits for each example, not {1}; to write `apply` for one "
           "example, give its input the type `real[D]`",
           name.text, e.describe(logits));
  e.unify(classes, logits.dims[1]->extent,
          [&] { return "`" + name.text + "` must give one logit for each class"; });
  return logits;
}

void Learner::publish(const Object &weights, const Record &memory, Scope &scope) const {
  e.moveTo(name.span);
  if (!isModel()) {
    scope.define(name.text, e.call(*record.find("value"), {{weights}}));
    return;
  }
  Record trained = record;
  trained.set("weights", weights);
  trained.set("memory", memory);
  scope.define(name.text, trained);
}

} // namespace winnow::frontend
