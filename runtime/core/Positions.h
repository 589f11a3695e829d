// Turns a mask into the list of positions at which it holds.
#ifndef WINNOW_RUNTIME_CORE_POSITIONS_H
#define WINNOW_RUNTIME_CORE_POSITIONS_H

#include <cstdint>
#include <span>

namespace winnow::runtime {

/// Stores the position of each nonzero byte, and returns how many there are. It may write to
/// `mask.size()` entries of `positions` whatever the count.
std::int32_t listPositions(std::span<const std::uint8_t> mask, std::int32_t *positions);

} // namespace winnow::runtime

#endif
