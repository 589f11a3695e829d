#include "compiler/frontend/Objective.h"

using namespace mlir;

namespace winnow::frontend {

using ir::Fn;

namespace {

List listOf(ArrayRef<Array> arrays) { return {{arrays.begin(), arrays.end()}}; }

bool hasParameter(const Function &function, StringRef name) {
  return function.definition != nullptr &&
         llvm::any_of(function.definition->parameters,
                      [&](const ast::Parameter &p) { return p.name.text == name; });
}

} // namespace

Objective::Objective(Evaluator &evaluator, const ast::Clauses &clauses, Scope &scope, Array given)
    : evaluator(evaluator), clauses(clauses), scope(scope), labels(std::move(given)) {
  if (!clauses.ignore)
    return;
  Array ignored = evaluator.evaluateArray(*clauses.ignore, scope);
  evaluator.moveTo(clauses.ignore->span);
  if (!ignored.isInteger() || ignored.rank() != 0)
    evaluator.fail("`ignore` takes one label, such as -1, not {0}", evaluator.describe(ignored));
  if (!labels.isInteger())
    evaluator.fail("`ignore` needs labels that are classes; with soft labels, use `select`");
  labelled = perRow(evaluator.apply(Fn::Ne, {labels, ignored}), "`ignore`");
  labels =
      evaluator.checkLabels(evaluator.apply(Fn::Select, {*labelled, labels, evaluator.integer(0)}),
                            evaluator.classCount());
}

Record evaluateMemory(Evaluator &evaluator, const ast::Field &clause, Scope &scope) {
  Object memory = evaluator.evaluate(*clause.value, scope);
  evaluator.moveTo(clause.value->span);
  return evaluator.expect<Record>(memory, "a memory, such as `average_prediction(0.7)`");
}

Record Objective::remember(ArrayRef<Array> logits) {
  Record updated;
  for (const ast::Field &clause : clauses.remembered) {
    const std::string &name = clause.name.text;
    Object update = evaluator.field(evaluateMemory(evaluator, clause, scope), "update");
    Array old = evaluator.toArray(evaluator.lookUp(name, scope));
    Array next = evaluator.toArray(evaluator.call(update, {{old}, {listOf(logits)}, {labels}}));
    if (next.rank() != old.rank() || next.isFloat() != old.isFloat())
      evaluator.fail("the `update` of `{0}` cannot turn {1} into {2}", name,
                     evaluator.describe(old), evaluator.describe(next));
    ir::Axes dims = evaluator.commonAxes({old, next});
    next = evaluator.convert({next.along(dims), dims}, old.element());
    if (next.isFloat())
      next = evaluator.apply(Fn::Surrogate, {next, evaluator.number(0)});
    updated.set(name, next);
    scope.define(name, next);
  }
  return updated;
}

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
  if (!clauses.select) {
    if (labelled)
      masks.assign(logits.size(), *labelled);
    return;
  }
  Object selection = evaluator.evaluate(*clauses.select, scope);
  evaluator.moveTo(clauses.select->span);
  const auto *function = selection.as<Function>();
  if (function != nullptr && function->kind == Function::Kind::Loss)
    evaluator.fail("a loss is not a selection; try `smallest({0}, 0.8)`",
                   function->name.empty() ? "loss" : function->name);
  Arguments arguments{{listOf(logits)}, {labels}};
  if (labelled && function != nullptr && hasParameter(*function, "among"))
    arguments.push_back({.value = *labelled, .name = {.text = "among", .span = {}}});
  // A plain mask serves every model.
  Object chosen = function != nullptr ? evaluator.call(selection, arguments)
                                      : List{std::vector(logits.size(), selection)};
  const auto *list = chosen.as<List>();
  if (list == nullptr || list->items.size() != logits.size())
    evaluator.fail("a selection must give a list with one mask for each model, not {0}",
                   evaluator.describe(chosen));
  for (const Object &mask : list->items) {
    if (!evaluator.toArray(mask).isBool())
      evaluator.fail("a selection must give true or false for each row, not {0}",
                     evaluator.describe(mask));
    Array kept = perRow(mask, "a selection");
    masks.push_back(labelled ? evaluator.stored(evaluator.apply(Fn::And, {kept, *labelled}))
                             : kept);
  }
}

std::vector<Charge> Objective::charge(ArrayRef<Array> logits) {
  Object loss = evaluator.evaluate(*clauses.minimize, scope);
  evaluator.moveTo(clauses.minimize->span);
  if (loss.as<Record>() == nullptr)
    evaluator.expect<Function>(loss, "a loss, such as `cross_entropy`");
  Object losses = evaluator.callLibrary("losses_of_each", {{loss}, {listOf(logits)}, {labels}});
  const auto *list = losses.as<List>();
  if (list == nullptr || list->items.size() != logits.size())
    evaluator.fail("a joint loss must give a list with exactly one item for each model");
  OpBuilder &builder = evaluator.builder;
  Value rows = labels.dims.front()->extent;
  std::vector<Charge> charges;
  for (auto [model, scores] : llvm::enumerate(logits)) {
    Array values = evaluator.toArray(list->items[model]);
    Charge &charge = charges.emplace_back();
    charge.rowLosses = perRow(evaluator.convert(values, scores.element()), "a loss");
    if (labelled)
      charge.rowLosses = evaluator.stored(
          evaluator.apply(Fn::Select, {*labelled, charge.rowLosses, evaluator.number(0)}));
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

} // namespace winnow::frontend
