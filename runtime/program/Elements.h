// Reads a tensor whose element type is known only at run time.
#ifndef WINNOW_RUNTIME_PROGRAM_ELEMENTS_H
#define WINNOW_RUNTIME_PROGRAM_ELEMENTS_H

#include "runtime/core/Tensor.h"

#include <cstdint>

namespace winnow::runtime {

/// Calls `visit` with a typed pointer to the first element. A bool is a `std::uint8_t`.
template <typename Visit>
auto visitElements(const Tensor &tensor, Visit visit) {
  switch (tensor.type()) {
  case WINNOW_BOOL:
    return visit(tensor.data<const std::uint8_t>());
  case WINNOW_F32:
    return visit(tensor.data<const float>());
  case WINNOW_F64:
    return visit(tensor.data<const double>());
  default:
    return visit(tensor.data<const std::int32_t>());
  }
}

} // namespace winnow::runtime

#endif
