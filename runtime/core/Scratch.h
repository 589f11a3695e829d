// The memory that a pipeline uses while it computes one tile.
#ifndef WINNOW_RUNTIME_CORE_SCRATCH_H
#define WINNOW_RUNTIME_CORE_SCRATCH_H

#include "runtime/core/Memory.h"

#include <cstddef>

namespace winnow::runtime {

/// A bump allocator. What does not fit spills to the heap, until `reserve` has made room for it.
class Scratch {
public:
  /// Null when memory runs out.
  void *allocate(std::size_t bytes);

  /// Whether, since the last reset, an allocation has had to spill, or has failed.
  [[nodiscard]] bool hasSpilled() const { return spills != nullptr; }
  [[nodiscard]] bool hasFailed() const { return failed; }
  /// The capacity that would have held everything since the last reset.
  [[nodiscard]] std::size_t demand() const { return used; }

  void reset() {
    used = 0;
    failed = false;
    spills.reset();
  }
  [[nodiscard]] bool reserve(std::size_t bytes) { return memory.reserve(bytes); }

private:
  struct Spill {
    Block memory;
    Owned<Spill> next;
  };

  Block memory;
  Owned<Spill> spills;
  std::size_t used = 0;
  bool failed = false;
};

} // namespace winnow::runtime

#endif
