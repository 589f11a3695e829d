// The tiles that one thread starts with.
#ifndef WINNOW_RUNTIME_CORE_TILESHARE_H
#define WINNOW_RUNTIME_CORE_TILESHARE_H

#include <atomic>
#include <cstdint>
#include <optional>

namespace winnow::runtime {

/// A range of tiles. Its owner takes from the front and thieves from the back, so that from launch
/// to launch most tiles stay with the same thread, and their data in the same cache.
class TileShare {
public:
  void assign(std::int32_t begin, std::int32_t end) {
    range.store({begin, end}, std::memory_order_relaxed);
  }

  std::optional<std::int32_t> take(bool isOwner) {
    Range seen = range.load(std::memory_order_relaxed);
    while (seen.begin < seen.end) {
      Range rest = seen;
      const std::int32_t tile = isOwner ? rest.begin++ : --rest.end;
      if (range.compare_exchange_weak(seen, rest, std::memory_order_relaxed))
        return tile;
    }
    return std::nullopt;
  }

private:
  struct alignas(std::uint64_t) Range {
    std::int32_t begin;
    std::int32_t end;
  };

  std::atomic<Range> range;
};

} // namespace winnow::runtime

#endif
