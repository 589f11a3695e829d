#include "compiler/syntax/Source.h"

#include "compiler/syntax/Utf8.h"

#include <algorithm>
#include <cctype>
#include <format>

namespace winnow {
namespace {

/// Longer lines are shown only around the caret.
constexpr std::size_t excerptWidth = 160;

std::string_view lineOf(std::string_view text, unsigned line) {
  for (; line > 1; --line) {
    const std::size_t end = text.find('\n');
    text.remove_prefix(end == std::string_view::npos ? text.size() : end + 1);
  }
  text = text.substr(0, text.find('\n'));
  return text.ends_with('\r') ? text.substr(0, text.size() - 1) : text;
}

std::vector<std::string_view> charactersOf(std::string_view text) {
  std::vector<std::string_view> characters;
  while (!text.empty()) {
    std::size_t size = 1;
    while (size < text.size() && continuesCharacter(text[size]))
      ++size;
    characters.push_back(text.substr(0, size));
    text.remove_prefix(size);
  }
  return characters;
}

/// The line of `span`, and under it a caret.
std::string excerpt(const Span &span) {
  const std::vector<std::string_view> characters = charactersOf(lineOf(span.file->text, span.line));
  const std::size_t caret = std::min<std::size_t>(std::max(span.column, 1U) - 1, characters.size());
  const std::size_t first = caret < excerptWidth ? 0 : caret - (excerptWidth / 2);
  const std::size_t last = std::min(first + excerptWidth, characters.size());

  std::string shown = first > 0 ? "..." : "";
  std::string marks(shown.size(), ' ');
  for (std::size_t i = first; i < last; ++i) {
    const bool isTab = characters[i] == "\t";
    const bool isControl = std::iscntrl(static_cast<unsigned char>(characters[i].front())) != 0;
    shown += isControl && !isTab ? "?" : characters[i];
    if (i < caret)
      marks += isTab ? '\t' : ' ';
  }
  if (last < characters.size())
    shown += "...";
  const std::size_t length =
      std::max<std::size_t>(std::min<std::size_t>(span.length, last - caret), 1);
  return std::format("{}\n{}^{}", shown, marks, std::string(length - 1, '~'));
}

std::string render(const Span &span, std::string_view severity, const std::string &message) {
  if (!span.file)
    return std::format("{}: {}", severity, message);
  return std::format("{}:{}:{}: {}: {}\n{}", span.file->path.string(), span.line, span.column,
                     severity, message, excerpt(span));
}

/// Counts insertions, deletions, replacements and swaps of neighbours. Case is ignored.
std::size_t editDistance(std::string_view a, std::string_view b) {
  const auto same = [&](std::size_t i, std::size_t j) {
    return std::tolower(static_cast<unsigned char>(a[i - 1])) ==
           std::tolower(static_cast<unsigned char>(b[j - 1]));
  };
  std::vector<std::size_t> twoAbove(b.size() + 1);
  std::vector<std::size_t> above = twoAbove;
  std::vector<std::size_t> row = twoAbove;
  for (std::size_t i = 0; i <= a.size(); ++i) {
    twoAbove.swap(above);
    above.swap(row);
    for (std::size_t j = 0; j <= b.size(); ++j) {
      if (i == 0 || j == 0) {
        row[j] = i + j;
        continue;
      }
      row[j] = std::min({above[j] + 1, row[j - 1] + 1, above[j - 1] + (same(i, j) ? 0 : 1)});
      if (i > 1 && j > 1 && same(i, j - 1) && same(i - 1, j))
        row[j] = std::min(row[j], twoAbove[j - 2] + 1);
    }
  }
  return row.back();
}

} // namespace

SpecError::SpecError(Span span, const std::string &message, const std::vector<Note> &notes)
    : rendered(render(span, "error", message)) {
  for (const Note &note : notes)
    rendered += '\n' + render(note.span, "note", note.message);
}

std::optional<std::string> nearestName(std::string_view name,
                                       std::span<const std::string> candidates) {
  // One slip for every three characters, and never more than three.
  std::size_t limit = std::min<std::size_t>(name.size() / 3, 3) + 1;
  std::optional<std::string> nearest;
  for (const std::string &candidate : candidates) {
    if (candidate.size() >= name.size() + limit || name.size() >= candidate.size() + limit)
      continue;
    if (const std::size_t distance = editDistance(name, candidate); distance < limit) {
      limit = distance;
      nearest = candidate;
    }
  }
  return nearest;
}

} // namespace winnow
