#include "runtime/program/Shuffle.h"

#include <initializer_list>

namespace winnow::runtime {
namespace {

/// Steele, Lea and Flood's SplitMix64.
class Generator {
public:
  Generator(std::initializer_list<std::int32_t> keys) {
    for (const std::int32_t key : keys) {
      state ^= static_cast<std::uint32_t>(key);
      state = next();
    }
  }

  /// Scales rather than rejects: the bias is under one part in 2^33.
  std::uint64_t below(std::uint64_t bound) {
    return static_cast<std::uint64_t>(static_cast<__uint128_t>(next()) * bound >> 64);
  }

private:
  std::uint64_t next() {
    std::uint64_t bits = state += 0x9E3779B97F4A7C15;
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9;
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EB;
    return bits ^ bits >> 31;
  }

  std::uint64_t state = 0;
};

} // namespace

// The inside-out form of the Fisher-Yates shuffle.
void shuffle(std::span<std::int32_t> order, std::int32_t seed, std::int32_t stream,
             std::int32_t epoch) {
  Generator generator{seed, stream, epoch};
  for (std::size_t index = 0; index < order.size(); ++index) {
    const std::size_t other = generator.below(index + 1);
    order[index] = order[other];
    order[other] = static_cast<std::int32_t>(index);
  }
}

} // namespace winnow::runtime
