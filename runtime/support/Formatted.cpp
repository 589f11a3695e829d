#include "runtime/support/Formatted.h"

namespace winnow::runtime {

std::string formatArguments(std::string_view format, std::format_args arguments) {
  return std::vformat(format, arguments);
}

} // namespace winnow::runtime
