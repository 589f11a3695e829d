// The primitives for records, losses and models. docs/language.md describes them.
#include "compiler/frontend/BuiltinTable.h"
#include "compiler/frontend/Texts.h"
#include "compiler/frontend/TrainingData.h"
#include "compiler/frontend/Writes.h"

namespace winnow::frontend {
namespace {

using Inputs = llvm::ArrayRef<Object>;

Object merge(Evaluator &e, Inputs inputs) {
  Record merged = e.expect<Record>(inputs[0], "a record");
  const auto &changes = e.expect<Record>(inputs[1], "a record");
  for (auto [name, value] : llvm::zip(changes.names, changes.values))
    merged.set(name, value);
  return merged;
}

Object mapFields(Evaluator &e, Inputs inputs) {
  Record record = e.expect<Record>(inputs[0], "a record");
  for (Object &value : record.values)
    value = e.call(inputs[1], {{value}});
  if (record.column)
    record.column = [&e, column = record.column, change = inputs[1]](const std::string &name) {
      return e.call(change, {{column(name)}});
    };
  return record;
}

Object isRecord(Evaluator &e, Inputs inputs) {
  return e.boolean(inputs[0].as<Record>() != nullptr);
}

Object isList(Evaluator &e, Inputs inputs) { return e.boolean(inputs[0].as<List>() != nullptr); }

Object asLoss(Evaluator &e, Inputs inputs) {
  Function function = e.expect<Function>(inputs[0], "a function of logits and labels");
  function.kind = Function::Kind::Loss;
  return function;
}

Object classCount(Evaluator &e, Inputs inputs) {
  return Array(countClasses(e, e.toArray(inputs[0])));
}

Object isLearning(Evaluator &e, Inputs /*inputs*/) { return e.boolean(e.around.isLearning); }

Object loadSaved(Evaluator &e, Inputs inputs) {
  return loadLike(e, toText(e, inputs[0], "the path of a file"), inputs[1]);
}

constexpr auto builtins = std::to_array<BuiltinEntry>({
    {"merge", 2, 2, merge},
    {"map_fields", 2, 2, mapFields},
    {"is_record", 1, 1, isRecord},
    {"is_list", 1, 1, isList},
    {"as_loss", 1, 1, asLoss},
    {"class_count", 1, 1, classCount},
    {"is_learning", 0, 0, isLearning},
    {"load_like", 2, 2, loadSaved},
});

} // namespace

llvm::ArrayRef<BuiltinEntry> learningBuiltins() { return builtins; }

} // namespace winnow::frontend
