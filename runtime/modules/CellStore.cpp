#include "runtime/modules/CellStore.h"

#include "runtime/modules/HugePages.h"
#include "runtime/support/Dictionary.h"

#include <cstring>

namespace winnow::runtime {
namespace {

/// The number of each cell among the `distinct` ones, or nothing if those would not fit in a byte.
std::vector<std::uint8_t> encode(std::span<const std::string_view> cells, Dictionary &distinct) {
  constexpr std::int32_t maxCode = 255;
  constexpr std::size_t rowsThatTell = 48; // If all those differ, codes would soon run out.
  std::vector<std::uint8_t> codes(cells.size());
  for (std::size_t row = 0; row < cells.size(); ++row) {
    const std::int32_t code = distinct.add(cells[row]);
    if (code > maxCode || (row == rowsThatTell && std::cmp_equal(code, row)))
      return {};
    codes[row] = static_cast<std::uint8_t>(code);
  }
  return codes;
}

/// Most cells are too short to be worth a call of `memcpy`.
void copy(std::string_view text, char *to) {
  constexpr std::size_t word = 4;
  if (text.size() < word || text.size() > 2 * word) {
    text.copy(to, text.size());
    return;
  }
  std::memcpy(to, text.data(), word);
  std::memcpy(to + text.size() - word, text.end() - word, word);
}

} // namespace

template <typename T>
T *CellStore::take(std::size_t count) {
  const std::int64_t bytes =
      arrow::bit_util::RoundUpToMultipleOf8(static_cast<std::int64_t>(count * sizeof(T)));
  const std::scoped_lock lock(mutex);
  if (bytes > std::ssize(spare)) {
    // Blocks grow with the table, so that a small one takes little.
    const std::int64_t usual = std::int64_t{1} << std::min<std::size_t>(16 + blocks.size(), 23);
    auto block = arrow::AllocateBuffer(std::max(bytes, usual), HugePagePool::shared());
    if (!block.ok())
      throw std::bad_alloc();
    spare = blocks.emplace_back(block.MoveValueUnsafe())->mutable_span_as<std::uint8_t>();
  }
  return reinterpret_cast<T *>(std::exchange(spare, spare.subspan(bytes)).data());
}

Cells CellStore::keep(std::span<const std::string_view> cells) {
  Dictionary distinct;
  const std::vector<std::uint8_t> codes = encode(cells, distinct);
  const std::span<const std::string_view> texts = codes.empty() ? cells : distinct.texts();

  auto *offsets = take<std::uint32_t>(texts.size() + 1); // Arrow keeps a chunk under 2 GiB.
  offsets[0] = 0;
  for (std::size_t text = 0; text < texts.size(); ++text)
    offsets[text + 1] = offsets[text] + static_cast<std::uint32_t>(texts[text].size());
  char *bytes = take<char>(offsets[texts.size()]);
  for (std::size_t text = 0; text < texts.size(); ++text)
    copy(texts[text], bytes + offsets[text]);

  std::uint8_t *kept = codes.empty() ? nullptr : take<std::uint8_t>(codes.size());
  std::ranges::copy(codes, kept);
  return {offsets, bytes, kept};
}

} // namespace winnow::runtime
