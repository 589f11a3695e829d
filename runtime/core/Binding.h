// Ties slots to the caller's arrays for the length of one call.
#ifndef WINNOW_RUNTIME_CORE_BINDING_H
#define WINNOW_RUNTIME_CORE_BINDING_H

#include "runtime/core/Abi.h"

#include <array>
#include <cstdint>
#include <span>

namespace winnow::runtime {

struct Binding {
  [[nodiscard]] bool writesInPlace() const { return borrows && awaitsDelivery; }

  bool isBound = false;        ///< The slot is in its frame's list of bound slots.
  bool borrows = false;        ///< Kernels use the caller's memory in place.
  bool awaitsDelivery = false; ///< The slot is an output that the caller has yet to get.
  Tensor *next = nullptr;      ///< The slot that was bound before this one.
  const char *name = nullptr;
  WinnowArray array{};
};

// These refuse an argument of a kernel that runs on `device`. Host memory suits every kernel.
WinnowStatus checkInput(WinnowContext &context, const WinnowArray *array, const char *name,
                        WinnowType type, std::int32_t rank, WinnowDevice device);
WinnowStatus checkWritable(WinnowContext &context, const WinnowArray &array, const char *name,
                           WinnowDevice device);
/// Refuses a bound array that does not match the result.
WinnowStatus checkOutput(WinnowContext &context, const Binding &binding, WinnowType type,
                         std::span<const std::int32_t> shape);

inline std::span<const std::int64_t> shapeOf(const WinnowArray &array) {
  return {array.shape, static_cast<std::size_t>(array.rank)};
}

/// The shape of an array that has passed its checks.
std::array<std::int32_t, WINNOW_MAX_RANK> extentsOf(const WinnowArray &array);

/// Whether the array is aligned, contiguous rows in ascending order, not empty and within reach of
/// 32 bits. No kernel computes in i64, so such an array never is.
bool isUsableInPlace(const WinnowArray &array);

/// Makes `tensor` show an array that is usable in place.
void showArray(Tensor &tensor, const WinnowArray &array);

/// Ties a slot of the current call to an input, or to an output that it may borrow unless that
/// overlaps an array which is already borrowed.
void bind(WinnowContext &context, Tensor &tensor, const WinnowArray &array, const char *name,
          bool borrows);
void bindOutput(WinnowContext &context, Tensor &tensor, const WinnowArray &array, const char *name,
                bool mayBorrow);

/// Copies a host tensor that has no gaps to a host array of its shape and of any layout.
void copyToCaller(const Tensor &tensor, const WinnowArray &array);

/// Makes a list of bound slots forget the caller's arrays.
void unbindAll(Tensor *&bound);

} // namespace winnow::runtime

#endif
