#include "compiler/frontend/Budget.h"

namespace winnow::frontend {

void Budget::countCopy(const Object &object) {
  ++values;
  llvm::ArrayRef<Object> parts;
  if (const auto *list = object.as<List>())
    parts = list->items;
  else if (const auto *record = object.as<Record>())
    parts = record->values;
  else if (const auto *noise = object.as<Noise>())
    parts = noise->extras.values;
  for (const Object &part : parts)
    countCopy(part);
}

const char *Budget::excess() const {
  if (expressions > 500'000)
    return "has over 500,000 expressions";
  if (operations > 500'000)
    return "has over 500,000 operations";
  if (values > 2'000'000)
    return "passes on over 2 million values, counting each item of a list or a record";
  return nullptr;
}

} // namespace winnow::frontend
