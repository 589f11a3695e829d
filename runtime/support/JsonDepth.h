// A check of JSON that comes from a file.
#ifndef WINNOW_RUNTIME_SUPPORT_JSONDEPTH_H
#define WINNOW_RUNTIME_SUPPORT_JSONDEPTH_H

#include <string_view>

namespace winnow::runtime {

/// Whether brackets nest deeper than in any real file. Parsers' results are copied, converted and
/// printed by recursion, which such a text would take off the stack.
inline bool nestsTooDeep(std::string_view json) {
  constexpr int maxDepth = 100;
  int depth = 0;
  bool isInText = false;
  for (std::size_t at = 0; at < json.size() && depth <= maxDepth; ++at) {
    const char byte = json[at];
    if (byte == '\\')
      ++at;
    else if (byte == '"')
      isInText = !isInText;
    else if (!isInText && (byte == '[' || byte == '{'))
      ++depth;
    else if (!isInText && (byte == ']' || byte == '}'))
      --depth;
  }
  return depth > maxDepth;
}

} // namespace winnow::runtime

#endif
