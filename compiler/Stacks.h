// The compiler recurses through every call that it inlines, and Halide through whole pipelines.
#ifndef WINNOW_COMPILER_STACKS_H
#define WINNOW_COMPILER_STACKS_H

#include <sys/resource.h>

#include <algorithm>
#include <optional>

namespace winnow {

/// What `ulimit -v` allows.
inline rlim_t addressSpace() {
  rlimit limit{RLIM_INFINITY, RLIM_INFINITY};
  getrlimit(RLIMIT_AS, &limit);
  return limit.rlim_cur;
}

/// The size of the stack of each of `threads`. Under `ulimit -v`, they share an eighth of that.
inline std::optional<unsigned> stackBytes(std::size_t threads) {
  constexpr rlim_t ample = 512U << 20;
  return static_cast<unsigned>(std::min(ample, addressSpace() / 8 / threads));
}

} // namespace winnow

#endif
