// Numbers texts in the order that they first come. It holds views, and no copies.
#ifndef WINNOW_RUNTIME_SUPPORT_DICTIONARY_H
#define WINNOW_RUNTIME_SUPPORT_DICTIONARY_H

#include <bit>
#include <cstdint>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

namespace winnow::runtime {

/// Several times quicker than std::unordered_map for a million ids, which is why it exists.
class Dictionary {
public:
  std::int32_t add(std::string_view text) {
    const std::uint64_t key = keyOf(text);
    Slot &slot = slots[positionOf(key, text)];
    if (slot.number != vacant)
      return slot.number;
    const auto number = static_cast<std::int32_t>(entries.size());
    slot = {key, number};
    entries.push_back(text);
    if (2 * entries.size() > slots.size())
      grow();
    return number;
  }

  [[nodiscard]] std::optional<std::int32_t> find(std::string_view text) const {
    const std::int32_t number = slots[positionOf(keyOf(text), text)].number;
    return number == vacant ? std::nullopt : std::optional(number);
  }

  [[nodiscard]] const std::vector<std::string_view> &texts() const { return entries; }

private:
  static constexpr std::int32_t vacant = -1;
  static constexpr std::uint64_t hashed = std::uint64_t{1} << 63;

  struct Slot {
    std::uint64_t key = 0;
    std::int32_t number = vacant;
  };

  /// A short text, as most labels and ids are, is its own key, and needs no further comparison.
  static std::uint64_t keyOf(std::string_view text) {
    if (text.size() >= sizeof hashed)
      return std::hash<std::string_view>()(text) | hashed;
    std::uint64_t key = 1;
    for (const char byte : text)
      key = key << 8 | static_cast<unsigned char>(byte);
    return key;
  }

  [[nodiscard]] std::size_t positionOf(std::uint64_t key, std::string_view text) const {
    std::size_t position = key * 0x9E3779B97F4A7C15 >> std::countl_zero(slots.size() - 1);
    for (;; position = (position + 1) & (slots.size() - 1)) {
      const Slot &slot = slots[position];
      if (slot.number == vacant ||
          (slot.key == key && (key < hashed || entries[slot.number] == text)))
        return position;
    }
  }

  void grow() {
    for (const Slot &slot : std::exchange(slots, std::vector<Slot>(2 * slots.size())))
      if (slot.number != vacant)
        slots[positionOf(slot.key, entries[slot.number])] = slot;
  }

  std::vector<Slot> slots = std::vector<Slot>(64);
  std::vector<std::string_view> entries;
};

} // namespace winnow::runtime

#endif
