// Shares a range of rows among the runtime's threads.
#ifndef WINNOW_RUNTIME_SUPPORT_PARALLEL_H
#define WINNOW_RUNTIME_SUPPORT_PARALLEL_H

#include <cstddef>
#include <functional>

namespace winnow::runtime {

struct Range {
  std::size_t number; ///< Its place among the ranges.
  std::size_t first;
  std::size_t count;

  [[nodiscard]] std::size_t end() const { return first + count; }
};

constexpr std::size_t countRanges(std::size_t total, std::size_t each) {
  return (total + each - 1) / each;
}

/// Calls `work` on ranges of `each` that cover `total`. If some throw, the first of those ranges
/// decides what is thrown, so a message does not depend on the threads.
void inParallel(std::size_t total, std::size_t each, const std::function<void(Range)> &work);

} // namespace winnow::runtime

#endif
