// The interface of the module that wraps Arrow. It gives the cells of every format as text, so
// that one path decides what they mean, and spares that for cells that are stored as numbers.
#ifndef WINNOW_RUNTIME_MODULES_TABLES_H
#define WINNOW_RUNTIME_MODULES_TABLES_H

#include "runtime/support/FilePart.h"

#include <cstdint>
#include <span>
#include <string_view>

namespace winnow::runtime {

struct EncodedTable {
  enum class Format : std::uint8_t { Delimited, JsonLines, Parquet };

  Format format = Format::Delimited;
  std::string_view bytes; ///< Of delimited text, only the rows under the header.
  char delimiter = ',';
  std::size_t columns = 0; ///< Of delimited text.
  RowSpan rows = {};       ///< Of Parquet.
  int threads = 1;
};

/// One column of a run of rows. A missing value is empty.
struct Cells {
  const std::uint32_t *offsets; ///< Where each text starts in `bytes`, and then the end.
  const char *bytes;
  const std::uint8_t *codes; ///< Which text each row has. If null, each row has its own.

  std::string_view operator[](std::size_t row) const {
    const std::size_t text = codes ? codes[row] : row;
    return {bytes + offsets[text], bytes + offsets[text + 1]};
  }
};

class DecodedTable {
public:
  virtual ~DecodedTable() = default;

  /// Empty if the table was read.
  [[nodiscard]] virtual std::string_view error() const noexcept = 0;
  [[nodiscard]] virtual std::span<const std::string_view> names() const noexcept = 0;
  /// How many rows each chunk has.
  [[nodiscard]] virtual std::span<const std::size_t> chunks() const noexcept = 0;
  /// How many rows each row group of a whole Parquet file has.
  [[nodiscard]] virtual std::span<const std::size_t> groups() const noexcept = 0;
  /// The cells of each chunk; none if the column holds lists or the like. Threads may ask for
  /// different columns at once.
  virtual std::span<const Cells> column(std::size_t index) noexcept = 0;
  /// Fills `numbers` from row `first` of a chunk on, with NaN for a missing value. False if the
  /// column is not stored as numbers.
  virtual bool readNumbers(std::size_t column, std::size_t chunk, std::size_t first,
                           std::span<double> numbers) const noexcept = 0;
};

struct TableModule {
  bool (*isUtf8)(std::string_view bytes) noexcept;
  /// The caller owns the result, which is null if memory runs out. The bytes must outlive it.
  DecodedTable *(*decode)(const EncodedTable &table) noexcept;
};

extern "C" [[gnu::visibility("default")]] const TableModule winnow_tables;

} // namespace winnow::runtime

#endif
