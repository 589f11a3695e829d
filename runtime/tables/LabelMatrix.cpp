#include "runtime/tables/LabelMatrix.h"

#include "runtime/support/Characters.h"
#include "runtime/support/Dictionary.h"
#include "runtime/support/Failure.h"

#include <algorithm>
#include <limits>

namespace winnow::runtime {
namespace {

constexpr std::size_t cellsPerTask = 1 << 17;
constexpr std::int32_t maxClasses = 1 << 20;

/// Makes -1 of `abstain`, and returns the lowest and the highest code. Where 0 abstains, -1 is a
/// class, and takes the code 0.
[[gnu::target_clones("avx2", "default")]] std::pair<std::int32_t, std::int32_t>
markAbstentions(std::span<std::int32_t> codes, std::int32_t abstain) {
  const std::int32_t minusOne = abstain == 0 ? 0 : -1;
  std::int32_t lowest = -1;
  std::int32_t highest = -1;
  for (std::int32_t &code : codes) {
    const std::int32_t vote = code == -1 ? minusOne : code;
    code = code == abstain ? -1 : vote;
    lowest = std::min(lowest, code);
    highest = std::max(highest, code);
  }
  return {lowest, highest};
}

} // namespace

std::size_t LabelMatrix::rowsPerTask() const {
  return std::max(1 + cellsPerTask / (columns + 1), fewestRowsPerTask);
}

std::string LabelMatrix::locate(std::size_t code) {
  for (Range range{0, 0, 0}; range.end() < rows;) {
    range = {0, range.end(), std::min(rowsPerTask(), rows - range.end())};
    std::vector<std::int32_t> codes(range.count * columns);
    read(range, codes);
    const std::size_t index = std::ranges::find(codes, static_cast<int>(code)) - codes.begin();
    if (index < codes.size())
      return placeOf(range.first + index / columns, index % columns);
  }
  return "a file that changed as it was read";
}

void LabelMatrix::teachClasses() {
  coding.learn(labels, holdsIndices(), [&](std::size_t code) { return locate(code); });
}

void LabelMatrix::decode(std::span<std::int32_t> codes) {
  std::vector<std::int32_t> classes =
      coding.classesOf(labels, [&](std::size_t code) { return locate(code); });
  bool changes = false;
  for (std::size_t code = 0; code < classes.size(); ++code)
    changes |= !labels[code].empty() && std::cmp_not_equal(classes[code], code);
  classes.insert(classes.begin(), -1);
  if (changes)
    inParallel(codes.size(), cellsPerTask, [&](Range range) {
      for (std::int32_t &code : codes.subspan(range.first, range.count))
        code = classes[code + 1];
    });
}

std::vector<std::int32_t> LabelMatrix::readClasses(bool teaches) {
  std::vector<std::int32_t> codes(rows * columns);
  inParallel(rows, rowsPerTask(), [&](Range range) {
    read(range, std::span(codes).subspan(range.first * columns, range.count * columns));
  });
  if (teaches)
    teachClasses();
  decode(codes);
  return codes;
}

std::vector<std::string> LabelMatrix::distinctLabels() {
  inParallel(rows, rowsPerTask(), [&](Range range) {
    std::vector<std::int32_t> codes(range.count * columns);
    read(range, codes);
  });
  std::vector<std::string> found = labels;
  std::erase(found, "");
  return found;
}

CellLabels::CellLabels(std::size_t rows, std::size_t columns, ClassCoding &coding, Read readCells,
                       Place place)
    : LabelMatrix(rows, columns, coding), readCells(std::move(readCells)), place(std::move(place)) {
}

CellLabels::CellLabels(const Table &table, const std::vector<std::optional<std::size_t>> &columns,
                       ClassCoding &coding)
    : CellLabels(
          table.rowCount(), columns.size(), coding,
          [&table, columns](std::size_t column, Range range, std::span<std::string_view> cells) {
            if (const std::optional<std::size_t> present = columns[column])
              table.read(*present, range, cells);
            else
              std::ranges::fill(cells, "");
          },
          [&table, columns](std::size_t row, std::size_t column) {
            return table.placeOf(row, columns[column].value_or(0));
          }) {
  std::vector<std::size_t> present;
  for (const std::optional<std::size_t> &column : columns)
    if (column)
      present.push_back(*column);
  table.prepare(present);
}

std::int32_t CellLabels::codeOf(std::string_view label) {
  const std::scoped_lock lock(mutex);
  const auto [entry, isNew] = codesByLabel.try_emplace(label, -1);
  if (isNew && !coding.abstains(label)) {
    entry->second = static_cast<std::int32_t>(labels.size());
    labels.emplace_back(label);
  }
  return entry->second;
}

void CellLabels::read(Range range, std::span<std::int32_t> codes) {
  std::vector<std::string_view> cells(range.count);
  Dictionary seen; // Spares most cells the lock.
  std::vector<std::int32_t> codesSeen;
  // A table usually stores a repeated label once, so its address spares most cells the dictionary.
  struct Recent {
    std::string_view cell;
    std::int32_t code = -1;
  };
  std::array<Recent, 256> recents;
  for (std::size_t column = 0; column < columns; ++column) {
    readCells(column, range, cells);
    for (std::size_t row = 0; row < range.count; ++row) {
      const std::string_view cell = cells[row];
      const auto address = reinterpret_cast<std::uintptr_t>(cell.data());
      Recent &recent = recents[(2 * address + cell.size()) % recents.size()];
      if (recent.cell.data() != cell.data() || recent.cell.size() != cell.size()) {
        const std::size_t number = seen.add(cell);
        if (number == codesSeen.size())
          codesSeen.push_back(codeOf(cell));
        recent = {cell, codesSeen[number]};
      }
      codes[row * columns + column] = recent.code;
    }
  }
}

ArrayLabels::ArrayLabels(ArrayReader input, ClassCoding &coding)
    : LabelMatrix(input.rowCount(), input.columnCount(), coding), reader(std::move(input)) {
  const double declared = parseNumber(coding.declaredAbstention()).value_or(-1);
  if (std::abs(declared) <= std::numeric_limits<std::int32_t>::max())
    abstain = static_cast<std::int32_t>(declared);
  // Each column of each task then takes a read of its own.
  if (reader.description().isColumnMajor)
    fewestRowsPerTask = 512;
  if (!reader.isSeekable()) {
    inflated.resize(rows * columns);
    reader.readRows(0, std::span(inflated));
  }
  reader.finish();
}

void ArrayLabels::read(Range range, std::span<std::int32_t> codes) {
  if (reader.isSeekable())
    reader.readRows(range.first, codes);
  else
    std::ranges::copy(std::span(inflated).subspan(range.first * columns, codes.size()),
                      codes.begin());
  const auto [lowest, highest] = markAbstentions(codes, abstain);
  if (lowest < -1 || highest >= maxClasses) {
    const std::int32_t wrong = lowest < -1 ? lowest : highest;
    const std::size_t index = std::ranges::find(codes, wrong) - codes.begin();
    fail("{} holds {}, which is not a class; if it means no vote, give it as `abstain`",
         placeOf(range.first + index / columns, index % columns), wrong);
  }
  note(codes, highest);
}

void ArrayLabels::note(std::span<const std::int32_t> codes, std::int32_t highest) {
  const std::size_t count = highest + 1;
  std::unique_lock lock(mutex);
  if (count <= labels.size() && std::ranges::none_of(labels, &std::string::empty))
    return;
  lock.unlock();
  std::vector<char> isSeen(count + 1);
  for (const std::int32_t code : codes)
    isSeen[code + 1] = 1;
  lock.lock();
  labels.resize(std::max(labels.size(), count));
  for (std::size_t code = 0; code < count; ++code)
    if (isSeen[code + 1] != 0 && labels[code].empty())
      labels[code] = code == 0 && abstain == 0 ? "-1" : std::to_string(code);
}

} // namespace winnow::runtime
