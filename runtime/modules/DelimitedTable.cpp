// Parses delimited text chunk by chunk, so that only the stored cells outlast each chunk.
#include "runtime/modules/StoredTable.h"

#include <arrow/buffer.h>
#include <arrow/csv/chunker.h>
#include <arrow/csv/parser.h>
#include <arrow/memory_pool.h>
#include <arrow/util/parallel.h>

namespace winnow::runtime {
namespace {

constexpr std::size_t leastChunkBytes = 1 << 19;
constexpr std::size_t chunkBytesPerColumn = 1 << 12;
/// Arrow's parser counts bytes in 31 bits.
constexpr std::size_t mostChunkBytes = 1 << 30;

class DelimitedTable : public StoredTable {
  arrow::Status read(const EncodedTable &encoded) override {
    options.delimiter = encoded.delimiter;
    // Line breaks in quotes make the search for whole rows read every byte.
    options.newlines_in_values = encoded.bytes.find('"') != std::string_view::npos;
    options.invalid_row_handler = [blanks =
                                       std::string(" \t") + encoded.delimiter](const auto &row) {
      return row.text.find_first_not_of(blanks) == std::string_view::npos
                 ? arrow::csv::InvalidRowResult::Skip
                 : arrow::csv::InvalidRowResult::Error;
    };
    columns.resize(encoded.columns);
    ARROW_RETURN_NOT_OK(split(encoded.bytes));
    lengths.resize(pieces.size());
    for (std::vector<Cells> &chunks : columns)
      chunks.resize(pieces.size());
    return arrow::internal::ParallelFor(static_cast<int>(pieces.size()),
                                        [&](int chunk) { return parse(chunk); });
  }

  arrow::Status split(std::string_view text) {
    const std::unique_ptr<arrow::Chunker> chunker = arrow::csv::MakeChunker(options);
    std::size_t size = std::max(leastChunkBytes, chunkBytesPerColumn * columns.size());
    while (size <= mostChunkBytes && size < text.size()) {
      std::shared_ptr<arrow::Buffer> whole;
      std::shared_ptr<arrow::Buffer> partial;
      ARROW_RETURN_NOT_OK(chunker->Process(std::make_shared<arrow::Buffer>(text.substr(0, size)),
                                           &whole, &partial));
      if (whole->size() == 0)
        size *= 2;
      else
        text.remove_prefix(pieces.emplace_back(text.substr(0, whole->size())).size());
    }
    pieces.push_back(text);
    return text.size() <= mostChunkBytes ? arrow::Status::OK()
                                         : arrow::Status::Invalid("a row is too long");
  }

  arrow::Status parse(std::size_t chunk) try {
    arrow::csv::BlockParser parser(arrow::system_memory_pool(), options,
                                   static_cast<std::int32_t>(columns.size()), -1,
                                   static_cast<std::int32_t>(pieces[chunk].size() + 1));
    std::uint32_t parsed = 0;
    ARROW_RETURN_NOT_OK(parser.ParseFinal(pieces[chunk], &parsed));
    std::vector<std::string_view> cells(lengths[chunk] = parser.num_rows());
    for (std::int32_t column = 0; column < parser.num_cols(); ++column) {
      auto next = cells.begin();
      ARROW_RETURN_NOT_OK(
          parser.VisitColumn(column, [&](const std::uint8_t *bytes, std::uint32_t size, bool) {
            *next++ = {reinterpret_cast<const char *>(bytes), size};
            return arrow::Status::OK();
          }));
      columns[column][chunk] = store.keep(cells);
    }
    return arrow::Status::OK();
  } catch (const std::bad_alloc &) {
    return arrow::Status::OutOfMemory("out of memory");
  }

  arrow::csv::ParseOptions options;
  std::vector<std::string_view> pieces;
};

} // namespace

std::unique_ptr<StoredTable> makeDelimitedTable() { return std::make_unique<DelimitedTable>(); }

} // namespace winnow::runtime
