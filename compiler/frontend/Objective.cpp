#include "compiler/frontend/Objective.h"

using namespace mlir;

namespace winnow::frontend {

using ir::Fn;

Array Objective::perRow(const Object &values, const std::string &what) {
  Array array = evaluator.toArray(values);
  if (array.rank() > 1)
    evaluator.fail("{0} must give one value for each row, not {1}", what,
                   evaluator.describe(array));
  ir::Axis rows = evaluator.terms.axis(labels.dims.front()->extent);
  if (array.rank() == 1)
    evaluator.unify(rows->extent, array.dims.front()->extent,
                    [&] { return what + " must give one value for each row"; });
  return evaluator.stored({array.along(rows), rows});
}

void Objective::select(ArrayRef<Array> logits) {
  if (!clauses.select)
    return;
  Object selection = evaluator.evaluate(*clauses.select, scope);
  evaluator.moveTo(clauses.select->span);
  const auto *function = selection.as<Function>();
  if (function != nullptr && function->kind == Function::Kind::Loss)
    evaluator.fail("a loss is not a selection; try `smallest({0}, 0.8)`",
                   function->name.empty() ? "loss" : function->name);
  // A plain mask serves every model.
  Object chosen =
      function != nullptr
          ? evaluator.call(selection, {{List{{logits.begin(), logits.end()}}}, {labels}})
          : List{std::vector(logits.size(), selection)};
  const auto *list = chosen.as<List>();
  if (list == nullptr || list->items.size() != logits.size())
    evaluator.fail("a selection must give a list with one mask for each model, not {0}",
                   evaluator.describe(chosen));
  for (const Object &mask : list->items) {
    if (!evaluator.toArray(mask).isBool())
      evaluator.fail("a selection must give true or false for each row, not {0}",
                     evaluator.describe(mask));
    masks.push_back(perRow(mask, "a selection"));
  }
}

std::vector<Charge> Objective::charge(ArrayRef<Array> logits) {
  Object loss = evaluator.evaluate(*clauses.minimize, scope);
  evaluator.moveTo(clauses.minimize->span);
  evaluator.expect<Function>(loss, "a loss, such as `cross_entropy`");
  OpBuilder &builder = evaluator.builder;
  Value rows = labels.dims.front()->extent;
  std::vector<Charge> charges;
  for (auto [model, scores] : llvm::enumerate(logits)) {
    Array values = evaluator.toArray(evaluator.call(loss, {{scores}, {labels}}));
    Charge &charge = charges.emplace_back();
    charge.rowLosses = perRow(evaluator.convert(values, scores.element()), "a loss");
    Array isSound(evaluator.terms.isFinite(charge.rowLosses.term), charge.rowLosses.dims);
    Value selection;
    Location loc = evaluator.terms.loc;
    if (!masks.empty()) {
      charge.kept = masks[model];
      selection = builder.create<ir::SelectOp>(loc, masks[model].term.value, rows);
      isSound = evaluator.apply(Fn::Or, {isSound, evaluator.apply(Fn::Not, masks[model])});
    }
    evaluator.require(isSound, {evaluator.text("the loss diverged: it is "), charge.rowLosses});
    charge.mean =
        ir::Term(builder.create<ir::LossOp>(loc, ir::tensorType(charge.rowLosses.element(), 0),
                                            charge.rowLosses.term.value, rows, selection));
  }
  return charges;
}

Array Objective::total(ArrayRef<Charge> charges) {
  Array sum = evaluator.number(0);
  for (const Charge &charge : charges)
    sum = evaluator.apply(Fn::Add, {sum, charge.mean});
  return sum;
}

void requireFinite(Evaluator &evaluator, const Array &values, const std::string &message) {
  evaluator.require({evaluator.terms.isFinite(values.term), values.dims},
                    {evaluator.text(message)});
}

void checkGradient(Evaluator &evaluator, const std::string &title, ArrayRef<Array> point,
                   const std::function<Array(ArrayRef<Array>)> &objective) {
  std::optional<int32_t> firstDraw;
  auto apply = [&](const Arguments &arguments) -> Object {
    // Every evaluation makes the same random draws.
    evaluator.randomCalls = firstDraw.value_or(evaluator.randomCalls);
    firstDraw = evaluator.randomCalls;
    return objective(arraysIn(arguments.front().value));
  };
  evaluator.callLibrary("check_gradient", {{evaluator.text(title)},
                                           {Function{.name = "", .apply = apply}},
                                           {List{{point.begin(), point.end()}}}});
}

} // namespace winnow::frontend
