#include "runtime/core/Memory.h"

#include <cstdint>
#include <cstring>

namespace winnow::runtime {

bool Block::grow(std::size_t bytes) {
  const std::size_t wanted = grownCapacity(size, bytes);
  release();
  if (bytes > PTRDIFF_MAX)
    return false;
  auto *memory = static_cast<std::byte *>(std::aligned_alloc(lineBytes, wanted + 2 * lineBytes));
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
