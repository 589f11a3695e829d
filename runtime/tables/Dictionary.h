// Numbers texts in the order that they first come. It holds views, and no copies.
#ifndef WINNOW_RUNTIME_TABLES_DICTIONARY_H
#define WINNOW_RUNTIME_TABLES_DICTIONARY_H

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

namespace winnow::runtime {

/// Several times quicker than std::unordered_map for a million ids, which is why it exists.
class Dictionary {
public:
  std::int32_t add(std::string_view text) {
    std::int32_t &slot = slots[slotOf(text)];
    if (slot != vacant)
      return slot;
    const auto number = slot = static_cast<std::int32_t>(entries.size());
    entries.push_back(text);
    if (2 * entries.size() > slots.size())
      grow();
    return number;
  }

  [[nodiscard]] std::optional<std::int32_t> find(std::string_view text) const {
    const std::int32_t slot = slots[slotOf(text)];
    return slot == vacant ? std::nullopt : std::optional(slot);
  }

  [[nodiscard]] const std::vector<std::string_view> &texts() const { return entries; }

private:
  static constexpr std::int32_t vacant = -1;

  [[nodiscard]] std::size_t slotOf(std::string_view text) const {
    std::uint64_t hash = 0; // Labels and ids are short, so a loop beats a call.
    for (const char byte : text)
      hash = (hash + static_cast<unsigned char>(byte)) * 0x9E3779B97F4A7C15;
    const std::size_t mask = slots.size() - 1;
    std::size_t slot = hash >> 32 & mask;
    while (slots[slot] != vacant && entries[slots[slot]] != text)
      slot = (slot + 1) & mask;
    return slot;
  }

  void grow() {
    slots.assign(4 * slots.size(), vacant);
    for (std::int32_t number = 0; const std::string_view text : entries)
      slots[slotOf(text)] = number++;
  }

  std::vector<std::int32_t> slots = std::vector(64, vacant);
  std::vector<std::string_view> entries;
};

} // namespace winnow::runtime

#endif
