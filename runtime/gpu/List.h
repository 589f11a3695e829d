// A sequence that grows, reports failure, and needs no C++ library.
#ifndef WINNOW_RUNTIME_GPU_LIST_H
#define WINNOW_RUNTIME_GPU_LIST_H

#include "runtime/core/Memory.h"

#include <algorithm>
#include <cstddef>
#include <type_traits>

namespace winnow::runtime {

template <typename T>
class List {
  static_assert(std::is_trivially_copyable_v<T>);

public:
  /// Makes sure that the next `extra` elements can be added.
  [[nodiscard]] bool makeRoom(std::size_t extra = 1) {
    if ((count + extra) * sizeof(T) <= memory.capacity())
      return true;
    Block larger;
    if (!larger.reserve(2 * (count + extra) * sizeof(T)))
      return false;
    std::copy(begin(), end(), larger.data<T>());
    memory.swap(larger);
    return true;
  }
  /// There must be room for it.
  T &add(const T &value) { return *std::construct_at(begin() + count++, value); }
  void remove(const T &value) { count = std::remove(begin(), end(), value) - begin(); }
  void clear() { count = 0; }
  void swap(List &other) noexcept {
    memory.swap(other.memory);
    std::swap(count, other.count);
  }

  [[nodiscard]] T *begin() const { return memory.data<T>(); }
  [[nodiscard]] T *end() const { return begin() + count; }
  [[nodiscard]] std::size_t size() const { return count; }
  [[nodiscard]] bool empty() const { return count == 0; }
  T &operator[](std::size_t index) const { return begin()[index]; }

private:
  Block memory;
  std::size_t count = 0;
};

} // namespace winnow::runtime

#endif
