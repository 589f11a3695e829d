// Sorting, and finding the largest few of many groups at once.
#include "runtime/core/Parallel.h"
#include "runtime/core/SortKey.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <limits>
#include <numeric>
#include <span>

namespace winnow::runtime {
namespace {

template <typename Real>
struct Entry {
  Real value;
  std::int32_t row;
};

template <typename Real>
WinnowStatus sortPositions(WinnowContext &context, const Tensor &values, Tensor &positions) {
  using Key = std::make_unsigned_t<SortKey<Real>>;
  constexpr int keyBits = 8 * sizeof(Key);
  constexpr int digitBits = 8;
  if (!context.workspace.reserve(2 * values.size() * sizeof(Entry<Key>)))
    return context.failToAllocate();
  std::span entries(context.workspace.data<Entry<Key>>(), values.size());
  std::span spare(entries.data() + entries.size(), entries.size());
  Key varying = 0;
  for (std::int32_t row = 0; row < values.extent(0); ++row) {
    entries[row] = {static_cast<Key>(sortKey(values.data<Real>()[row])) ^ Key{1} << (keyBits - 1),
                    row};
    varying |= entries[row].value ^ entries[0].value;
  }
  // A radix sort, from the lowest digit: stable, and with no branch to mispredict.
  for (int shift = 0; shift < keyBits; shift += digitBits) {
    const auto digit = [shift](Key key) { return key >> shift & ((1U << digitBits) - 1); };
    if (digit(varying) == 0)
      continue;
    std::array<std::int32_t, 1U << digitBits> starts{};
    for (const Entry<Key> &entry : entries)
      ++starts[digit(entry.value)];
    std::exclusive_scan(starts.begin(), starts.end(), starts.begin(), 0);
    for (const Entry<Key> &entry : entries)
      spare[starts[digit(entry.value)]++] = entry;
    std::swap(entries, spare);
  }
  std::ranges::transform(entries, positions.data<std::int32_t>(), &Entry<Key>::row);
  return WINNOW_OK;
}

/// The best entries so far of each column, each in a heap with its worst at the front.
template <typename Real>
class Leaders {
public:
  using Counts = std::span<const std::int32_t>;

  static std::size_t bytesFor(Counts counts, std::size_t rows) {
    return counts.size() * (sizeof(Heap) + sizeof(Real)) +
           totalCapacity(counts, rows) * sizeof(Entry<Real>);
  }

  /// Column k keeps `counts[k]` entries, of the `rows` that will be offered.
  Leaders(Counts counts, std::size_t rows, void *memory)
      : columns(counts.size()), heaps(static_cast<Heap *>(memory)),
        entries(reinterpret_cast<Entry<Real> *>(heaps + columns), totalCapacity(counts, rows)),
        bars(reinterpret_cast<Real *>(entries.data() + entries.size())) {
    std::ranges::fill(entries, Entry<Real>{-infinity, noRow});
    Entry<Real> *next = entries.data();
    for (std::size_t column = 0; column < columns; next += heaps[column++].size()) {
      std::construct_at(&heaps[column], next, capacity(counts[column], rows));
      bars[column] = heaps[column].empty() ? infinity : -infinity;
    }
  }

  /// Rows must come in order, so that of equal values the first stays.
  void offer(std::int32_t row, const Real *values, Real offset) {
    // Few values beat their bar, so a vector loop first marks those that do.
    constexpr std::size_t stretch = 32;
    static constexpr auto bits = [] {
      std::array<std::uint32_t, stretch> powers{};
      std::ranges::generate(powers, [bit = 0]() mutable { return 1U << bit++; });
      return powers;
    }();
    for (std::size_t first = 0; first < columns; first += stretch) {
      std::uint32_t beaten = 0;
      for (std::size_t lane = 0; lane < std::min(stretch, columns - first); ++lane)
        beaten |= bits[lane] & -std::uint32_t{values[first + lane] - offset > bars[first + lane]};
      for (; beaten != 0; beaten &= beaten - 1) {
        const std::size_t column = first + std::countr_zero(beaten);
        bars[column] = replaceWorst(heaps[column], {values[column] - offset, row});
      }
    }
  }

  void mark(std::int32_t *chosen) const {
    for (const Entry<Real> &entry : entries)
      if (entry.row != noRow)
        chosen[entry.row] = 1;
  }

private:
  using Heap = std::span<Entry<Real>>;
  static constexpr Real infinity = std::numeric_limits<Real>::infinity();
  static constexpr std::int32_t noRow = -1;

  static std::size_t capacity(std::int32_t count, std::size_t rows) {
    return std::min<std::size_t>(std::max(count, 0), rows);
  }

  static std::size_t totalCapacity(Counts counts, std::size_t rows) {
    std::size_t total = 0;
    for (const std::int32_t count : counts)
      total += capacity(count, rows);
    return total;
  }

  static bool isWorse(const Entry<Real> &a, const Entry<Real> &b) {
    return a.value == b.value ? a.row > b.row : a.value < b.value;
  }

  /// Gives the value that is then the worst. A pop and a push would take twice the steps.
  static Real replaceWorst(Heap heap, Entry<Real> entry) {
    std::size_t hole = 0;
    for (std::size_t child = 1; child < heap.size(); child = 2 * hole + 1) {
      child += child + 1 < heap.size() && isWorse(heap[child + 1], heap[child]) ? 1 : 0;
      if (isWorse(entry, heap[child]))
        break;
      heap[std::exchange(hole, child)] = heap[child];
    }
    heap[hole] = entry;
    return heap.front().value;
  }

  std::size_t columns;
  Heap *heaps;
  std::span<Entry<Real>> entries;
  Real *bars; ///< What a value must exceed to join its heap.
};

/// The rows of each group, in order. A row whose group is out of range is in none.
class Groups {
public:
  [[nodiscard]] bool create(Block &memory, const Tensor &groups, std::int32_t count) {
    if (!memory.reserve((groups.size() + count + 2) * sizeof(std::int32_t)))
      return false;
    const std::span groupOfRow(groups.data<std::int32_t>(), groups.size());
    const auto exists = [count](std::int32_t group) { return group >= 0 && group < count; };
    rows = memory.data<std::int32_t>();
    starts = rows + groups.size();
    std::fill_n(starts, count + 2, 0);
    for (const std::int32_t group : groupOfRow)
      if (exists(group))
        ++starts[group + 2];
    std::partial_sum(starts, starts + count + 2, starts);
    for (std::int32_t row = 0; row < groups.extent(0); ++row)
      if (exists(groupOfRow[row]))
        rows[starts[groupOfRow[row] + 1]++] = row;
    return true;
  }

  std::span<const std::int32_t> operator[](std::int32_t group) const {
    return {rows + starts[group], rows + starts[group + 1]};
  }

private:
  std::int32_t *rows = nullptr;
  std::int32_t *starts = nullptr;
};

template <typename Real>
void offerRows(Leaders<Real> &leaders, std::span<const std::int32_t> rows, const Tensor &values,
               const Real *offsets) {
  constexpr std::size_t rowsAhead = 8;
  constexpr std::size_t mostPrefetched = 16 * lineBytes / sizeof(Real);
  const auto valuesOf = [&](std::int32_t row) {
    return values.data<Real>() + row * values.rowStride();
  };
  const std::size_t prefetched = std::min<std::size_t>(values.rowSize(), mostPrefetched);
  for (std::size_t index = 0; index < rows.size(); ++index) {
    // Hardware cannot foresee the next row of a group.
    const std::int32_t later = rows[std::min(index + rowsAhead, rows.size() - 1)];
    __builtin_prefetch(offsets + later);
    __builtin_prefetch(valuesOf(later) + prefetched);
    for (std::size_t column = 0; column < prefetched; column += lineBytes / sizeof(Real))
      __builtin_prefetch(valuesOf(later) + column);
    leaders.offer(rows[index], valuesOf(rows[index]), offsets[rows[index]]);
  }
}

/// A thread takes a whole group at a time, whose heaps then stay in its cache.
template <typename Real>
WinnowStatus chooseTop(WinnowContext &context, const Tensor &values, const Tensor &offsets,
                       const Tensor &groupOfRow, const Tensor &counts, Tensor &chosen) {
  constexpr std::size_t valuesPerThread = 4096;
  Groups groups;
  if (!groups.create(context.workspace, groupOfRow, counts.extent(0)))
    return context.failToAllocate();
  std::fill_n(chosen.data<std::int32_t>(), chosen.size(), 0);
  const auto countsOf = [&](std::int32_t group) {
    return std::span(counts.data<std::int32_t>() + group * counts.rowStride(), counts.rowSize());
  };
  std::size_t bytes = 0;
  for (std::int32_t group = 0; group < counts.extent(0); ++group)
    bytes = std::max(bytes, Leaders<Real>::bytesFor(countsOf(group), groups[group].size()));
  const std::int32_t threads =
      threadsFor(context, static_cast<std::int32_t>(values.size() / valuesPerThread));
  for (Lane &lane : std::span(context.lanes.begin(), threads))
    if (!lane.scratch.reserve(bytes + 1))
      return context.failToAllocate();

  std::atomic<std::int32_t> next = 0;
  runOnThreads(context, threads, [&](std::int32_t thread) {
    Scratch &scratch = context.lanes[thread].scratch;
    void *memory = scratch.allocate(bytes);
    for (std::int32_t group = next++; group < counts.extent(0); group = next++) {
      Leaders<Real> leaders(countsOf(group), groups[group].size(), memory);
      offerRows(leaders, groups[group], values, offsets.data<Real>());
      leaders.mark(chosen.data<std::int32_t>());
    }
    scratch.reset();
  });
  return WINNOW_OK;
}

} // namespace

WinnowStatus winnow_sorted_positions(WinnowContext *context, const Tensor *values,
                                     Tensor *positions) {
  if (const WinnowStatus status =
          winnow_resize(context, positions, WINNOW_I32, 1, values->shape().data()))
    return status;
  return values->type() == WINNOW_F32 ? sortPositions<float>(*context, *values, *positions)
                                      : sortPositions<double>(*context, *values, *positions);
}

WinnowStatus winnow_in_top_of_group(WinnowContext *context, const Tensor *values,
                                    const Tensor *offsets, const Tensor *groups,
                                    const Tensor *counts, Tensor *chosen) {
  if (offsets->type() != values->type())
    return context->fail(WINNOW_BAD_ARGUMENT, "the values are ", values->type(),
                         ", but the offsets are ", offsets->type());
  if (const WinnowStatus status =
          winnow_resize(context, chosen, WINNOW_I32, 1, groups->shape().data()))
    return status;
  return values->type() == WINNOW_F32
             ? chooseTop<float>(*context, *values, *offsets, *groups, *counts, *chosen)
             : chooseTop<double>(*context, *values, *offsets, *groups, *counts, *chosen);
}

} // namespace winnow::runtime
