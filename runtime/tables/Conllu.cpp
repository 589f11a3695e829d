#include "runtime/tables/Conllu.h"

#include "runtime/files/InputFile.h"
#include "runtime/support/Characters.h"
#include "runtime/support/Failure.h"
#include "runtime/support/Format.h"

#include <algorithm>
#include <filesystem>
#include <ranges>

namespace winnow::runtime {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t idField = 0, formField = 1, headField = 6, fieldCount = 10;

struct Word {
  std::string_view form;
  std::int32_t head;
  bool startsSentence;
  std::size_t line;
};

std::int32_t parseCount(std::string_view field, const std::string &path, std::size_t line) {
  const double number = parseNumber(field).value_or(-1);
  if (number < 0 || number > 1e9 || number != static_cast<std::int32_t>(number))
    fail("{}: line {} has {} where the number of a word belongs", path, line, formatName(field));
  return static_cast<std::int32_t>(number);
}

std::vector<Word> wordsOf(InputFile &file) {
  const std::string_view text = withoutByteOrderMark(file.contents());
  std::vector<Word> words;
  std::vector<std::string_view> fields;
  std::int32_t last = 0;
  const char lineEnd = text.find('\n') == std::string_view::npos ? '\r' : '\n';
  for (std::size_t line = 0; const auto piece : std::views::split(text, lineEnd)) {
    ++line;
    const std::string_view row = trim({piece.begin(), piece.end()});
    if (row.empty() || row.starts_with('#'))
      continue;
    fields.clear();
    for (const auto field : std::views::split(row, '\t'))
      fields.emplace_back(field.begin(), field.end());
    if (fields.size() <= headField || fields.size() > fieldCount)
      fail("{}: line {} has {} fields, but CoNLL-U has 10, with tabs between them", file.path(),
           line, fields.size());
    // Tokens of several words, and empty nodes, have no head.
    if (fields[idField].find_first_of("-.") != std::string_view::npos)
      continue;
    const std::int32_t id = parseCount(fields[idField], file.path(), line);
    if (id != 1 && id != last + 1)
      fail("{}: line {} has word {} after word {}", file.path(), line, id, last);
    last = id;
    const std::string_view head = trim(fields[headField]);
    words.push_back(
        {fields[formField], head == "_" ? -1 : parseCount(head, file.path(), line), id == 1, line});
  }
  if (words.empty())
    fail("{}: the file holds no sentence", file.path());
  return words;
}

std::vector<fs::path> filesAt(const fs::path &path) {
  std::error_code error;
  if (!fs::is_directory(path, error))
    return {path};
  std::vector<fs::path> files;
  for (const fs::directory_entry &entry : fs::directory_iterator(path, error))
    if (const std::string name = fold(entry.path().filename().string());
        !name.starts_with('.') && (name.ends_with(".conllu") || name.ends_with(".conllu.gz")))
      files.push_back(entry.path());
  if (files.empty())
    fail("{}: the folder has no file that ends in .conllu", path.string());
  std::ranges::sort(files);
  return files;
}

} // namespace

Parses readParses(const std::string &path, std::span<const TextId> known, TextStore &store) {
  Parses parses{{}, {}, {known.begin(), known.end()}, {}};
  const std::vector<fs::path> files = path.empty() ? std::vector<fs::path>{} : filesAt(path);
  for (std::size_t source = 0; source < files.size(); ++source) {
    InputFile file(files[source].string());
    const std::vector<Word> words = wordsOf(file);
    if (parses.words.empty())
      for (const Word &word : words)
        parses.words.push_back(store.intern(word.form));
    parses.heads.resize(parses.words.size() * files.size());
    parses.sources.push_back(store.intern(files[source].stem().string()));

    std::vector<std::int32_t> offsets;
    for (std::size_t at = 0; at < std::min(words.size(), parses.words.size()); ++at) {
      if (TextStore::Digits digits; words[at].form != store.view(parses.words[at], digits))
        fail("{}: line {} has the word {} where the other parses have {}; all must have the same "
             "words",
             file.path(), words[at].line, formatName(words[at].form),
             formatName(store.string(parses.words[at])));
      if (source > 0 && words[at].startsSentence != std::ranges::binary_search(parses.offsets, at))
        fail("{}: at line {}, its sentences differ from those of {}", file.path(), words[at].line,
             files.front().string());
      if (words[at].startsSentence)
        offsets.push_back(static_cast<std::int32_t>(at));
      parses.heads[at * files.size() + source] = words[at].head;
    }
    if (words.size() != parses.words.size())
      fail("{}: the file has {} words, but the other parses have {}", file.path(), words.size(),
           parses.words.size());
    parses.offsets = std::move(offsets);
  }
  parses.offsets.push_back(static_cast<std::int32_t>(parses.words.size()));
  return parses;
}

} // namespace winnow::runtime
