// Shares work among the threads of a context, which are the caller's or else Winnow's own.
#ifndef WINNOW_RUNTIME_CORE_PARALLEL_H
#define WINNOW_RUNTIME_CORE_PARALLEL_H

#include "runtime/core/Context.h"
#include "runtime/core/ThreadPool.h"

#include <pmmintrin.h>

namespace winnow::runtime {

/// Puts a thread in the floating-point mode of kernels, whatever mode its owner keeps it in.
/// Subnormal numbers count as zero, because arithmetic on them can be a hundred times slower.
class KernelFloatMode {
public:
  KernelFloatMode() { _mm_setcsr(_MM_MASK_MASK | _MM_FLUSH_ZERO_ON | _MM_DENORMALS_ZERO_ON); }
  KernelFloatMode(const KernelFloatMode &) = delete;
  KernelFloatMode &operator=(const KernelFloatMode &) = delete;
  ~KernelFloatMode() { _mm_setcsr(saved); }

private:
  unsigned saved = _mm_getcsr();
};

/// How many threads to use for work that is enough for `wanted`.
inline std::int32_t threadsFor(const WinnowContext &context, std::int32_t wanted) {
  return std::clamp(wanted, 1, static_cast<std::int32_t>(context.lanes.size()));
}

/// Calls `work(thread)` on up to `threads` threads. Each call must be able to finish the work
/// alone.
template <typename Work>
void runOnThreads(const WinnowContext &context, std::int32_t threads, Work work) {
  const Task task = [](void *closure, std::int32_t thread) {
    const KernelFloatMode mode;
    (*static_cast<Work *>(closure))(thread);
  };
  if (threads == 1)
    task(&work, 0);
  else if (const WinnowThreadPool &pool = context.callersPool; pool.run)
    pool.run(pool.pool, threads, task, &work);
  else
    runWithHelpers(threads, task, &work);
}

} // namespace winnow::runtime

#endif
