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

template <bool onlyPerRow>
Object mapFields(Evaluator &e, Inputs inputs) {
  Record record = e.expect<Record>(inputs[0], "a record");
  for (auto [name, value] : llvm::zip(record.names, record.values))
    if (!onlyPerRow || isPerRow(name))
      value = e.call(inputs[1], {{value}});
  if (record.column)
    record.column = [&e, column = record.column, change = inputs[1]](const std::string &name) {
      return e.call(change, {{column(name)}});
    };
  return record;
}

Object fields(Evaluator &e, Inputs inputs) {
  const auto &record = e.expect<Record>(inputs[0], "a record");
  if (record.column)
    e.fail("a table cannot be taken whole; name its columns, as in `{{ id: table.id }`");
  List list;
  for (auto [name, value] : llvm::zip(record.names, record.values))
    list.items.emplace_back(Record{.names = {"name", "value"}, .values = {e.text(name), value}});
  return list;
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

Object mayBeMissing(Evaluator &e, Inputs inputs) {
  Array array = e.toArray(inputs[0]);
  array.mayBeMissing = true;
  return array;
}

Object loadSaved(Evaluator &e, Inputs inputs) {
  return loadLike(e, toText(e, inputs[0], "the path of a file"), inputs[1]);
}

constexpr auto builtins = std::to_array<BuiltinEntry>({
    {"merge", 2, 2, merge},
    {"map_fields", 2, 2, mapFields<false>},
    {"map_columns", 2, 2, mapFields<true>},
    {"fields", 1, 1, fields},
    {"is_record", 1, 1, isRecord},
    {"is_list", 1, 1, isList},
    {"as_loss", 1, 1, asLoss},
    {"class_count", 1, 1, classCount},
    {"is_learning", 0, 0, isLearning},
    {"may_be_missing", 1, 1, mayBeMissing},
    {"load_like", 2, 2, loadSaved},
});

} // namespace

llvm::ArrayRef<BuiltinEntry> learningBuiltins() { return builtins; }

} // namespace winnow::frontend
