// Finds an item that is in two parts of a stream, however many items there are.
#ifndef WINNOW_RUNTIME_STREAMS_ITEMCENSUS_H
#define WINNOW_RUNTIME_STREAMS_ITEMCENSUS_H

#include "runtime/streams/ScratchFile.h"

#include <array>
#include <functional>
#include <string>
#include <vector>

namespace winnow::runtime {

/// Keeps a hash of each item on a disk, and compares one range of the hashes at a time.
class ItemCensus {
public:
  /// The `items` of one part are distinct.
  void add(std::size_t part, std::span<const std::string> items);

  /// Calls `suspect` for two parts that have an item with the same hash. Every process must call
  /// this, and one of them then sees each such pair.
  void compare(const std::function<void(std::size_t, std::size_t)> &suspect) const;

private:
  static constexpr std::size_t rangeCount = 256;

  struct Part {
    std::size_t number;
    std::array<std::size_t, rangeCount + 1> starts; ///< Of its hashes in each range, in the file.
  };

  /// Each hash of this process in a range, with its part, as bytes.
  [[nodiscard]] std::string entriesIn(std::size_t range) const;

  ScratchFile file;
  std::vector<Part> parts;
};

} // namespace winnow::runtime

#endif
