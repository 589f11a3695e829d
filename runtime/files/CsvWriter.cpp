#include "runtime/files/CsvWriter.h"

#include "runtime/files/OutputFile.h"
#include "runtime/support/Characters.h"
#include "runtime/support/Elements.h"
#include "runtime/support/Failure.h"
#include "runtime/support/Parallel.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <mutex>
#include <optional>

namespace winnow::runtime {
namespace {

constexpr std::size_t cellsPerTask = 1 << 16;
constexpr std::size_t maxNumberBytes = 32;

/// Whether a spreadsheet would run `text`. A sign before a lone word, as in the ids `-x7` and
/// `@ann`, can call nothing.
bool isFormula(std::string_view text) {
  text = trim(text);
  if (text.starts_with('='))
    return true;
  if (text.empty() || (text[0] != '+' && text[0] != '-' && text[0] != '@'))
    return false;
  return !parseNumber(text) && !std::ranges::all_of(text.substr(1), [](char byte) {
    return (byte > 0 && isWordCharacter(byte)) || byte == '-' || byte == '.';
  });
}

bool needsQuotes(std::string_view text) {
  return std::ranges::any_of(text, [](char byte) {
    return byte == ',' || byte == ';' || byte == '"' || byte == '\t' || byte == '\r' ||
           byte == '\n';
  });
}

/// Appends cells, each followed by a comma until its line is ended.
class CsvText {
public:
  void addText(std::string_view text) {
    char *next = reserve(2 * text.size() + 4);
    const bool isQuoted = needsQuotes(text);
    if (isQuoted)
      *next++ = '"';
    if (isFormula(text))
      *next++ = '\'';
    for (const char byte : text) {
      if (byte == '"')
        *next++ = '"';
      *next++ = byte;
    }
    if (isQuoted)
      *next++ = '"';
    endCell(next);
  }

  void addText(const TextStore &texts, TextId id) {
    TextStore::Digits digits;
    if (id < 0)
      addNumber(TextStore::numberOf(id));
    else
      addText(texts.view(id, digits));
  }

  void addNumber(auto number) {
    char *next = reserve(maxNumberBytes + 1);
    // Only what may be missing gets here as NaN.
    endCell(std::isnan(number) ? next : std::to_chars(next, next + maxNumberBytes, number).ptr);
  }

  void endLine() {
    if (length > lineStart)
      --length;
    // Readers skip an empty line.
    const std::string_view ending = length == lineStart ? "\"\"\n" : "\n";
    std::ranges::copy(ending, reserve(ending.size()));
    lineStart = length += ending.size();
  }

  [[nodiscard]] std::string_view text() const { return {bytes.data(), length}; }

private:
  char *reserve(std::size_t count) {
    if (length + count > bytes.size())
      bytes.resize(2 * (length + count));
    return &bytes[length];
  }
  void endCell(char *end) {
    *end = ',';
    length = end + 1 - bytes.data();
  }

  std::string bytes;
  std::size_t length = 0;
  std::size_t lineStart = 0;
};

std::string headingOf(const std::string &matrix, const std::string &column) {
  return column.empty() ? matrix : matrix + '_' + column;
}

CsvText linesOf(const OutputColumns &columns, const TextStore &texts, Range rows) {
  CsvText csv;
  for (std::size_t row = rows.first; row < rows.end(); ++row) {
    for (const OutputColumn &column : columns) {
      const std::size_t width = column.values.rowStride();
      if (column.isText)
        for (const TextId id : elementsOf(column.values).subspan(row * width, width))
          csv.addText(texts, id);
      else
        visitElements(column.values, [&](const auto *first) {
          for (const auto number : std::span(first + row * width, width))
            csv.addNumber(number);
        });
    }
    csv.endLine();
  }
  return csv;
}

} // namespace

std::string csvHeading(const OutputColumns &columns) {
  CsvText csv;
  for (const auto &[name, values, isText, headings] : columns) {
    if (values.rank() <= 1)
      csv.addText(name);
    else
      for (std::ptrdiff_t index = 0; index < values.rowStride(); ++index)
        csv.addText(headingOf(name, headings.empty() ? std::to_string(index) : headings[index]));
  }
  csv.endLine();
  return std::string(csv.text());
}

void makeCsvLines(const std::filesystem::path &path, const OutputColumns &columns,
                  const TextStore &texts, const std::function<void(std::string_view)> &append) {
  const std::int32_t rows = columns.empty() ? 0 : columns.front().values.rowCount();
  std::size_t width = 1;
  for (const OutputColumn &column : columns) {
    if (column.values.rowCount() != rows)
      fail("cannot write {}: column `{}` has {} rows, but column `{}` has {}", path.string(),
           columns.front().name, rows, column.name, column.values.rowCount());
    width += column.values.rowStride();
  }

  // Whichever thread completes the next part in order writes it, so few parts wait in memory.
  const std::size_t rowsPerTask = 1 + cellsPerTask / width;
  std::vector<std::optional<CsvText>> parts(countRanges(rows, rowsPerTask));
  std::size_t written = 0;
  std::mutex mutex;
  inParallel(rows, rowsPerTask, [&](Range range) {
    CsvText lines = linesOf(columns, texts, range);
    const std::scoped_lock lock(mutex);
    parts[range.number] = std::move(lines);
    for (; written < parts.size(); ++written) {
      const std::optional<CsvText> part = std::exchange(parts[written], std::nullopt);
      if (!part)
        break;
      append(part->text());
    }
  });
}

void writeCsv(const std::filesystem::path &path, const OutputColumns &columns,
              const TextStore &texts) {
  OutputFile file(path);
  file.append(csvHeading(columns));
  makeCsvLines(path, columns, texts, [&](std::string_view lines) { file.append(lines); });
  file.commit();
}

} // namespace winnow::runtime
