// How the parts of a program give up. The ABI turns a Failure into a status and a message.
#ifndef WINNOW_RUNTIME_SUPPORT_FAILURE_H
#define WINNOW_RUNTIME_SUPPORT_FAILURE_H

#include "runtime/support/Formatted.h"
#include "winnow/winnow.h"

#include <stdexcept>
#include <string>
#include <utility>

namespace winnow::runtime {

struct Failure : std::runtime_error {
  Failure(WinnowStatus status, const std::string &message)
      : std::runtime_error(message), status(status) {}

  WinnowStatus status;
};

/// Stops the program for a fault in its data or its files.
template <typename... Arguments>
[[noreturn]] void fail(std::format_string<Arguments...> format, Arguments &&...arguments) {
  throw Failure(WINNOW_BAD_DATA, formatted(format, std::forward<Arguments>(arguments)...));
}

/// Throws if a call to the core runtime failed.
inline void check(const WinnowContext &context, WinnowStatus status) {
  if (status != WINNOW_OK)
    throw Failure(status, winnow_context_error(&context));
}

} // namespace winnow::runtime

#endif
