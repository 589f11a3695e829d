// A C++17 wrapper for winnow.h: contexts that free themselves, typed arrays, and exceptions.
#ifndef WINNOW_WINNOW_HPP
#define WINNOW_WINNOW_HPP

#include "winnow/winnow.h"

#include <cstdint>
#include <initializer_list>
#include <memory>
#include <optional>
#include <stdexcept>
#include <type_traits>

namespace winnow {

/// A failed call. `what()` says why.
class Error : public std::runtime_error {
public:
  Error(WinnowStatus status, const char *message) : std::runtime_error(message), code(status) {}

  [[nodiscard]] WinnowStatus status() const noexcept { return code; }

private:
  WinnowStatus code;
};

/// Owns the working memory of kernels. One thread uses a context at a time.
class Context {
public:
  /// With a null `pool`, kernels use Winnow's own threads.
  explicit Context(const WinnowThreadPool *pool = nullptr)
      : handle(winnow_context_create(pool), winnow_context_destroy) {
    if (!handle)
      throw Error(WINNOW_OUT_OF_MEMORY, "out of memory");
  }
  explicit Context(const WinnowThreadPool &pool) : Context(&pool) {}

  [[nodiscard]] WinnowContext *get() const noexcept { return handle.get(); }

  /// Throws an Error if `status`, which a call with this context returned, is a failure.
  void check(WinnowStatus status) const {
    if (status != WINNOW_OK)
      throw Error(status, winnow_context_error(get()));
  }

  /// These call their namesakes in winnow.h.
  void useCuda(void *cuContext, void *stream) {
    check(winnow_context_use_cuda(get(), cuContext, stream));
  }
  void useOpenCl(void *commandQueue) { check(winnow_context_use_opencl(get(), commandQueue)); }
  void finish() { check(winnow_context_finish(get())); }

private:
  std::unique_ptr<WinnowContext, void (*)(WinnowContext *)> handle;
};

/// A view of the caller's memory, or the absence of an optional argument.
class Array {
public:
  Array() = default;
  Array(const WinnowArray &array) : view(array) {}

  /// A row-major array with no gaps. The shape `{}` makes a scalar.
  template <typename T>
  Array(const T *data, std::initializer_list<std::int64_t> shape)
      : Array(data, typeOf<T>(), shape) {}

  /// The same, where the pointer does not tell the type: f16, bf16, or a cl_mem.
  Array(const void *data, WinnowType type, std::initializer_list<std::int64_t> shape)
      : view(winnow_array(data, type, static_cast<std::int32_t>(shape.size()), shape.begin())) {}

  /// An array whose rows start `rowStride` elements apart.
  template <typename T>
  Array(const T *data, std::initializer_list<std::int64_t> shape, std::int64_t rowStride)
      : Array(data, shape) {
    if (view)
      view->strides[0] = rowStride;
  }

  /// This array, marked as being in the memory of `device`.
  [[nodiscard]] Array on(WinnowDevice device) const {
    return view ? winnow_on(device, *view) : Array();
  }

  /// Null if the array is absent.
  [[nodiscard]] const WinnowArray *get() const noexcept { return view ? &*view : nullptr; }

private:
  template <typename T>
  static constexpr WinnowType typeOf() {
    if constexpr (std::is_same_v<T, bool> || std::is_same_v<T, std::uint8_t>) {
      return WINNOW_BOOL;
    } else if constexpr (std::is_floating_point_v<T>) {
      static_assert(sizeof(T) == 4 || sizeof(T) == 8, "reals are float or double");
      return sizeof(T) == 4 ? WINNOW_F32 : WINNOW_F64;
    } else {
      static_assert(std::is_signed_v<T> && (sizeof(T) == 4 || sizeof(T) == 8),
                    "integers are signed, of 32 or 64 bits");
      return sizeof(T) == 4 ? WINNOW_I32 : WINNOW_I64;
    }
  }

  std::optional<WinnowArray> view;
};

} // namespace winnow

#endif
