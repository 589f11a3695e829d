#include "runtime/streams/VoteSpill.h"

#include "runtime/support/Elements.h"
#include "runtime/tables/Ids.h"

#include <algorithm>
#include <bit>
#include <numeric>

namespace winnow::runtime {
namespace {

using Word = std::uint32_t;
constexpr unsigned wordBits = 32;
constexpr std::size_t numbersPerTask = 1 << 16;

// Neighbours go in different words, at the same shift, so that these loops vectorise.

[[gnu::target_clones("avx2", "default")]] void packRun(std::span<const std::int32_t> numbers,
                                                       unsigned shift, Word *words) {
  for (const std::int32_t number : numbers)
    *words++ |= static_cast<Word>(number + 1) << shift;
}

[[gnu::target_clones("avx2", "default")]] void
unpackRun(std::span<std::int32_t> numbers, unsigned shift, unsigned bits, const Word *words) {
  const Word mask = ~Word{0} >> (wordBits - bits);
  for (std::int32_t &number : numbers)
    number = static_cast<std::int32_t>(*words++ >> shift & mask) - 1;
}

[[gnu::target_clones("avx2", "default")]] unsigned bitsFor(std::span<const std::int32_t> numbers) {
  Word all = 1;
  for (const std::int32_t number : numbers)
    all |= number + 1;
  return std::bit_ceil(static_cast<unsigned>(std::bit_width(all)));
}

std::vector<Word> wordsFor(std::size_t count, unsigned bits) {
  return std::vector<Word>(countRanges(count, wordBits / bits));
}

/// Calls `visit(run, shift, word)` for each run of numbers that has one shift.
void forEachRun(auto numbers, unsigned bits, auto visit) {
  inParallel(numbers.size(), numbersPerTask, [&](Range task) {
    const std::size_t length = countRanges(task.count, wordBits / bits);
    for (std::size_t done = 0; done < task.count; done += length)
      visit(numbers.subspan(task.first + done, std::min(length, task.count - done)),
            done / length * bits, task.first / (wordBits / bits));
  });
}

} // namespace

VoteSpill::Packed VoteSpill::pack(std::span<const std::int32_t> numbers,
                                  std::vector<std::size_t> shape) {
  Packed packed{file.size(), bitsFor(numbers), std::move(shape)};
  std::vector<Word> words = wordsFor(numbers.size(), packed.bits);
  forEachRun(numbers, packed.bits,
             [&](auto run, unsigned shift, std::size_t at) { packRun(run, shift, &words[at]); });
  file.append(std::as_bytes(std::span(words)));
  return packed;
}

void VoteSpill::unpack(const Packed &packed, std::span<std::int32_t> numbers) const {
  std::vector<Word> words = wordsFor(numbers.size(), packed.bits);
  file.read(packed.offset, std::as_writable_bytes(std::span(words)));
  forEachRun(numbers, packed.bits, [&](auto run, unsigned shift, std::size_t at) {
    unpackRun(run, shift, packed.bits, &words[at]);
  });
}

void VoteSpill::store(std::int32_t part, std::span<const Tensor *const, 4> arrays,
                      std::span<const TextId> items, const TextStore &texts) {
  Part &stored = parts[part];
  std::ranges::transform(arrays, stored.arrays.begin(), [&](const Tensor *array) {
    return pack(elementsOf(*array), {array->shape().begin(), array->shape().end()});
  });
  if (std::ranges::equal(items, numerals(items.size())))
    return;
  std::string names;
  std::vector<std::int32_t> lengths;
  for (TextStore::Digits digits; const TextId item : items) {
    const std::string_view name = texts.view(item, digits);
    names += name;
    lengths.push_back(static_cast<std::int32_t>(name.size()));
  }
  file.append(std::as_bytes(std::span(names)));
  stored.nameLengths = pack(lengths, {lengths.size()});
}

const VoteSpill::Part &VoteSpill::find(std::int32_t part) const {
  const auto found = parts.find(part);
  if (found == parts.end())
    fail("this process does not have part {} of the votes; use them in a pass, such as `sum_parts`",
         part);
  return found->second;
}

void VoteSpill::load(std::int32_t part, const VoteArrays &arrays) const {
  const Packed *packed = find(part).arrays.data();
  for (Tensor *array : {&arrays.wide, &arrays.item, &arrays.source, &arrays.label}) {
    unpack(*packed, resize(arrays.context, *array, packed->shape));
    ++packed;
  }
}

std::vector<TextId> VoteSpill::loadItems(std::int32_t part, std::size_t firstRow,
                                         TextStore &texts) const {
  const auto &[arrays, nameLengths] = find(part);
  const std::size_t rows = arrays.front().shape.front();
  if (!nameLengths)
    return numerals(rows, firstRow);
  std::vector<std::int32_t> lengths(rows);
  unpack(*nameLengths, lengths);
  std::string bytes(std::accumulate(lengths.begin(), lengths.end(), std::size_t{0}), '\0');
  file.read(nameLengths->offset - bytes.size(), std::as_writable_bytes(std::span(bytes)));
  std::vector<std::string_view> names;
  names.reserve(rows);
  for (const char *next = bytes.data(); const std::int32_t length : lengths)
    next += names.emplace_back(next, length).size();
  return texts.copy(names);
}

} // namespace winnow::runtime
