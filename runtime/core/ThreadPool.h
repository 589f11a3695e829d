// Winnow's own threads: a fork and join that is quick enough for kernels of a few microseconds.
#ifndef WINNOW_RUNTIME_CORE_THREADPOOL_H
#define WINNOW_RUNTIME_CORE_THREADPOOL_H

#include <cstdint>

namespace winnow::runtime {

inline constexpr int maxThreads = 256;

/// How many threads may work on a launch, the caller included: WINNOW_THREADS if it is a positive
/// number, or else the processors that this process may use.
int ownThreadCount();

using Task = void (*)(void *closure, std::int32_t thread);

/// Runs `task` on the caller as thread 0, and offers it to threads 1 to `count` - 1. A thread that
/// has not begun when the caller is done is not waited for, and none is asked while another caller
/// has the pool. So the task must be able to finish all the work alone.
void runWithHelpers(int count, Task task, void *closure);

} // namespace winnow::runtime

#endif
