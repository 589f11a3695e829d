#include "runtime/core/Memory.h"

#include <sys/mman.h>

#include <cstdint>
#include <cstring>

namespace winnow::runtime {
namespace {

constexpr std::size_t hugePageBytes = 1 << 21;

/// Mapping fresh memory by small pages takes longer than most kernels take to fill it.
void preferHugePages(std::byte *memory, std::size_t bytes) {
  const std::size_t skipped = -reinterpret_cast<std::uintptr_t>(memory) % hugePageBytes;
  if (bytes >= skipped + hugePageBytes)
    madvise(memory + skipped, (bytes - skipped) / hugePageBytes * hugePageBytes, MADV_HUGEPAGE);
}

} // namespace

bool Block::grow(std::size_t bytes) {
  const std::size_t wanted = grownCapacity(size, bytes);
  release();
  if (bytes > PTRDIFF_MAX)
    return false;
  auto *memory = static_cast<std::byte *>(std::aligned_alloc(lineBytes, wanted + 2 * lineBytes));
  if (!memory)
    return false;
  preferHugePages(memory, bytes);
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
