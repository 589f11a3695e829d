#include "runtime/core/Context.h"

#include "runtime/core/ThreadPool.h"

#include <algorithm>

#include <pthread.h>

namespace winnow::runtime {
namespace {

// A key rather than a thread_local object, whose destructor would need the C++ library.
pthread_key_t threadKey;
pthread_once_t threadKeyOnce = PTHREAD_ONCE_INIT;
bool hasThreadKey = false;

void createThreadKey() {
  hasThreadKey = pthread_key_create(&threadKey, [](void *context) {
                   winnow_context_destroy(static_cast<WinnowContext *>(context));
                 }) == 0;
}

/// A thread that ends after its library was unloaded must not call back into it.
[[gnu::destructor]] void deleteThreadKey() {
  if (hasThreadKey)
    pthread_key_delete(threadKey);
}

/// The calling thread's own context, or null when memory runs out.
WinnowContext *threadContext() {
  pthread_once(&threadKeyOnce, createThreadKey);
  if (!hasThreadKey)
    return nullptr;
  if (void *known = pthread_getspecific(threadKey))
    return static_cast<WinnowContext *>(known);
  Owned<WinnowContext> context(winnow_context_create(nullptr));
  return context && pthread_setspecific(threadKey, context.get()) == 0 ? context.release()
                                                                       : nullptr;
}

Frame *findOrAddFrame(WinnowContext &context, const void *key, std::int32_t slotCount) {
  for (Frame *frame = context.frames.get(); frame; frame = frame->next.get())
    if (frame->key == key && std::cmp_equal(frame->slots.size(), slotCount))
      return frame;

  Owned<Frame> frame = makeOwned<Frame>();
  if (!frame || !frame->tensors.create(slotCount) || !frame->slots.create(slotCount))
    return nullptr;
  std::ranges::transform(frame->tensors, frame->slots.begin(),
                         [](Tensor &tensor) { return &tensor; });
  frame->key = key;
  frame->next = std::move(context.frames);
  context.frames = std::move(frame);
  return context.frames.get();
}

} // namespace

WinnowContext *startCall(WinnowContext *given) {
  WinnowContext *context = given ? given : threadContext();
  if (context)
    context->message.clear();
  return context;
}

WinnowStatus winnow_enter(WinnowContext *given, const void *key, std::int32_t slotCount,
                          WinnowContext **context, Tensor ***slots) {
  *context = startCall(given);
  if (!*context)
    return WINNOW_OUT_OF_MEMORY;
  Frame *frame = findOrAddFrame(**context, key, slotCount);
  if (!frame)
    return (*context)->failToAllocate();
  // A call may fail at any point, so it is the next one that drops what it borrowed.
  unbindAll(frame->bound);
  (*context)->frame = frame;
  *slots = frame->slots.begin();
  return WINNOW_OK;
}

} // namespace winnow::runtime

using namespace winnow::runtime;

WinnowContext *winnow_context_create(const WinnowThreadPool *pool) {
  Owned<WinnowContext> context = makeOwned<WinnowContext>();
  if (!context)
    return nullptr;
  int threads = 1;
  if (!pool) {
    threads = ownThreadCount();
  } else if (pool->run) {
    context->callersPool = *pool;
    threads = std::clamp(pool->threads, 1, maxThreads);
  }
  return context->lanes.create(threads) ? context.release() : nullptr;
}

void winnow_context_destroy(WinnowContext *context) { const Owned<WinnowContext> owned(context); }

WinnowStatus winnow_context_finish(WinnowContext *context) {
  context = startCall(context);
  if (!context)
    return WINNOW_OUT_OF_MEMORY;
  return context->accelerator ? context->accelerator->finish() : WINNOW_OK;
}

const char *winnow_context_error(const WinnowContext *context) {
  if (!context)
    context = threadContext();
  return context ? context->message.text() : "out of memory";
}
