// What a CPU pipeline calls while it computes a tile.
#ifndef WINNOW_RUNTIME_CORE_TILEABI_H
#define WINNOW_RUNTIME_CORE_TILEABI_H

#include <cstdint>

struct halide_buffer_t; // NOLINT(readability-identifier-naming): Halide names it.

namespace winnow::runtime {

extern "C" {

/// 64-byte aligned memory that lasts until the tile is done. On failure it gives null, and the
/// launch reports WINNOW_OUT_OF_MEMORY.
void *winnow_scratch(void *scratch, std::uint64_t bytes);

/// `to[c, r] = from[r, c]`, for elements of 1, 2, 4 or 8 `bytes`. Strides count elements. Gives 0.
int winnow_transpose(const void *from, std::int32_t fromStride, void *to, std::int32_t toStride,
                     std::int32_t rows, std::int32_t columns, std::int32_t bytes);

/// Starts to bring a block of a matrix into this core's cache, as far as the matrix goes. If it
/// `isWritten`, other cores lose their copies now, and not when a store waits for that. Gives 0.
int winnow_fetch(const halide_buffer_t *matrix, std::int32_t row, std::int32_t rows,
                 std::int32_t column, std::int32_t columns, std::int32_t isWritten);
}

} // namespace winnow::runtime

#endif
