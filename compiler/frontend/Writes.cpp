#include "compiler/frontend/Writes.h"

#include "compiler/frontend/Texts.h"

namespace winnow::frontend {
namespace {

struct Column {
  std::string name;
  mlir::Value values;
  bool isText = false;
  mlir::Value headings; ///< May be null.
};

/// What `headed` gives.
bool isHeaded(const Record &record) {
  return record.names == std::vector<std::string>{"values", "headings"} &&
         record.values.back().as<Texts>() != nullptr;
}

/// A field of a field is the column `outer.inner`.
void collect(Evaluator &e, const std::string &path, const Object &value,
             std::vector<Column> &columns) {
  auto below = [&](const std::string &name) { return path.empty() ? name : path + "." + name; };
  const auto *record = value.as<Record>();
  const auto *list = value.as<List>();
  if (record != nullptr && record->column) {
    e.fail("a table cannot be written whole; name its columns, as in `{{ id: table.id }`");
  } else if (record != nullptr && isHeaded(*record)) {
    collect(e, path, e.toArray(record->values.front()), columns);
    columns.back().headings = e.materialize(toElements(e, record->values.back()));
  } else if (record != nullptr) {
    for (auto [name, field] : llvm::zip(record->names, record->values))
      collect(e, below(name), field, columns);
  } else if (list != nullptr && !list->items.empty() && list->items[0].as<Record>() != nullptr) {
    for (auto [position, item] : llvm::enumerate(list->items))
      collect(e, below(std::to_string(position)), item, columns);
  } else {
    std::string name = path.empty() ? "value" : path;
    Array array = toElements(e, value);
    if (array.isFloat())
      e.require(e.apply(ir::Fn::Eq, {array, array}), {e.text("`" + name + "` is NaN")});
    columns.push_back({name, e.materialize(array), isTextual(value), nullptr});
  }
}

} // namespace

void write(Evaluator &e, const ast::Write &statement, Scope &scope) {
  Object path = e.evaluate(*statement.path, scope);
  e.moveTo(statement.path->span);
  Text target = toText(e, path, "the path of a file");
  Object value = e.evaluate(*statement.value, scope);
  e.moveTo(statement.value->span);
  std::vector<Column> columns;
  collect(e, "", value, columns);
  if (e.product == Product::GradientCheck)
    return;
  for (const auto &[name, values, isText, headings] : columns) {
    e.callRuntime(isText ? "add_text_column" : "add_column", {e.text(name).value, values});
    if (headings)
      e.callRuntime("head_columns", headings);
  }
  e.callRuntime("write_table", target.value);
}

} // namespace winnow::frontend
