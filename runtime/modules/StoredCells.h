// Owns the cells of one column of one chunk. A column of votes takes a byte for each cell.
#ifndef WINNOW_RUNTIME_MODULES_STOREDCELLS_H
#define WINNOW_RUNTIME_MODULES_STOREDCELLS_H

#include "runtime/modules/Tables.h"
#include "runtime/support/Dictionary.h"

#include <string>
#include <vector>

namespace winnow::runtime {

class StoredCells {
public:
  StoredCells() = default;
  explicit StoredCells(std::span<const std::string_view> cells) {
    constexpr std::int32_t maxCode = 255;
    constexpr std::size_t rowsThatTell = 48; // If all those differ, codes would soon run out.
    Dictionary distinct;
    codes.resize(cells.size());
    for (std::size_t row = 0; row < codes.size(); ++row) {
      if (const std::int32_t code = distinct.add(cells[row]);
          code <= maxCode && (row != rowsThatTell || std::cmp_less(code, row)))
        codes[row] = static_cast<std::uint8_t>(code);
      else
        codes = std::vector<std::uint8_t>();
    }

    const std::span<const std::string_view> kept = codes.empty() ? cells : distinct.texts();
    offsets.resize(kept.size() + 1);
    for (std::size_t text = 0; text < kept.size(); ++text)
      offsets[text + 1] = offsets[text] + static_cast<std::uint32_t>(kept[text].size());
    bytes.resize(offsets.back());
    for (std::size_t text = 0; text < kept.size(); ++text)
      kept[text].copy(&bytes[offsets[text]], kept[text].size());
  }

  [[nodiscard]] Cells view() const {
    return {offsets.data(), bytes.data(), codes.empty() ? nullptr : codes.data()};
  }

private:
  std::vector<std::uint32_t> offsets{0}; ///< Arrow keeps a chunk under 2 GiB.
  std::string bytes;
  std::vector<std::uint8_t> codes;
};

} // namespace winnow::runtime

#endif
