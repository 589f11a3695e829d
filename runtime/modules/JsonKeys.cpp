#include "runtime/modules/JsonKeys.h"

#include "runtime/support/Dictionary.h"

#include <deque>

namespace winnow::runtime {
namespace {

constexpr std::size_t harmlessCells = 1 << 24;
constexpr std::size_t mostCellsForEachValue = 256;

/// The objects that lie at one path of keys.
struct Objects {
  std::size_t count = 0;
  Dictionary keys;
  std::vector<Objects *> within; ///< For each key; null until it has held an object.
};

/// Where the text that starts at `first` has its closing quote.
std::size_t endOfText(std::string_view json, std::size_t first) {
  std::size_t at = first;
  while (at < json.size() && json[at] != '"')
    at += json[at] == '\\' ? 2 : 1;
  return at;
}

} // namespace

bool hasScatteredKeys(std::string_view json) {
  struct Open {
    Objects *objects;
    std::size_t key = 0; ///< The latest.
  };
  // The lines are the values of one key of an object round them all.
  std::deque<Objects> paths(1);
  std::vector<Open> open{{&paths[0]}};
  std::size_t values = 0;
  std::string_view text;
  for (std::size_t at = 0; at < json.size(); ++at) {
    auto &[objects, key] = open.back();
    if (json[at] == '"') {
      const std::size_t first = at + 1;
      at = endOfText(json, first);
      text = json.substr(first, at - first);
    } else if (json[at] == ':') {
      ++values;
      key = objects->keys.add(text);
    } else if (json[at] == '{') {
      objects->within.resize(std::max(objects->within.size(), key + 1));
      Objects *&inner = objects->within[key];
      if (!inner)
        inner = &paths.emplace_back();
      ++inner->count;
      open.push_back({inner});
    } else if (json[at] == '}' && open.size() > 1) {
      open.pop_back();
    }
  }
  std::size_t cells = 0;
  for (const Objects &objects : paths)
    cells += objects.count * objects.keys.texts().size();
  return cells > std::max(harmlessCells, mostCellsForEachValue * values);
}

} // namespace winnow::runtime
