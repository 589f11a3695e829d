#include "runtime/text/Terms.h"

#include "runtime/core/ThreadPool.h"
#include "runtime/support/Characters.h"
#include "runtime/support/Parallel.h"

#include <algorithm>
#include <utility>

namespace winnow::runtime {
namespace {

constexpr std::size_t textsPerTask = 1024;

class Tokenizer {
public:
  Tokenizer(const TextStore &store, std::size_t longest) : store(store), longest(longest) {}

  template <typename Visit>
  void forEachTerm(TextId id, Visit visit) {
    split(lowercase(store.view(id, digits), buffer));
    for (std::size_t first = 0; first + 1 < starts.size(); ++first)
      for (std::size_t end = first + 1; end < starts.size() && end - first <= longest; ++end)
        visit(std::string_view(words).substr(starts[first], starts[end] - starts[first] - 1));
  }

private:
  void split(std::string_view text) {
    words.clear();
    starts.assign(1, 0);
    while (!text.empty()) {
      const char *begin = text.data();
      const char *end = begin;
      int length = 0;
      for (; !text.empty() && isWordCharacter(takeCharacter(text)); ++length)
        end = text.data();
      if (length >= 2)
        starts.push_back(words.append(begin, end).append(1, ' ').size());
    }
  }

  const TextStore &store;
  std::size_t longest;
  TextStore::Digits digits{};
  std::string buffer;
  std::string words;               ///< Each is followed by a space.
  std::vector<std::size_t> starts; ///< Of each word, and of where another would go.
};

struct Tally {
  std::int32_t texts = 0;
  std::size_t lastText = -1;
};

struct TransparentHash : std::hash<std::string_view> {
  using is_transparent = void; // NOLINT(readability-identifier-naming): the standard names it.
};
using Tallies = std::unordered_map<std::string, Tally, TransparentHash, std::equal_to<>>;

Tallies tallyTerms(const TextStore &store, std::span<const TextId> texts, int longest) {
  const std::size_t share = std::max(textsPerTask, countRanges(texts.size(), ownThreadCount()));
  std::vector<Tallies> parts(countRanges(texts.size(), share));
  inParallel(texts.size(), share, [&](Range range) {
    Tokenizer tokenizer(store, longest);
    Tallies &tallies = parts[range.number];
    for (std::size_t row = range.first; row < range.end(); ++row)
      tokenizer.forEachTerm(texts[row], [&](std::string_view term) {
        auto found = tallies.find(term);
        if (found == tallies.end())
          found = tallies.emplace(term, Tally()).first;
        if (std::exchange(found->second.lastText, row) != row)
          ++found->second.texts;
      });
  });
  Tallies all;
  for (Tallies &part : parts) {
    all.merge(part); // This leaves behind the terms that both have.
    for (const auto &[term, tally] : part)
      all[term].texts += tally.texts;
  }
  return all;
}

} // namespace

FrequentTerms findFrequentTerms(const TextStore &store, std::span<const TextId> texts, int longest,
                                int fewest, int most) {
  const Tallies tallies = tallyTerms(store, texts, longest);
  using Entry = std::pair<std::string_view, std::int32_t>;
  std::vector<Entry> kept;
  for (const auto &[term, tally] : tallies)
    if (tally.texts >= fewest)
      kept.emplace_back(term, tally.texts);
  if (std::ssize(kept) > most) {
    std::ranges::nth_element(kept, kept.begin() + most, {}, [](const Entry &entry) {
      return std::pair(-entry.second, entry.first);
    });
    kept.resize(most);
  }
  std::ranges::sort(kept);

  FrequentTerms frequent;
  for (const auto &[term, count] : kept) {
    frequent.terms.emplace_back(term);
    frequent.textCounts.push_back(count);
  }
  return frequent;
}

void countTerms(const TextStore &store, std::span<const TextId> texts,
                std::span<const std::string> terms, std::span<float> counts) {
  std::unordered_map<std::string_view, std::size_t> columns;
  std::size_t longest = 1;
  for (std::size_t column = 0; column < terms.size(); ++column) {
    columns.emplace(terms[column], column);
    longest = std::max<std::size_t>(longest, 1 + std::ranges::count(terms[column], ' '));
  }
  inParallel(texts.size(), textsPerTask, [&](Range range) {
    Tokenizer tokenizer(store, longest);
    for (std::size_t row = range.first; row < range.end(); ++row) {
      const std::span<float> own = counts.subspan(row * terms.size(), terms.size());
      std::ranges::fill(own, 0.0F);
      tokenizer.forEachTerm(texts[row], [&](std::string_view term) {
        if (const auto found = columns.find(term); found != columns.end())
          ++own[found->second];
      });
    }
  });
}

} // namespace winnow::runtime
