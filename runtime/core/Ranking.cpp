// Sorting, and finding the largest few of many groups at once.
#include "runtime/core/Context.h"
#include "runtime/core/SortKey.h"

#include <algorithm>
#include <array>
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

/// The best entries so far of each group and column, each in a heap with its worst at the front.
template <typename Real>
class Leaders {
public:
  Leaders(const Tensor &counts, std::int32_t rows) : counts(counts), rows(rows) {}

  [[nodiscard]] bool create(Block &memory) {
    std::size_t total = 0;
    for (std::size_t cell = 0; cell < counts.size(); ++cell)
      total += capacity(cell);
    const std::size_t heapBytes = roundUpToLine(counts.size() * sizeof(Heap));
    const std::size_t barBytes = roundUpToLine(counts.size() * sizeof(Real));
    if (!memory.reserve(heapBytes + barBytes + total * sizeof(Entry<Real>)))
      return false;
    heaps = memory.data<Heap>();
    bars = reinterpret_cast<Real *>(memory.data() + heapBytes);
    auto *next = reinterpret_cast<Entry<Real> *>(memory.data() + heapBytes + barBytes);
    for (std::size_t cell = 0; cell < counts.size(); next += capacity(cell++)) {
      heaps[cell] = {next, next};
      bars[cell] = (capacity(cell) > 0 ? -1 : 1) * std::numeric_limits<Real>::infinity();
    }
    return true;
  }

  void offer(std::int32_t row, std::int32_t group, const Real *values, Real offset) {
    const std::size_t columns = counts.rowSize();
    const Real *bar = bars + group * columns;
    // Few values beat their bar, so a vector loop first finds the stretches where any does.
    constexpr std::size_t stretch = 16;
    for (std::size_t first = 0; first < columns; first += stretch) {
      const std::size_t end = std::min(first + stretch, columns);
      int beaten = 0;
      for (std::size_t column = first; column < end; ++column)
        beaten |= static_cast<int>(values[column] - offset > bar[column]);
      for (std::size_t column = first; beaten != 0 && column < end; ++column)
        if (values[column] - offset > bar[column])
          admit(group * columns + column, {values[column] - offset, row});
    }
  }

  void mark(std::int32_t *chosen) const {
    for (const Heap &heap : std::span(heaps, counts.size()))
      for (const Entry<Real> &entry : std::span(heap.begin, heap.end))
        chosen[entry.row] = 1;
  }

private:
  struct Heap {
    Entry<Real> *begin, *end;
  };

  static constexpr auto isBetter = [](const Entry<Real> &a, const Entry<Real> &b) {
    return a.value > b.value || (a.value == b.value && a.row < b.row);
  };

  [[nodiscard]] std::ptrdiff_t capacity(std::size_t cell) const {
    const std::size_t columns = counts.rowSize();
    return std::clamp(
        counts.data<std::int32_t>()[cell / columns * counts.rowStride() + cell % columns], 0, rows);
  }

  void admit(std::size_t cell, Entry<Real> entry) {
    Heap &heap = heaps[cell];
    const std::ptrdiff_t room = capacity(cell);
    if (heap.end - heap.begin == room)
      std::pop_heap(heap.begin, heap.end--, isBetter);
    *heap.end++ = entry;
    std::push_heap(heap.begin, heap.end, isBetter);
    if (heap.end - heap.begin == room)
      bars[cell] = heap.begin->value;
  }

  const Tensor &counts;
  std::int32_t rows;
  Heap *heaps = nullptr;
  Real *bars = nullptr; ///< What a value must exceed to join its heap.
};

template <typename Real>
WinnowStatus chooseTop(WinnowContext &context, const Tensor &values, const Tensor &offsets,
                       const Tensor &groups, const Tensor &counts, Tensor &chosen) {
  Leaders<Real> leaders(counts, values.extent(0));
  if (!leaders.create(context.workspace))
    return context.failToAllocate();
  for (std::int32_t row = 0; row < values.extent(0); ++row)
    if (const std::int32_t group = groups.data<std::int32_t>()[row];
        group >= 0 && group < counts.extent(0))
      leaders.offer(row, group, values.data<Real>() + row * values.rowStride(),
                    offsets.data<Real>()[row]);
  std::fill_n(chosen.data<std::int32_t>(), chosen.size(), 0);
  leaders.mark(chosen.data<std::int32_t>());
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
