#include "compiler/frontend/Writes.h"

#include "compiler/frontend/Streams.h"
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

/// Any other list is written as one array.
bool holdsRecords(const List *list) {
  return list != nullptr && !list->items.empty() && list->items[0].as<Record>() != nullptr;
}

/// A field of a field is the column `outer.inner`.
std::string below(const std::string &path, const std::string &name) {
  return path.empty() ? name : path + "." + name;
}

std::string nameAt(const std::string &path) { return path.empty() ? "value" : path; }

void collect(Evaluator &e, const std::string &path, const Object &value,
             std::vector<Column> &columns) {
  const auto *record = value.as<Record>();
  const auto *list = value.as<List>();
  if (record != nullptr && record->column) {
    e.fail("a table cannot be written whole; name its columns, as in `{{ id: table.id }`");
  } else if (record != nullptr && isHeaded(*record)) {
    const Object &values = record->values.front();
    collect(e, path, isTextual(values) ? values : e.toArray(values), columns);
    columns.back().headings = e.materialize(toElements(e, record->values.back()));
  } else if (record != nullptr) {
    for (auto [name, field] : llvm::zip(record->names, record->values))
      collect(e, below(path, name), field, columns);
  } else if (holdsRecords(list)) {
    for (auto [position, item] : llvm::enumerate(list->items))
      collect(e, below(path, std::to_string(position)), item, columns);
  } else {
    std::string name = nameAt(path);
    Array array = toElements(e, value);
    if (array.isFloat() && !array.mayBeMissing)
      e.require(e.apply(ir::Fn::Eq, {array, array}), {e.text("`" + name + "` is NaN")});
    columns.push_back({name, e.materialize(array), isTextual(value), nullptr});
  }
}

void addColumns(Evaluator &e, const Object &table) {
  std::vector<Column> columns;
  collect(e, "", table, columns);
  if (e.product == Product::GradientCheck)
    return;
  for (const auto &[name, values, isText, headings] : columns) {
    e.callRuntime(isText ? "add_text_column" : "add_column", {e.text(name).value, values});
    if (headings)
      e.callRuntime("head_columns", headings);
  }
}

Object load(Evaluator &e, const Text &file, const std::string &path, const Object &like) {
  if (const auto *record = like.as<Record>()) {
    Record loaded;
    for (auto [name, field] : llvm::zip(record->names, record->values))
      loaded.set(name, load(e, file, below(path, name), field));
    return loaded;
  }
  if (const auto *list = like.as<List>(); holdsRecords(list)) {
    List loaded;
    for (auto [position, item] : llvm::enumerate(list->items))
      loaded.items.push_back(load(e, file, below(path, std::to_string(position)), item));
    return loaded;
  }
  Array array = e.stored(e.toArray(like));
  auto call = e.builder.create<ir::CallOp>(
      e.terms.loc, array.term.value.getType(), false, "saved_like",
      mlir::ValueRange{file.value, e.text(nameAt(path)).value, array.term.value});
  return Array({call.getResult(0), array.term.axes}, array.dims);
}

} // namespace

Object loadLike(Evaluator &e, const Text &path, const Object &like) {
  if (!e.around.axes.empty() || e.product == Product::Library)
    e.fail("a file cannot be loaded for each row or element, or in an exported kernel");
  return load(e, path, "", like);
}

void write(Evaluator &e, const ast::Write &statement, Scope &scope) {
  Object path = e.evaluate(*statement.path, scope);
  e.moveTo(statement.path->span);
  Text target = toText(e, path, "the path of a file");
  Object value = e.evaluate(*statement.value, scope);
  e.moveTo(statement.value->span);
  bool writes = e.product != Product::GradientCheck;
  if (!isStream(value)) {
    addColumns(e, value);
    if (writes)
      e.callRuntime("write_table", target.value);
  } else if (writes) {
    e.callRuntime("begin_rows", target.value);
    forEachPart(e, value, std::nullopt, [&](const Object &part) {
      addColumns(e, part);
      e.callRuntime("append_rows", {});
    });
    e.callRuntime("end_rows", {});
  }
}

} // namespace winnow::frontend
