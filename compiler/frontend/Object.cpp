#include "compiler/frontend/Object.h"

namespace winnow::frontend {

Object mapLeaves(Object object, llvm::function_ref<Object(const Object &)> change) {
  auto *list = std::get_if<List>(&object);
  auto *record = std::get_if<Record>(&object);
  if (list == nullptr && record == nullptr)
    return change(object);
  for (Object &part : list != nullptr ? list->items : record->values)
    part = mapLeaves(std::move(part), change);
  return object;
}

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
  return mapLeaves(object, [&](const Object &leaf) {
    const auto *array = leaf.as<Array>();
    return array != nullptr ? change(*array) : leaf;
  });
}

Object mapElements(const Object &object, llvm::function_ref<Array(const Array &)> change) {
  return mapLeaves(object, [&](const Object &leaf) -> Object {
    if (const auto *texts = leaf.as<Texts>())
      return Texts{change(texts->ids), texts->areCells};
    return mapArrays(leaf, [&](const Array &array) -> Object { return change(array); });
  });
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
