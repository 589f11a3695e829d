// What the readers of all formats share inside the module for tables.
#ifndef WINNOW_RUNTIME_MODULES_STOREDTABLE_H
#define WINNOW_RUNTIME_MODULES_STOREDTABLE_H

#include "runtime/modules/CellStore.h"

#include <arrow/status.h>

#include <memory>

namespace winnow::runtime {

class StoredTable : public DecodedTable {
public:
  /// A failure is left for `error` to give.
  void decode(const EncodedTable &encoded);

  [[nodiscard]] std::string_view error() const noexcept override { return message; }
  [[nodiscard]] std::span<const std::string_view> names() const noexcept override {
    return columnNames;
  }
  [[nodiscard]] std::span<const std::size_t> chunks() const noexcept override { return lengths; }
  [[nodiscard]] std::span<const std::size_t> groups() const noexcept override { return groupRows; }
  std::span<const Cells> column(std::size_t index) noexcept override { return columns[index]; }
  bool readNumbers(std::size_t /*column*/, std::size_t /*chunk*/, std::size_t /*first*/,
                   std::span<double> /*numbers*/) const noexcept override {
    return false;
  }

protected:
  virtual arrow::Status read(const EncodedTable &encoded) = 0;

  std::vector<std::string_view> columnNames;
  std::vector<std::size_t> lengths;
  std::vector<std::size_t> groupRows;
  std::vector<std::vector<Cells>> columns; ///< Each has its chunks.
  CellStore store;

private:
  std::string message;
};

std::unique_ptr<StoredTable> makeDelimitedTable();
/// For the formats whose columns have names and types: Parquet and JSON Lines.
std::unique_ptr<StoredTable> makeTypedTable();

} // namespace winnow::runtime

#endif
