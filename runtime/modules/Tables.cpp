#include "runtime/modules/Tables.h"

#include <arrow/array/array_binary.h>
#include <arrow/compute/cast.h>
#include <arrow/csv/reader.h>
#include <arrow/io/memory.h>
#include <arrow/json/reader.h>
#include <arrow/record_batch.h>
#include <arrow/table.h>
#include <arrow/util/thread_pool.h>
#include <arrow/util/utf8.h>
#include <parquet/arrow/reader.h>

namespace winnow::runtime {
namespace {

using TableResult = arrow::Result<std::shared_ptr<arrow::Table>>;

/// No row of text may be longer.
constexpr std::int32_t blockBytes = 1 << 22;

std::shared_ptr<arrow::io::BufferReader> open(std::string_view bytes) {
  return std::make_shared<arrow::io::BufferReader>(std::make_shared<arrow::Buffer>(bytes));
}

TableResult readDelimited(const EncodedTable &table) {
  arrow::csv::ReadOptions reading;
  reading.block_size = blockBytes;
  for (std::size_t column = 0; column < table.columns; ++column)
    reading.column_names.push_back(std::to_string(column));

  arrow::csv::ParseOptions parsing;
  parsing.delimiter = table.delimiter;
  // Looking for line breaks in quotes makes the search for blocks serial.
  parsing.newlines_in_values = table.bytes.find('"') != std::string_view::npos;
  parsing.invalid_row_handler = [blanks = std::string(" \t") + table.delimiter](const auto &row) {
    return row.text.find_first_not_of(blanks) == std::string_view::npos
               ? arrow::csv::InvalidRowResult::Skip
               : arrow::csv::InvalidRowResult::Error;
  };

  arrow::csv::ConvertOptions converting;
  converting.check_utf8 = false;
  for (const std::string &name : reading.column_names)
    converting.column_types[name] = arrow::utf8();
  ARROW_ASSIGN_OR_RAISE(const auto reader, arrow::csv::TableReader::Make(
                                               arrow::io::default_io_context(), open(table.bytes),
                                               reading, parsing, converting));
  return reader->Read();
}

/// `texts` names fields whose type is not to be inferred.
TableResult readJsonLines(std::string_view bytes, const arrow::FieldVector &texts = {}) {
  arrow::json::ParseOptions parsing;
  parsing.explicit_schema = arrow::schema(texts);
  ARROW_ASSIGN_OR_RAISE(const auto reader,
                        arrow::json::TableReader::Make(arrow::default_memory_pool(), open(bytes),
                                                       {.block_size = blockBytes}, parsing));
  ARROW_ASSIGN_OR_RAISE(auto table, reader->Read());

  // Text that looks like a date must keep its spelling.
  arrow::FieldVector dates;
  for (const auto &field : table->fields())
    if (field->type()->id() == arrow::Type::TIMESTAMP)
      dates.push_back(field->WithType(arrow::utf8()));
  return dates.empty() ? table : readJsonLines(bytes, dates);
}

TableResult readParquet(std::string_view bytes) {
  ARROW_ASSIGN_OR_RAISE(const auto reader,
                        parquet::arrow::OpenFile(open(bytes), arrow::default_memory_pool()));
  reader->set_use_threads(true);
  return reader->ReadTable();
}

class ArrowTable : public DecodedTable {
public:
  explicit ArrowTable(const EncodedTable &encoded) {
    if (const arrow::Status status = read(encoded); !status.ok())
      message = status.message();
  }

  [[nodiscard]] std::string_view error() const noexcept override { return message; }
  [[nodiscard]] std::span<const std::string_view> names() const noexcept override {
    return columnNames;
  }
  [[nodiscard]] std::span<const std::size_t> chunks() const noexcept override { return lengths; }

  std::span<const Cells> column(std::size_t index) noexcept override {
    auto &[arrays, cells] = columns[index];
    while (cells.size() < batches.size()) {
      const auto array = batches[cells.size()]->column(static_cast<int>(index));
      const auto cast = arrow::compute::Cast(*array, arrow::utf8());
      if (!cast.ok())
        return {};
      const auto &texts = static_cast<const arrow::StringArray &>(*arrays.emplace_back(*cast));
      cells.push_back({texts.raw_value_offsets(), reinterpret_cast<const char *>(texts.raw_data()),
                       static_cast<std::size_t>(texts.length())});
    }
    return cells;
  }

private:
  struct Column {
    arrow::ArrayVector arrays;
    std::vector<Cells> cells;
  };

  arrow::Status read(const EncodedTable &encoded) try {
    using enum EncodedTable::Format;
    ARROW_RETURN_NOT_OK(arrow::SetCpuThreadPoolCapacity(encoded.threads));
    ARROW_ASSIGN_OR_RAISE(table, encoded.format == Delimited   ? readDelimited(encoded)
                                 : encoded.format == JsonLines ? readJsonLines(encoded.bytes)
                                                               : readParquet(encoded.bytes));
    ARROW_ASSIGN_OR_RAISE(batches, arrow::TableBatchReader(*table).ToRecordBatches());
    for (const auto &batch : batches)
      lengths.push_back(batch->num_rows());
    for (const auto &field : table->fields())
      columnNames.emplace_back(field->name());
    columns.resize(columnNames.size());
    return arrow::Status::OK();
  } catch (const std::exception &error) {
    return arrow::Status::Invalid(error.what());
  }

  std::string message;
  std::shared_ptr<arrow::Table> table;
  arrow::RecordBatchVector batches;
  std::vector<std::string_view> columnNames;
  std::vector<std::size_t> lengths;
  std::vector<Column> columns;
};

bool isUtf8(std::string_view bytes) noexcept {
  arrow::util::InitializeUTF8();
  return arrow::util::ValidateUTF8(bytes);
}

DecodedTable *decode(const EncodedTable &table) noexcept try {
  return new ArrowTable(table);
} catch (const std::bad_alloc &) {
  return nullptr;
}

} // namespace

const TableModule winnow_tables{isUtf8, decode};

} // namespace winnow::runtime
