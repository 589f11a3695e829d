// Shares the steps of an epoch among the parts of a stream. Every process takes every step, on rows
// of its own parts, and sees each of those rows once.
#ifndef WINNOW_RUNTIME_STREAMS_EPOCHPLAN_H
#define WINNOW_RUNTIME_STREAMS_EPOCHPLAN_H

#include <cstdint>
#include <span>
#include <vector>

namespace winnow::runtime {

struct Round {
  std::int32_t part, firstStep, steps, rows;
};

/// `rows` has the number in each part.
std::int32_t countSteps(std::span<const std::int32_t> rows, std::int32_t batch);

/// This process's parts that have rows, in the `order` of all parts.
std::vector<Round> planRounds(std::span<const std::int32_t> rows, std::int32_t steps,
                              std::span<const std::int32_t> order);

} // namespace winnow::runtime

#endif
