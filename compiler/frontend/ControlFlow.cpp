#include "compiler/frontend/ControlFlow.h"

#include "mlir/Dialect/SCF/IR/SCF.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;

namespace winnow::frontend {

Carried::Carried(Evaluator &evaluator, const Object &first)
    : e(evaluator), initial(mapArrays(first, [&](const Array &array) {
        Array stored = e.stored(array);
        return Array(stored.term, stored.dims);
      })) {}

SmallVector<Value> Carried::firstValues() const {
  return llvm::map_to_vector(arraysIn(initial), [](const Array &x) { return x.term.value; });
}

Object Carried::holding(ValueRange values) const {
  std::vector<Array> arrays = arraysIn(initial);
  for (auto [array, value] : llvm::zip(arrays, values))
    array.term.value = value;
  return withArrays(initial, arrays);
}

SmallVector<Value> Carried::valuesOf(const Object &next, const std::string &source) {
  SmallVector<Value> values;
  collect(initial, next, source, values);
  return values;
}

void Carried::collect(const Object &old, const Object &next, const std::string &source,
                      SmallVectorImpl<Value> &values) {
  auto refuse = [&] {
    e.fail("{0} cannot turn {1} into {2}", source, e.describe(old), e.describe(next));
  };
  if (const auto *record = old.as<Record>()) {
    for (auto [name, value] : llvm::zip(record->names, record->values))
      collect(value, e.field(next, name), source, values);
  } else if (const auto *list = old.as<List>()) {
    const auto *items = next.as<List>();
    if (items == nullptr || items->items.size() != list->items.size())
      refuse();
    for (auto [before, after] : llvm::zip(list->items, std::get<List>(next).items))
      collect(before, after, source, values);
  } else if (const auto *array = old.as<Array>()) {
    Array value = e.toArray(next);
    if (value.rank() > array->rank() || (value.isFloat() && !array->isFloat()))
      refuse();
    ir::Axes axes = e.commonAxes({*array, value});
    values.push_back(e.terms.materialize(e.terms.cast(value.along(axes), array->element()), axes));
  } else if (const auto *texts = old.as<Texts>()) {
    if (const auto *same = next.as<Texts>(); !same || same->ids.term != texts->ids.term)
      e.fail("{0} cannot change text; carry positions in it instead", source);
  }
}

Object iterate(Evaluator &e, ArrayRef<Object> inputs) {
  if (!e.around.axes.empty())
    e.fail("`iterate` works on whole arrays, and cannot be repeated for each row or element");
  Value count = e.toSize(e.toArray(inputs[0]));
  Carried state(e, inputs[1].as<Noise>() != nullptr ? e.toArray(inputs[1]) : inputs[1]);
  if (state.firstValues().empty())
    e.fail("`iterate` needs a state of arrays, not {0}", e.describe(inputs[1]));
  auto loop = e.builder.create<scf::ForOp>(e.terms.loc, e.integer(0).term.value, count,
                                           e.integer(1).term.value, state.firstValues());
  OpBuilder::InsertionGuard guard(e.builder);
  e.builder.setInsertionPointToStart(loop.getBody());
  Array turn(loop.getInductionVar());
  llvm::SaveAndRestore restore(e.around.turns);
  e.around.turns.push_back(turn.term);
  Object next = e.call(inputs[2], {{state.holding(loop.getRegionIterArgs())}, {turn}});
  e.builder.create<scf::YieldOp>(e.terms.loc, state.valuesOf(next, "a turn of `iterate`"));
  return state.holding(loop.getResults());
}

Object either(Evaluator &e, ArrayRef<Object> inputs) {
  Array condition = e.toArray(inputs[0]);
  if (!condition.isBool() || !condition.isOnHost() || condition.rank() != 0 ||
      !e.around.axes.empty())
    e.fail("`either` needs one condition that follows from sizes and params alone");
  Type type = ir::tensorType(e.builder.getI32Type(), 0);
  auto branch = e.builder.create<scf::IfOp>(e.terms.loc, type, condition.term.value, true);
  for (auto [region, function] : llvm::zip(branch->getRegions(), inputs.drop_front())) {
    OpBuilder::InsertionGuard guard(e.builder);
    e.builder.setInsertionPointToStart(&region.front());
    Array result = e.toArray(e.call(function, {}));
    if (!result.isInteger() || result.rank() != 0)
      e.fail("each side of `either` must give one whole number, not {0}", e.describe(result));
    e.builder.create<scf::YieldOp>(e.terms.loc, e.materialize(result));
  }
  return Array(branch.getResult(0));
}

} // namespace winnow::frontend
