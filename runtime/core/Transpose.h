// What pipelines call to put short rows into lanes, and back.
#ifndef WINNOW_RUNTIME_CORE_TRANSPOSE_H
#define WINNOW_RUNTIME_CORE_TRANSPOSE_H

#include <cstdint>

namespace winnow::runtime {

/// `to[c, r] = from[r, c]`, for elements of 1, 2, 4 or 8 `bytes`. Strides count elements. Gives 0.
extern "C" int winnow_transpose(const void *from, std::int32_t fromStride, void *to,
                                std::int32_t toStride, std::int32_t rows, std::int32_t columns,
                                std::int32_t bytes);

} // namespace winnow::runtime

#endif
