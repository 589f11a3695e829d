#include "runtime/core/TileAbi.h"

#include <gtest/gtest.h>

#include <numeric>
#include <vector>

namespace winnow::runtime {
namespace {

template <typename T>
void expectTransposed(int rows, int columns, int gap) {
  // No room follows the last row, so the sanitiser sees any access past it.
  const auto sizeOf = [&](int lines, int length) {
    return lines * length == 0 ? 0 : (lines - 1) * (length + gap) + length;
  };
  std::vector<T> from(sizeOf(rows, columns));
  std::iota(from.begin(), from.end(), T{1});
  std::vector<T> to(sizeOf(columns, rows));
  std::vector<T> expected = to;
  for (int row = 0; row < rows; ++row)
    for (int column = 0; column < columns; ++column)
      expected[column * (rows + gap) + row] = from[row * (columns + gap) + column];
  winnow_transpose(from.data(), columns + gap, to.data(), rows + gap, rows, columns, sizeof(T));
  EXPECT_EQ(to, expected) << rows << " x " << columns << " of " << sizeof(T) << " bytes";
}

TEST(Transpose, MovesEveryElementAndLeavesTheGaps) {
  for (int rows = 0; rows < 14; ++rows) {
    for (int columns = 0; columns < 14; ++columns) {
      for (const int gap : {0, 3}) {
        expectTransposed<std::uint8_t>(rows, columns, gap);
        expectTransposed<std::uint16_t>(rows, columns, gap);
        expectTransposed<std::uint32_t>(rows, columns, gap);
        expectTransposed<std::uint64_t>(rows, columns, gap);
      }
    }
  }
}

} // namespace
} // namespace winnow::runtime
