#include "runtime/core/Scratch.h"

#include "runtime/core/TileAbi.h"

#include <algorithm>

namespace winnow::runtime {

void *Scratch::allocate(std::size_t bytes) {
  bytes = std::max<std::size_t>(bytes, 1);
  const std::size_t offset = used;
  if (offset < memory.capacity() && bytes <= memory.capacity() - offset) {
    used += roundUpToLine(bytes);
    return memory.data() + offset;
  }

  Owned<Spill> spill = makeOwned<Spill>();
  if (!spill || !spill->memory.reserve(bytes)) {
    failed = true;
    return nullptr;
  }
  used += roundUpToLine(bytes);
  spill->next = std::move(spills);
  spills = std::move(spill);
  return spills->memory.data();
}

void *winnow_scratch(void *scratch, std::uint64_t bytes) {
  return static_cast<Scratch *>(scratch)->allocate(bytes);
}

} // namespace winnow::runtime
