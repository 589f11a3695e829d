#include "compiler/frontend/Object.h"

namespace winnow::frontend {

std::optional<std::string> Text::literal() const {
  auto op = value.getDefiningOp<ir::TextOp>();
  return op ? std::optional(op.getValue().str()) : std::nullopt;
}

const Object *Record::find(std::string_view name) const {
  auto found = std::ranges::find(names, name);
  return found == names.end() ? nullptr : &values[found - names.begin()];
}

void Record::set(const std::string &name, Object value) {
  if (auto found = std::ranges::find(names, name); found != names.end()) {
    values[found - names.begin()] = std::move(value);
    return;
  }
  names.push_back(name);
  values.push_back(std::move(value));
}

Object mapArrays(const Object &object, llvm::function_ref<Object(const Array &)> change) {
  if (const auto *array = object.as<Array>())
    return change(*array);
  Object result = object;
  if (auto *list = std::get_if<List>(&result))
    for (Object &item : list->items)
      item = mapArrays(item, change);
  if (auto *record = std::get_if<Record>(&result))
    for (Object &value : record->values)
      value = mapArrays(value, change);
  return result;
}

std::vector<Array> arraysIn(const Object &object) {
  std::vector<Array> arrays;
  mapArrays(object, [&](const Array &array) { return arrays.emplace_back(array); });
  return arrays;
}

Object withArrays(const Object &object, llvm::ArrayRef<Array> arrays) {
  size_t next = 0;
  return mapArrays(object, [&](const Array &) { return arrays[next++]; });
}

} // namespace winnow::frontend
