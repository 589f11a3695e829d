#include "runtime/gpu/FaultLog.h"

#include <algorithm>
#include <string_view>

namespace winnow::runtime {

WinnowStatus FaultLog::kindOf(WinnowContext &context, const char *message, std::int32_t &kind) {
  const std::size_t index = std::ranges::find(messages, message) - messages.begin();
  if (index == messages.size()) {
    if (!messages.makeRoom())
      return context.failToAllocate();
    messages.add(message);
  }
  kind = static_cast<std::int32_t>(index + 1);
  return WINNOW_OK;
}

WinnowStatus FaultLog::report(WinnowContext &context) const {
  const double kind = entries[0];
  if (kind == noFault)
    return WINNOW_OK;
  const bool isKnown = kind >= 1 && kind <= static_cast<double>(messages.size());
  if (!isKnown)
    return context.fail(WINNOW_DEVICE_FAILED, "internal error: a kernel logged a fault of kind ",
                        kind);

  context.message.clear();
  const auto *number = entries.begin() + 1;
  for (const char character : std::string_view(messages[static_cast<std::size_t>(kind) - 1])) {
    if (character == numberMark && number != entries.end())
      context.message.append(*number++);
    else
      context.message.append(std::array{character, '\0'}.data());
  }
  return winnow_raise(&context, WINNOW_BAD_DATA);
}

} // namespace winnow::runtime
