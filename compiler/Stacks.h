// The compiler recurses through every call that it inlines, and Halide through whole pipelines.
#ifndef WINNOW_COMPILER_STACKS_H
#define WINNOW_COMPILER_STACKS_H

#include <sys/resource.h>

#include <algorithm>
#include <optional>

namespace winnow {

/// The size of the stack of each of `threads`. Under `ulimit -v`, they share an eighth of that.
inline std::optional<unsigned> stackBytes(std::size_t threads) {
  constexpr rlim_t ample = 512U << 20;
  rlimit limit{RLIM_INFINITY, RLIM_INFINITY};
  getrlimit(RLIMIT_AS, &limit);
  return static_cast<unsigned>(std::min(ample, limit.rlim_cur / 8 / threads));
}

} // namespace winnow

#endif
