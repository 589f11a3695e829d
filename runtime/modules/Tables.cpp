#include "runtime/modules/Tables.h"

#include "runtime/modules/StoredTable.h"
#include "runtime/support/Room.h"

#include <arrow/util/thread_pool.h>
#include <arrow/util/utf8.h>

namespace winnow::runtime {
namespace {

bool isUtf8(std::string_view bytes) noexcept {
  arrow::util::InitializeUTF8();
  return arrow::util::ValidateUTF8(bytes);
}

DecodedTable *decode(const EncodedTable &encoded) noexcept try {
  std::unique_ptr<StoredTable> table =
      encoded.format == EncodedTable::Format::Delimited ? makeDelimitedTable() : makeTypedTable();
  table->decode(encoded);
  return table.release();
} catch (const std::bad_alloc &) {
  return nullptr;
}

} // namespace

void StoredTable::decode(const EncodedTable &encoded) try {
  message = (arrow::SetCpuThreadPoolCapacity(encoded.threads) & read(encoded)).message();
  // Parquet's reader passes on only the words of the pool's refusal.
  if (message.find("cap exceeded") != std::string::npos)
    message = lackOfRoom();
} catch (const std::exception &error) {
  message = error.what();
}

const TableModule winnow_tables{isUtf8, decode};

} // namespace winnow::runtime
