// Allocation that reports failure and needs no C++ library, so that C programs can link kernels.
#ifndef WINNOW_RUNTIME_CORE_MEMORY_H
#define WINNOW_RUNTIME_CORE_MEMORY_H

#include <algorithm>
#include <cstddef>
#include <cstdlib>
#include <memory>
#include <utility>

namespace winnow::runtime {

/// The size of a cache line, and of the widest vector.
inline constexpr std::size_t lineBytes = 64;

constexpr std::size_t roundUpToLine(std::size_t bytes) {
  return (bytes + lineBytes - 1) / lineBytes * lineBytes;
}

/// Growing by at least half bounds the allocations of a size that creeps upwards.
constexpr std::size_t grownCapacity(std::size_t capacity, std::size_t needed) {
  return roundUpToLine(std::max(needed, capacity + capacity / 2));
}

/// Aligned memory that only grows. A line of slack at each end lets vectors overrun it.
class Block {
public:
  Block() = default;
  Block(const Block &) = delete;
  Block &operator=(const Block &) = delete;
  ~Block() { release(); }

  /// Makes room for `bytes`. Growing loses the contents, and so does failing.
  [[nodiscard]] bool reserve(std::size_t bytes) { return (start && bytes <= size) || grow(bytes); }
  void release();
  void swap(Block &other) noexcept {
    std::swap(start, other.start);
    std::swap(size, other.size);
  }

  template <typename T = std::byte>
  [[nodiscard]] T *data() const {
    return reinterpret_cast<T *>(start);
  }
  [[nodiscard]] std::size_t capacity() const { return size; }

private:
  bool grow(std::size_t bytes);

  std::byte *start = nullptr;
  std::size_t size = 0;
};

/// Objects that stay where they are made.
template <typename T>
class FixedArray {
public:
  FixedArray() = default;
  FixedArray(const FixedArray &) = delete;
  FixedArray &operator=(const FixedArray &) = delete;
  ~FixedArray() { std::destroy(begin(), end()); }

  /// Fills an empty array with `length` new objects.
  [[nodiscard]] bool create(std::size_t length) {
    static_assert(alignof(T) <= lineBytes);
    if (!memory.reserve(length * sizeof(T)))
      return false;
    count = length;
    std::uninitialized_value_construct(begin(), end());
    return true;
  }

  [[nodiscard]] T *begin() const { return memory.data<T>(); }
  [[nodiscard]] T *end() const { return begin() + count; }
  [[nodiscard]] std::size_t size() const { return count; }
  T &operator[](std::size_t index) const { return begin()[index]; }

private:
  Block memory;
  std::size_t count = 0;
};

struct Destroy {
  template <typename T>
  void operator()(T *object) const {
    std::destroy_at(object);
    std::free(object);
  }
};

template <typename T>
using Owned = std::unique_ptr<T, Destroy>;

/// The base of an owned class with virtual functions, whose destructor must not name the C++
/// library's `operator delete`.
class Polymorphic {
public:
  Polymorphic() = default;
  Polymorphic(const Polymorphic &) = delete;
  Polymorphic &operator=(const Polymorphic &) = delete;
  virtual ~Polymorphic() = default;

  static void operator delete(void *object) { std::free(object); }
};

/// A new object, or null when memory runs out.
template <typename T, typename... Arguments>
Owned<T> makeOwned(Arguments &&...arguments) {
  void *memory = std::aligned_alloc(lineBytes, roundUpToLine(sizeof(T)));
  return Owned<T>(
      memory ? std::construct_at(static_cast<T *>(memory), std::forward<Arguments>(arguments)...)
             : nullptr);
}

} // namespace winnow::runtime

#endif
