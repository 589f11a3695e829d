// Ties slots to the caller's arrays for the length of one call.
#ifndef WINNOW_RUNTIME_CORE_BINDING_H
#define WINNOW_RUNTIME_CORE_BINDING_H

#include "runtime/core/Abi.h"

#include <cstdint>
#include <span>

namespace winnow::runtime {

struct Binding {
  bool isBound = false;        ///< The slot is in its frame's list of bound slots.
  bool borrows = false;        ///< Kernels use the caller's memory in place.
  bool awaitsDelivery = false; ///< The slot is an output that the caller has yet to get.
  Tensor *next = nullptr;      ///< The slot that was bound before this one.
  const char *name = nullptr;
  WinnowArray array{};
};

/// Resizes a slot that awaits delivery, which must then match the caller's array.
WinnowStatus resizeOutput(WinnowContext &context, Tensor &tensor, WinnowType type,
                          std::span<const std::int32_t> shape);

/// Makes a list of bound slots forget the caller's arrays.
void unbindAll(Tensor *&bound);

} // namespace winnow::runtime

#endif
