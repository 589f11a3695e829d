#include "runtime/tables/Votes.h"

#include "runtime/support/Elements.h"

#include <algorithm>
#include <numeric>

namespace winnow::runtime {
namespace {

constexpr std::size_t sampledRanges = 256;
constexpr std::size_t cellsPerSample = 1 << 10;
/// Lists are chosen when fewer than one cell in this many holds a vote.
constexpr std::size_t sparseRatio = 10;

/// Judging by a sample lets one pass over the file write each vote where it stays.
bool isSparse(LabelMatrix &matrix) {
  const std::size_t each = 1 + cellsPerSample / matrix.columns;
  std::size_t cells = 0;
  std::size_t votes = 0;
  for (std::size_t first = 0; first < matrix.rows;
       first += std::max(each, matrix.rows / sampledRanges)) {
    const Range range{0, first, std::min(each, matrix.rows - first)};
    std::vector<std::int32_t> codes(range.count * matrix.columns);
    matrix.read(range, codes);
    cells += codes.size();
    votes += codes.size() - std::ranges::count(codes, -1);
  }
  return sparseRatio * votes < cells;
}

void storeLists(std::span<const std::vector<Vote>> parts, std::size_t items,
                const VoteArrays &arrays) {
  std::vector<std::size_t> starts{0};
  for (const std::vector<Vote> &part : parts)
    starts.push_back(starts.back() + part.size());
  resize(arrays.context, arrays.wide, {items, 0});
  const std::span item = resize(arrays.context, arrays.item, {starts.back()});
  const std::span source = resize(arrays.context, arrays.source, {starts.back()});
  const std::span label = resize(arrays.context, arrays.label, {starts.back()});
  inParallel(parts.size(), 1, [&](Range part) {
    for (std::size_t next = starts[part.first]; const Vote &vote : parts[part.first]) {
      item[next] = vote.item;
      source[next] = vote.source;
      label[next++] = vote.label;
    }
  });
}

std::vector<Vote> listVotes(LabelMatrix &matrix, Range range) {
  std::vector<std::int32_t> codes(range.count * matrix.columns);
  matrix.read(range, codes);
  // Where the votes are is too random to branch on.
  std::vector<std::uint32_t> positions(codes.size());
  std::size_t count = 0;
  for (std::uint32_t position = 0; position < codes.size(); ++position) {
    positions[count] = position;
    count += codes[position] >= 0 ? 1 : 0;
  }
  const auto columns = static_cast<std::uint32_t>(matrix.columns);
  std::vector<Vote> votes(count);
  std::ranges::transform(std::span(positions).first(count), votes.begin(), [&](std::uint32_t at) {
    return Vote{static_cast<std::int32_t>(range.first + at / columns),
                static_cast<std::int32_t>(at % columns), codes[at]};
  });
  return votes;
}

} // namespace

void storeVotes(LabelMatrix &matrix, const VoteArrays &arrays) {
  const bool makesLists = isSparse(matrix);
  std::vector<std::vector<Vote>> parts(countRanges(matrix.rows, matrix.rowsPerTask()));
  if (makesLists)
    inParallel(matrix.rows, matrix.rowsPerTask(),
               [&](Range range) { parts[range.number] = listVotes(matrix, range); });
  storeLists(parts, matrix.rows, arrays);
  if (!makesLists) {
    const std::span wide = resize(arrays.context, arrays.wide, {matrix.rows, matrix.columns});
    inParallel(matrix.rows, matrix.rowsPerTask(), [&](Range range) {
      matrix.read(range, wide.subspan(range.first * matrix.columns, range.count * matrix.columns));
    });
  }
  matrix.teachClasses();
  matrix.decode(elementsOf(makesLists ? arrays.label : arrays.wide));
}

void storeVotes(std::span<const Vote> votes, std::size_t items, const VoteArrays &arrays) {
  // A counting sort by item leaves only short runs to compare.
  std::vector<std::size_t> starts(items + 1);
  for (const Vote &vote : votes)
    ++starts[vote.item];
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  std::vector<Vote> sorted(votes.size());
  for (const Vote &vote : votes)
    sorted[--starts[vote.item]] = vote;
  inParallel(items, 1 << 12, [&](Range range) {
    for (std::size_t item = range.first; item < range.end(); ++item)
      std::ranges::sort(std::span(sorted).subspan(starts[item], starts[item + 1] - starts[item]));
  });
  sorted.erase(std::ranges::unique(sorted).begin(), sorted.end());
  storeLists({&sorted, 1}, items, arrays);
}

} // namespace winnow::runtime
