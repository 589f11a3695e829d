#include "runtime/tables/Roles.h"

#include "runtime/text/Characters.h"

#include <algorithm>

namespace winnow::runtime {
namespace {

/// Each of `names`, alone and as in `task_id`.
Synonyms withIds(const Synonyms &names) {
  Synonyms synonyms;
  for (const std::string &name : names)
    synonyms.insert(synonyms.end(), {name, name + "_id"});
  return synonyms;
}

} // namespace

Synonyms itemColumn() {
  return withIds({"item", "task", "example", "instance", "question", "sample", "id"});
}

Synonyms wideItemColumn() { return withIds({"item", "task", "id"}); }

Synonyms sourceColumn() {
  return withIds(
      {"worker", "annotator", "rater", "labeler", "labeller", "judge", "source", "user", "lf"});
}

Synonyms labelColumn() {
  return {"label", "vote", "answer", "response", "annotation", "class", "category"};
}

Synonyms goldColumn() {
  return {"gold", "gold_label", "truth", "true_label", "label", "answer", "class", "category", "y"};
}

bool endsWithId(std::string_view name) {
  const std::string folded = fold(name);
  return folded.ends_with("_id") || folded.ends_with(" id") || name.ends_with("Id");
}

std::optional<std::size_t> findItems(const Table &table, std::size_t taken) {
  std::optional<std::size_t> found = table.find(itemColumn());
  for (std::size_t column = 0; !found && column < table.names().size(); ++column)
    if (column != taken && endsWithId(table.names()[column]))
      found = column;
  return found;
}

std::string_view withoutLeadingZeros(std::string_view id) {
  if (!id.starts_with('0') || id.find_first_not_of("0123456789") != std::string_view::npos)
    return id;
  return id.substr(std::min(id.find_first_not_of('0'), id.size() - 1));
}

} // namespace winnow::runtime
