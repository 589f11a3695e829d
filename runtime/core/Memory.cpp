#include "runtime/core/Memory.h"

#include <algorithm>
#include <cstdint>
#include <cstring>

#include <sys/mman.h>

namespace winnow::runtime {
namespace {

constexpr std::size_t hugePageBytes = std::size_t{2} << 20;

/// Huge pages make a data set quicker both to fill and to read in random order.
void *allocate(std::size_t bytes) {
  const bool isHuge = bytes >= 2 * hugePageBytes;
  void *memory = nullptr;
  if (posix_memalign(&memory, isHuge ? hugePageBytes : lineBytes, bytes) != 0)
    return nullptr;
  if (isHuge)
    madvise(memory, bytes, MADV_HUGEPAGE);
  return memory;
}

} // namespace

bool Block::grow(std::size_t bytes) {
  // Growing by at least half bounds the allocations of a size that creeps upwards.
  const std::size_t wanted = roundUpToLine(std::max(bytes, size + size / 2));
  release();
  if (bytes > PTRDIFF_MAX)
    return false;
  auto *memory = static_cast<std::byte *>(allocate(wanted + 2 * lineBytes));
  if (!memory)
    return false;
  start = memory + lineBytes;
  size = wanted;
  std::memset(memory, 0, lineBytes);
  std::memset(start + size, 0, lineBytes);
  return true;
}

void Block::release() {
  if (start)
    std::free(start - lineBytes);
  start = nullptr;
  size = 0;
}

} // namespace winnow::runtime
