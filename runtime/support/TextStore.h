// The texts of a program. An array of text is an i32 array of their ids, so kernels can move it.
#ifndef WINNOW_RUNTIME_SUPPORT_TEXTSTORE_H
#define WINNOW_RUNTIME_SUPPORT_TEXTSTORE_H

#include <array>
#include <cstdint>
#include <deque>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace winnow::runtime {

/// 0 is the empty text, and -1 - n is the number n in digits, which needs no storage. Equal texts
/// may have different ids.
using TextId = std::int32_t;

/// Whether `ids` are the names of things, which they are not if those are only numbered.
inline bool areNames(std::span<const TextId> ids) { return !ids.empty() && ids.front() >= 0; }

class TextStore {
public:
  using Digits = std::array<char, 12>;
  /// Says where the text at a position among those that were adopted together came from.
  using Origin = std::function<std::string(std::size_t)>;

  static constexpr TextId numeral(std::size_t number) { return -1 - static_cast<TextId>(number); }
  static constexpr std::int32_t numberOf(TextId numeral) { return -1 - numeral; }

  /// Stores a copy, unless this has stored the same text before.
  TextId intern(std::string_view text);
  std::vector<TextId> intern(std::span<const std::string> texts);
  /// Stores copies of many texts, without looking for repeats.
  std::vector<TextId> copy(std::span<const std::string_view> texts);
  /// Gives the texts consecutive ids, and returns the first. `origin` keeps their bytes alive.
  TextId adopt(std::span<const std::string_view> texts, Origin origin);

  /// The id that the next new text will get.
  [[nodiscard]] TextId mark() const { return static_cast<TextId>(views.size()); }
  /// Frees the texts that came after `mark`.
  void forget(TextId mark);

  /// The result may point into `digits`.
  [[nodiscard]] std::string_view view(TextId id, Digits &digits) const {
    return id < 0 ? spell(numberOf(id), digits) : views[id];
  }
  [[nodiscard]] std::string string(TextId id) const;
  [[nodiscard]] std::vector<std::string> strings(std::span<const TextId> ids) const;
  /// A copy that ends in a zero byte, and lasts as long as the store.
  const char *terminated(std::string_view text) { return views[intern(text)].data(); }

  /// The subject of a sentence about a text: its file, row and column, if it has them.
  [[nodiscard]] std::string placeOf(TextId id) const;
  /// Generated code quotes a text in a message as its id between `\x02` and `\x03`.
  [[nodiscard]] std::string expandQuotes(std::string_view message) const;

private:
  struct Adopted {
    std::size_t first, count;
    Origin origin;
  };

  struct Stored {
    TextId first;
    std::string bytes;
  };

  static std::string_view spell(std::int32_t number, Digits &digits);
  TextId append(std::span<const std::string_view> texts);

  std::vector<std::string_view> views{""};
  std::deque<Stored> storage;
  std::unordered_map<std::string_view, TextId> interned;
  std::vector<Adopted> adopted;
};

} // namespace winnow::runtime

#endif
