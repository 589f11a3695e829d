// Owns the text of a table's cells. A column of votes takes a byte for each.
#ifndef WINNOW_RUNTIME_MODULES_CELLSTORE_H
#define WINNOW_RUNTIME_MODULES_CELLSTORE_H

#include "runtime/modules/Tables.h"

#include <arrow/buffer.h>

#include <mutex>

namespace winnow::runtime {

class CellStore {
public:
  /// Copies one column of one chunk. Threads may do so at once.
  Cells keep(std::span<const std::string_view> cells);

private:
  template <typename T>
  T *take(std::size_t count);

  std::mutex mutex;
  arrow::BufferVector blocks;
  std::span<std::uint8_t> spare; ///< The rest of the last block.
};

} // namespace winnow::runtime

#endif
