// The edge between generated code and the C++ behind the ABI, which no exception may cross.
#ifndef WINNOW_RUNTIME_PROGRAM_GUARDED_H
#define WINNOW_RUNTIME_PROGRAM_GUARDED_H

#include "runtime/core/Context.h"
#include "runtime/program/Program.h"
#include "runtime/support/Failure.h"

#include <new>

namespace winnow::runtime {

/// Runs `action` on the program, and turns what it throws into a status and a message.
template <typename Action>
WinnowStatus guarded(WinnowContext *context, Action action) noexcept {
  try {
    action(*context->program);
    return WINNOW_OK;
  } catch (const Failure &failure) {
    return context->fail(failure.status, failure.what());
  } catch (const std::bad_alloc &) {
    return context->failToAllocate();
  } catch (const std::exception &error) {
    return context->fail(WINNOW_BAD_ARGUMENT, "internal error: ", error.what());
  }
}

} // namespace winnow::runtime

#endif
