#include "runtime/core/ThreadPool.h"

#include "runtime/core/Memory.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <csignal>
#include <cstdlib>
#include <span>

#include <linux/futex.h>
#include <pthread.h>
#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>
#include <x86intrin.h>

namespace winnow::runtime {
namespace {

/// A busy wait that, after some microseconds, lets other threads have the core between polls.
class Spinner {
public:
  void pause() const {
    if (elapsed() < yieldAfterCycles)
      _mm_pause();
    else
      sched_yield();
  }
  [[nodiscard]] bool shouldSleep() const { return elapsed() > sleepAfterCycles; }

private:
  static constexpr std::uint64_t yieldAfterCycles = 50'000;
  /// Long enough to bridge the serial parts of a training step.
  static constexpr std::uint64_t sleepAfterCycles = 1'000'000;

  [[nodiscard]] std::uint64_t elapsed() const { return __rdtsc() - start; }

  std::uint64_t start = __rdtsc();
};

/// Moves this thread off `cpu` if it is there. Linux often starts or wakes a thread beside its
/// waker, and may leave two that spin together for seconds while another core is idle.
void stepAsideFrom(int cpu) {
  cpu_set_t allowed;
  if (cpu < 0 || sched_getcpu() != cpu || sched_getaffinity(0, sizeof allowed, &allowed) != 0)
    return;
  cpu_set_t others = allowed;
  CPU_CLR(cpu, &others);
  if (sched_setaffinity(0, sizeof others, &others) == 0)
    sched_setaffinity(0, sizeof allowed, &allowed);
}

/// A thread and its mailbox, which fits one cache line: all that crosses between cores.
class alignas(lineBytes) Helper {
public:
  bool start(std::int32_t threadIndex) {
    index = threadIndex;
    state = State::Idle;
    // Signals are for the host program's threads.
    sigset_t all;
    sigset_t previous;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &previous);
    const int error = pthread_create(&thread, nullptr, serve, this);
    pthread_sigmask(SIG_SETMASK, &previous, nullptr);
    return error == 0;
  }

  void offer(Task newTask, void *newClosure) {
    task = newTask;
    closure = newClosure;
    callersCpu.store(sched_getcpu(), std::memory_order_relaxed);
    post(State::Offered);
  }

  /// Takes the offer back, or waits for the task if it has begun.
  void join() {
    State seen = State::Offered;
    if (state.compare_exchange_strong(seen, State::Idle))
      return;
    for (const Spinner spinner; state == State::Running;)
      spinner.pause();
  }

  void stop() {
    post(State::Stopped);
    pthread_join(thread, nullptr);
  }

private:
  // NOLINTNEXTLINE(performance-enum-size): a futex has 32 bits.
  enum class State : std::uint32_t { Idle, Asleep, Offered, Running, Stopped };

  static void *serve(void *self) {
    auto &helper = *static_cast<Helper *>(self);
    while (helper.accept()) {
      helper.task(helper.closure, helper.index);
      helper.state.store(State::Idle, std::memory_order_release);
    }
    return nullptr;
  }

  /// Waits for a task. False when the pool stops.
  bool accept() {
    for (Spinner spinner;; spinner.pause()) {
      stepAsideFrom(callersCpu.load(std::memory_order_relaxed));
      State seen = state;
      if (seen == State::Stopped)
        return false;
      if (seen == State::Offered && state.compare_exchange_strong(seen, State::Running))
        return true;
      if (seen == State::Idle && spinner.shouldSleep() &&
          state.compare_exchange_strong(seen, State::Asleep)) {
        while (state == State::Asleep)
          futex(FUTEX_WAIT_PRIVATE, static_cast<int>(State::Asleep));
        spinner = {};
      }
    }
  }

  void post(State news) {
    if (state.exchange(news) == State::Asleep)
      futex(FUTEX_WAKE_PRIVATE, 1);
  }

  // std::atomic::wait would need the C++ library.
  void futex(int operation, int value) { syscall(SYS_futex, &state, operation, value, nullptr); }

  std::atomic<State> state = State::Idle;
  std::atomic<int> callersCpu = -1;
  std::int32_t index = 0;
  Task task = nullptr;
  void *closure = nullptr;
  pthread_t thread{};
};

class Pool {
public:
  void run(int count, Task task, void *closure) {
    if (isBusy.exchange(true, std::memory_order_acquire)) {
      task(closure, 0);
      return;
    }
    const std::span<Helper> asked = hire(count - 1);
    for (Helper &helper : asked)
      helper.offer(task, closure);
    task(closure, 0);
    for (Helper &helper : asked)
      helper.join();
    isBusy.store(false, std::memory_order_release);
  }

  /// Ends the threads, unless a launch is using them. Later callers find the pool busy.
  void stop() {
    if (!isBusy.exchange(true))
      for (Helper &helper : std::span(helpers).first(started))
        helper.stop();
  }

  /// A child process has none of its parent's threads.
  void forgetThreads() {
    started = 0;
    isBusy = false;
  }

private:
  /// Up to `count` running helpers: fewer if the system refuses more threads.
  std::span<Helper> hire(int count);

  std::atomic<bool> isBusy = false;
  bool watchesForks = false;
  int started = 0;
  std::array<Helper, maxThreads - 1> helpers;
};

constinit Pool pool;

std::span<Helper> Pool::hire(int count) {
  if (!watchesForks)
    watchesForks = pthread_atfork(nullptr, nullptr, [] { pool.forgetThreads(); }) == 0;
  while (watchesForks && started < count && helpers[started].start(started + 1))
    ++started;
  return std::span(helpers).first(std::min(count, started));
}

/// The threads must not outlive their code, which may be in a library that is being unloaded.
[[gnu::destructor]] void stopPool() { pool.stop(); }

} // namespace

int ownThreadCount() {
  const char *setting = std::getenv("WINNOW_THREADS");
  long count = setting ? std::strtol(setting, nullptr, 10) : 0;
  if (count <= 0) {
    cpu_set_t allowed;
    count = sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed)
                                                                : sysconf(_SC_NPROCESSORS_ONLN);
  }
  return static_cast<int>(std::clamp<long>(count, 1, maxThreads));
}

void runWithHelpers(int count, Task task, void *closure) { pool.run(count, task, closure); }

} // namespace winnow::runtime
