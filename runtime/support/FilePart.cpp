#include "runtime/support/FilePart.h"

#include "runtime/support/Formatted.h"

#include <charconv>

namespace winnow::runtime {

FilePart FilePart::named(const std::string &name) {
  const std::size_t bracket = name.rfind('[');
  if (bracket != std::string::npos && name.ends_with(']')) {
    const char *last = &name.back();
    RowSpan rows;
    const char *colon = std::from_chars(&name[bracket + 1], last, rows.first).ptr;
    if (*colon == ':' && std::from_chars(colon + 1, last, rows.end).ptr == last)
      return {name.substr(0, bracket), rows};
  }
  return {name, std::nullopt};
}

std::string FilePart::name() const {
  if (!rows)
    return path;
  return formatted("{}[{}:{}]", path, rows->first,
                   rows->end == RowSpan::toTheEnd ? "" : std::to_string(rows->end));
}

} // namespace winnow::runtime
