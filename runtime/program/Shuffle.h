// Random orders that are the same on every machine, which those of <random> are not.
#ifndef WINNOW_RUNTIME_PROGRAM_SHUFFLE_H
#define WINNOW_RUNTIME_PROGRAM_SHUFFLE_H

#include <cstdint>
#include <span>

namespace winnow::runtime {

/// Fills `order` with a permutation of its own positions that depends only on the three keys.
void shuffle(std::span<std::int32_t> order, std::int32_t seed, std::int32_t stream,
             std::int32_t epoch);

} // namespace winnow::runtime

#endif
