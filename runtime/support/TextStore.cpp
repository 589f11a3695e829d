#include "runtime/support/TextStore.h"

#include "runtime/support/Failure.h"

#include <charconv>
#include <limits>
#include <utility>

namespace winnow::runtime {

std::string_view TextStore::spell(std::int32_t number, Digits &digits) {
  return {digits.data(), std::to_chars(digits.begin(), digits.end(), number).ptr};
}

TextId TextStore::append(std::span<const std::string_view> texts) {
  const std::size_t first = views.size();
  if (constexpr std::size_t most = std::numeric_limits<TextId>::max(); first + texts.size() > most)
    fail("a program cannot hold more than {} texts", most);
  views.insert(views.end(), texts.begin(), texts.end());
  return static_cast<TextId>(first);
}

TextId TextStore::intern(std::string_view text) {
  if (const auto found = interned.find(text); found != interned.end())
    return found->second;
  const std::string_view stored = storage.emplace_back(mark(), std::string(text)).bytes;
  return interned[stored] = append({&stored, 1});
}

std::vector<TextId> TextStore::intern(std::span<const std::string> texts) {
  std::vector<TextId> ids;
  ids.reserve(texts.size());
  for (const std::string &text : texts)
    ids.push_back(intern(text));
  return ids;
}

std::vector<TextId> TextStore::copy(std::span<const std::string_view> texts) {
  std::string &joined = storage.emplace_back(mark(), "").bytes;
  for (const std::string_view text : texts)
    joined += text;
  std::vector<TextId> ids;
  ids.reserve(texts.size());
  for (const char *next = joined.data(); const std::string_view text : texts) {
    const std::string_view stored(next, text.size());
    ids.push_back(append({&stored, 1}));
    next += text.size();
  }
  return ids;
}

TextId TextStore::adopt(std::span<const std::string_view> texts, Origin origin) {
  adopted.push_back({views.size(), texts.size(), std::move(origin)});
  return append(texts);
}

void TextStore::forget(TextId mark) {
  for (; !storage.empty() && storage.back().first >= mark; storage.pop_back())
    if (const auto found = interned.find(storage.back().bytes);
        found != interned.end() && found->second >= mark)
      interned.erase(found);
  while (!adopted.empty() && std::cmp_greater_equal(adopted.back().first, mark))
    adopted.pop_back();
  views.resize(mark);
}

std::string TextStore::string(TextId id) const {
  if (id >= std::ssize(views))
    fail("no text has the id {}", id);
  Digits digits;
  return std::string(view(id, digits));
}

std::vector<std::string> TextStore::strings(std::span<const TextId> ids) const {
  std::vector<std::string> texts;
  texts.reserve(ids.size());
  for (const TextId id : ids)
    texts.push_back(string(id));
  return texts;
}

std::string TextStore::placeOf(TextId id) const {
  for (const auto &[first, count, origin] : adopted)
    if (id - first < count)
      return origin(id - first);
  return "an array of text";
}

std::string TextStore::expandQuotes(std::string_view message) const {
  std::string expanded;
  while (!message.empty()) {
    TextId id = 0;
    const auto [stop, error] = std::from_chars(message.begin() + 1, message.end(), id);
    const bool isQuote = message.front() == '\x02' && error == std::errc() &&
                         stop != message.end() && *stop == '\x03' && id < std::ssize(views);
    expanded += isQuote ? string(id) : std::string(1, message.front());
    message.remove_prefix(isQuote ? stop + 1 - message.begin() : 1);
  }
  return expanded;
}

} // namespace winnow::runtime
