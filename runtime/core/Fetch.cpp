#include "runtime/core/Memory.h"
#include "runtime/core/TileAbi.h"

#include <HalideRuntime.h>

#include <algorithm>

namespace winnow::runtime {

// Processors that lack PREFETCHW ignore it.
[[gnu::target("prfchw")]] int winnow_fetch(const halide_buffer_t *matrix, std::int32_t row,
                                           std::int32_t rows, std::int32_t column,
                                           std::int32_t columns, std::int32_t isWritten) {
  const std::ptrdiff_t bytes = matrix->type.bytes();
  const std::ptrdiff_t length = std::min(columns, matrix->dim[0].extent - column) * bytes;
  const std::ptrdiff_t stride = matrix->dim[1].stride * bytes;
  const std::ptrdiff_t end = row + std::min(rows, matrix->dim[1].extent - row);
  for (std::ptrdiff_t offset = 0; offset < length; offset += lineBytes) {
    for (std::ptrdiff_t next = row; next < end; ++next) {
      const std::uint8_t *line = matrix->host + next * stride + column * bytes + offset;
      if (isWritten != 0)
        __builtin_prefetch(line, 1);
      else
        __builtin_prefetch(line, 0);
    }
  }
  return 0;
}

} // namespace winnow::runtime
