#include "runtime/support/Parallel.h"

#include "runtime/core/ThreadPool.h"

#include <algorithm>
#include <atomic>
#include <exception>
#include <vector>

namespace winnow::runtime {

void inParallel(std::size_t total, std::size_t each, const std::function<void(Range)> &work) {
  const std::size_t ranges = countRanges(total, each);
  std::vector<std::exception_ptr> failures(ranges);
  std::atomic<std::size_t> next = 0;
  auto takeRanges = [&] {
    for (std::size_t number = next++; number < ranges; number = next++) {
      try {
        work({number, number * each, std::min(each, total - number * each)});
      } catch (...) {
        failures[number] = std::current_exception();
        next = ranges; // Every earlier range has been taken.
      }
    }
  };
  runWithHelpers(
      static_cast<int>(std::clamp<std::size_t>(ranges, 1, ownThreadCount())),
      [](void *closure, std::int32_t) { (*static_cast<decltype(takeRanges) *>(closure))(); },
      &takeRanges);
  for (const std::exception_ptr &failure : failures)
    if (failure)
      std::rethrow_exception(failure);
}

} // namespace winnow::runtime
