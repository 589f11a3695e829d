// Reads Parquet and JSON Lines, and turns a column into text when it is first asked for.
#include "runtime/modules/HugePages.h"
#include "runtime/modules/JsonKeys.h"
#include "runtime/modules/StoredTable.h"
#include "runtime/support/JsonDepth.h"
#include "runtime/support/Room.h"

#include <arrow/array/array_binary.h>
#include <arrow/compute/cast.h>
#include <arrow/io/memory.h>
#include <arrow/json/reader.h>
#include <arrow/memory_pool.h>
#include <arrow/record_batch.h>
#include <arrow/table.h>
#include <arrow/type_traits.h>
#include <parquet/arrow/reader.h>
#include <parquet/file_reader.h>

namespace winnow::runtime {
namespace {

using TableResult = arrow::Result<std::shared_ptr<arrow::Table>>;

/// No line of JSON may be longer.
constexpr std::int32_t blockBytes = 1 << 22;
constexpr std::int64_t chunkRows = 1 << 14;

std::shared_ptr<arrow::io::BufferReader> open(std::string_view bytes) {
  return std::make_shared<arrow::io::BufferReader>(std::make_shared<arrow::Buffer>(bytes));
}

/// It outlives Arrow's threads, like the pool that it caps.
arrow::MemoryPool *cappedPool() {
  static auto *pool =
      new arrow::CappedMemoryPool(HugePagePool::shared(), static_cast<std::int64_t>(roomForFile()));
  return pool;
}

/// `texts` names fields whose type is not to be inferred.
TableResult readJsonLines(std::string_view bytes, const arrow::FieldVector &texts = {}) {
  arrow::json::ParseOptions parsing;
  parsing.explicit_schema = arrow::schema(texts);
  ARROW_ASSIGN_OR_RAISE(const auto reader,
                        arrow::json::TableReader::Make(cappedPool(), open(bytes),
                                                       {.block_size = blockBytes}, parsing));
  ARROW_ASSIGN_OR_RAISE(auto table, reader->Read());

  // Text that looks like a date must keep its spelling.
  arrow::FieldVector dates;
  for (const auto &field : table->fields())
    if (field->type()->id() == arrow::Type::TIMESTAMP)
      dates.push_back(field->WithType(arrow::utf8()));
  return dates.empty() ? table : readJsonLines(bytes, dates);
}

class TypedTable : public StoredTable {
  /// Decodes only the row groups that hold the wanted `rows`.
  TableResult readParquet(std::string_view bytes, RowSpan rows) {
    ARROW_ASSIGN_OR_RAISE(const auto reader, parquet::arrow::OpenFile(open(bytes), cappedPool()));
    reader->set_use_threads(true);
    const auto metadata = reader->parquet_reader()->metadata();
    std::vector<int> wanted;
    std::size_t skipped = 0;
    std::size_t end = 0;
    for (int group = 0; group < metadata->num_row_groups(); ++group) {
      const std::size_t first = end;
      end += groupRows.emplace_back(metadata->RowGroup(group)->num_rows());
      if (end <= rows.first)
        skipped = end;
      else if (first < rows.end)
        wanted.push_back(group);
    }
    ARROW_ASSIGN_OR_RAISE(const auto whole, reader->ReadRowGroups(wanted));
    const std::size_t last = std::min(rows.end, end);
    const std::size_t first = std::min(rows.first, last);
    return whole->Slice(static_cast<std::int64_t>(first - std::min(first, skipped)),
                        static_cast<std::int64_t>(last - first));
  }

  arrow::Status read(const EncodedTable &encoded) override {
    const bool isParquet = encoded.format == EncodedTable::Format::Parquet;
    if (!isParquet && nestsTooDeep(encoded.bytes))
      return arrow::Status::Invalid("it is nested too deep");
    if (!isParquet && hasScatteredKeys(encoded.bytes))
      return arrow::Status::Invalid("its objects have too few keys in common to be rows; make "
                                    "such keys the values of a column, with a line for each");
    ARROW_ASSIGN_OR_RAISE(table, isParquet ? readParquet(encoded.bytes, encoded.rows)
                                           : readJsonLines(encoded.bytes));
    arrow::TableBatchReader reader(*table);
    reader.set_chunksize(chunkRows);
    ARROW_ASSIGN_OR_RAISE(batches, reader.ToRecordBatches());
    for (const auto &batch : batches)
      lengths.push_back(batch->num_rows());
    for (const auto &field : table->fields())
      columnNames.emplace_back(field->name());
    columns.resize(columnNames.size());
    return arrow::Status::OK();
  }

  std::span<const Cells> column(std::size_t index) noexcept override {
    if (columns[index].empty() && !convert(index).ok())
      columns[index].clear();
    return columns[index];
  }

  arrow::Status convert(std::size_t index) {
    for (const auto &batch : batches) {
      ARROW_ASSIGN_OR_RAISE(
          const auto cast,
          arrow::compute::Cast(*batch->column(static_cast<int>(index)), arrow::utf8()));
      std::vector<std::string_view> cells;
      cells.reserve(cast->length());
      for (const auto &cell : static_cast<const arrow::StringArray &>(*cast))
        cells.push_back(cell.value_or(""));
      columns[index].push_back(store.keep(cells));
    }
    return arrow::Status::OK();
  }

  bool readNumbers(std::size_t column, std::size_t chunk, std::size_t first,
                   std::span<double> numbers) const noexcept override {
    const arrow::ArrayData &cells = *batches[chunk]->column_data(static_cast<int>(column));
    const auto readAs = [&]<typename Stored>(Stored) {
      if (cells.type->id() != arrow::CTypeTraits<Stored>::ArrowType::type_id)
        return false;
      std::copy_n(cells.GetValues<Stored>(1) + first, numbers.size(), numbers.begin());
      for (std::size_t row = 0; cells.MayHaveNulls() && row < numbers.size(); ++row)
        if (cells.IsNull(static_cast<std::int64_t>(first + row)))
          numbers[row] = std::numeric_limits<double>::quiet_NaN();
      return true;
    };
    return readAs(0.0F) || readAs(0.0) || readAs(std::int64_t{}) || readAs(std::int32_t{}) ||
           readAs(std::int16_t{}) || readAs(std::int8_t{}) || readAs(std::uint8_t{});
  }

  std::shared_ptr<arrow::Table> table;
  arrow::RecordBatchVector batches;
};

} // namespace

std::unique_ptr<StoredTable> makeTypedTable() { return std::make_unique<TypedTable>(); }

} // namespace winnow::runtime
