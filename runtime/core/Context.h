// What a caller keeps between calls: slots, working memory and the last error.
#ifndef WINNOW_RUNTIME_CORE_CONTEXT_H
#define WINNOW_RUNTIME_CORE_CONTEXT_H

#include "runtime/core/Accelerator.h"
#include "runtime/core/Memory.h"
#include "runtime/core/Message.h"
#include "runtime/core/Scratch.h"
#include "runtime/core/Tensor.h"
#include "runtime/core/TileShare.h"

namespace winnow::runtime {

struct Program;

/// The slots of one generated function.
struct Frame {
  const void *key = nullptr;
  FixedArray<Tensor> tensors;
  FixedArray<Tensor *> slots;
  Tensor *bound = nullptr; ///< The head of the list of slots bound in the latest call.
  Owned<Frame> next;
};

/// What one thread works with during a launch. Other threads touch only the share.
struct Lane {
  alignas(lineBytes) TileShare share;
  alignas(lineBytes) Scratch scratch;
};

/// `given`, or else the calling thread's own context, with no error. Null when memory runs out.
WinnowContext *startCall(WinnowContext *given);

} // namespace winnow::runtime

struct WinnowContext {
  /// Leaves a message made of `pieces`, and returns `status`.
  template <typename... Pieces>
  [[gnu::cold]] WinnowStatus fail(WinnowStatus status, const Pieces &...pieces) {
    message.clear();
    (message.append(pieces), ...);
    message.finish();
    return status;
  }
  /// Says what is wrong with the argument called `name`.
  template <typename... Pieces>
  WinnowStatus refuse(const char *name, const Pieces &...pieces) {
    return fail(WINNOW_BAD_ARGUMENT, "`", name, "` ", pieces...);
  }
  WinnowStatus failToAllocate() { return fail(WINNOW_OUT_OF_MEMORY, "out of memory"); }
  WinnowStatus failToAllocate(WinnowType type, winnow::runtime::Shape shape) {
    return fail(WINNOW_OUT_OF_MEMORY, "out of memory for an array of ", type, shape);
  }
  WinnowStatus failInPipeline(int error) {
    return fail(WINNOW_BAD_ARGUMENT, "internal error: a kernel failed with Halide error ", error);
  }

  WinnowThreadPool callersPool{}; ///< Its `run` is null if the caller gave none.
  winnow::runtime::FixedArray<winnow::runtime::Lane> lanes;
  winnow::runtime::Owned<winnow::runtime::Frame> frames;
  winnow::runtime::Frame *frame = nullptr;     ///< The one entered last.
  winnow::runtime::Block workspace;            ///< For the length of one runtime function.
  winnow::runtime::Program *program = nullptr; ///< Set only in executables.
  winnow::runtime::Message message;
  /// Null until GPU code runs. It comes last, since it may leave a message as it shuts down.
  winnow::runtime::Owned<winnow::runtime::Accelerator> accelerator;
};

#endif
