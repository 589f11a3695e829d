// Memory for what a table unpacks to. Mapping it by small pages takes as long as decoding it.
#ifndef WINNOW_RUNTIME_MODULES_HUGEPAGES_H
#define WINNOW_RUNTIME_MODULES_HUGEPAGES_H

#include <arrow/memory_pool.h>
#include <arrow/util/bit_util.h>
#include <sys/mman.h>

#include <algorithm>
#include <utility>

namespace winnow::runtime {

class HugePagePool : public arrow::ProxyMemoryPool {
public:
  static constexpr std::int64_t pageBytes = 1 << 21;

  /// It is never destroyed, since Arrow's threads may free their buffers after a failure is known.
  static arrow::MemoryPool *shared() {
    static auto *pool = new HugePagePool;
    return pool;
  }

  using MemoryPool::Allocate;
  using MemoryPool::Free;
  using MemoryPool::Reallocate;

  arrow::Status Allocate(std::int64_t size, std::int64_t alignment, std::uint8_t **out) override {
    if (size < pageBytes)
      return ProxyMemoryPool::Allocate(size, alignment, out);
    ARROW_RETURN_NOT_OK(ProxyMemoryPool::Allocate(padded(size), pageBytes, out));
    madvise(*out, padded(size), MADV_HUGEPAGE);
    return arrow::Status::OK();
  }

  arrow::Status Reallocate(std::int64_t before, std::int64_t after, std::int64_t alignment,
                           std::uint8_t **memory) override {
    if (padded(before) == padded(after))
      return arrow::Status::OK();
    std::uint8_t *moved = nullptr;
    ARROW_RETURN_NOT_OK(Allocate(after, alignment, &moved));
    std::copy_n(*memory, std::min(before, after), moved);
    Free(std::exchange(*memory, moved), before, alignment);
    return arrow::Status::OK();
  }

  void Free(std::uint8_t *memory, std::int64_t size, std::int64_t alignment) override {
    ProxyMemoryPool::Free(memory, padded(size), size < pageBytes ? alignment : pageBytes);
  }

private:
  HugePagePool() : ProxyMemoryPool(arrow::system_memory_pool()) {}

  static std::int64_t padded(std::int64_t size) {
    return size < pageBytes ? size : arrow::bit_util::RoundUp(size, pageBytes);
  }
};

} // namespace winnow::runtime

#endif
