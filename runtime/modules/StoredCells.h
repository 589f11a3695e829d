// Owns the cells of one column of one chunk. A column of votes takes a byte for each cell.
#ifndef WINNOW_RUNTIME_MODULES_STOREDCELLS_H
#define WINNOW_RUNTIME_MODULES_STOREDCELLS_H

#include "runtime/modules/Tables.h"
#include "runtime/tables/Dictionary.h"

#include <string>
#include <vector>

namespace winnow::runtime {

class StoredCells {
public:
  StoredCells() = default;
  explicit StoredCells(std::span<const std::string_view> cells) {
    constexpr std::int32_t maxCode = 255;
    Dictionary distinct;
    codes.resize(cells.size());
    for (std::size_t row = 0; row < codes.size(); ++row) {
      if (const std::int32_t code = distinct.add(cells[row]); code <= maxCode)
        codes[row] = static_cast<std::uint8_t>(code);
      else
        codes = std::vector<std::uint8_t>();
    }

    const std::span<const std::string_view> kept = codes.empty() ? cells : distinct.texts();
    offsets.reserve(kept.size() + 1);
    for (const std::string_view text : kept)
      offsets.push_back(offsets.back() + text.size());
    bytes.reserve(offsets.back());
    for (const std::string_view text : kept)
      bytes += text;
  }

  [[nodiscard]] Cells view() const {
    return {offsets.data(), bytes.data(), codes.empty() ? nullptr : codes.data()};
  }

private:
  std::vector<std::size_t> offsets{0};
  std::string bytes;
  std::vector<std::uint8_t> codes;
};

} // namespace winnow::runtime

#endif
