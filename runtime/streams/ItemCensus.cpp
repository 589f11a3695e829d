#include "runtime/streams/ItemCensus.h"

#include "runtime/modules/Cluster.h"

#include <algorithm>
#include <utility>

namespace winnow::runtime {
namespace {

using Hash = std::size_t;

struct Entry {
  Hash hash;
  std::size_t part;

  auto operator<=>(const Entry &) const = default;
};

} // namespace

void ItemCensus::add(std::size_t part, std::span<const std::string> items) {
  std::array<std::vector<Hash>, rangeCount> ranges;
  for (const std::string &item : items) {
    const Hash hash = std::hash<std::string>()(item);
    ranges[hash % rangeCount].push_back(hash);
  }
  Part &added = parts.emplace_back(part);
  std::vector<Hash> all;
  for (std::size_t range = 0; range <= rangeCount; ++range) {
    added.starts[range] = file.size() + all.size() * sizeof(Hash);
    if (range < rangeCount)
      all.insert(all.end(), ranges[range].begin(), ranges[range].end());
  }
  file.append(std::as_bytes(std::span(all)));
}

std::string ItemCensus::entriesIn(std::size_t range) const {
  std::vector<Entry> entries;
  std::vector<Hash> hashes;
  for (const auto &[number, starts] : parts) {
    hashes.resize((starts[range + 1] - starts[range]) / sizeof(Hash));
    file.read(starts[range], std::as_writable_bytes(std::span(hashes)));
    for (const Hash hash : hashes)
      entries.push_back({hash, number});
  }
  return {reinterpret_cast<const char *>(entries.data()), entries.size() * sizeof(Entry)};
}

void ItemCensus::compare(const std::function<void(std::size_t, std::size_t)> &suspect) const {
  // In each round, every process collects one range and then sorts it.
  for (std::size_t first = 0; first < rangeCount; first += cluster().size()) {
    std::string collected;
    for (std::size_t range = first; range < std::min(first + cluster().size(), rangeCount);
         ++range) {
      const std::string own = entriesIn(range);
      for (int from = 0; from < cluster().size(); ++from)
        if (const std::string sent = cluster().broadcast(own, from);
            std::cmp_equal(range - first, cluster().rank()))
          collected += sent;
    }
    std::vector<Entry> entries(collected.size() / sizeof(Entry));
    std::ranges::copy(collected, reinterpret_cast<char *>(entries.data()));
    std::ranges::sort(entries);
    for (std::size_t later = 1; later < entries.size(); ++later)
      for (std::size_t earlier = later;
           earlier-- > 0 && entries[earlier].hash == entries[later].hash;)
        if (entries[earlier].part != entries[later].part)
          suspect(entries[earlier].part, entries[later].part);
  }
}

} // namespace winnow::runtime
