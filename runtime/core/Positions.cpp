#include "runtime/core/Positions.h"

#include "runtime/core/Context.h"

#include <algorithm>
#include <array>
#include <cstring>

#include <emmintrin.h>

namespace winnow::runtime {
namespace {

constexpr int groupSize = 8;
constexpr int patternCount = 1 << groupSize;

/// For each pattern of eight bits, which are set and how many.
struct SetBits {
  constexpr SetBits() {
    for (int pattern = 0; pattern < patternCount; ++pattern)
      for (int bit = 0; bit < groupSize; ++bit)
        if ((pattern >> bit & 1) != 0)
          offsets[pattern][counts[pattern]++] = bit;
  }

  alignas(lineBytes) std::array<std::array<std::int32_t, groupSize>, patternCount> offsets{};
  std::array<std::uint8_t, patternCount> counts{};
};

constexpr SetBits setBits;

int nonzeroPattern(const std::uint8_t *group) {
  const __m128i isZero = _mm_cmpeq_epi8(_mm_loadu_si64(group), _mm_setzero_si128());
  return ~_mm_movemask_epi8(isZero) & (patternCount - 1);
}

} // namespace

// Masks are unpredictable, so nothing here branches on one: every candidate is stored, and the end
// of the list moves past only those that count.
std::int32_t listPositions(std::span<const std::uint8_t> mask, std::int32_t *positions) {
  const auto size = static_cast<std::int32_t>(mask.size());
  std::int32_t *end = positions;
  std::int32_t index = 0;
  for (; size - index >= groupSize; index += groupSize) {
    const int pattern = nonzeroPattern(&mask[index]);
    for (int slot = 0; slot < groupSize; ++slot)
      end[slot] = index + setBits.offsets[pattern][slot];
    end += setBits.counts[pattern];
  }
  for (; index < size; ++index) {
    *end = index;
    end += static_cast<int>(mask[index] != 0);
  }
  return static_cast<std::int32_t>(end - positions);
}

WinnowStatus winnow_positions(WinnowContext *context, const Tensor *mask, Tensor *positions) {
  // Room for every position, so that a later call which keeps more of them allocates nothing.
  if (!positions->own(WINNOW_I32, mask->shape()))
    return context->failToAllocate(WINNOW_I32, mask->shape());
  auto *list = positions->data<std::int32_t>();
  const std::int32_t count = listPositions({mask->data<std::uint8_t>(), mask->size()}, list);
  // Shrinking leaves the list where it is, unless the slot now borrows the caller's array.
  if (const WinnowStatus status = winnow_resize(context, positions, WINNOW_I32, 1, &count))
    return status;
  if (positions->data<std::int32_t>() != list)
    std::copy_n(list, count, positions->data<std::int32_t>());
  return WINNOW_OK;
}

} // namespace winnow::runtime
