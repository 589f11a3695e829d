// Typed access to the elements of tensors.
#ifndef WINNOW_RUNTIME_SUPPORT_ELEMENTS_H
#define WINNOW_RUNTIME_SUPPORT_ELEMENTS_H

#include "runtime/core/Tensor.h"
#include "runtime/support/Failure.h"

#include <cstdint>
#include <type_traits>
#include <vector>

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

inline std::string_view bytesOf(const Tensor &tensor) {
  return {tensor.data<char>(), tensor.size() * sizeOf(tensor.type())};
}

template <typename T = std::int32_t>
std::span<T> elementsOf(const Tensor &tensor) {
  return {tensor.data<T>(), tensor.size()};
}

/// Gives `tensor` a shape, and returns its elements, which are undefined.
template <typename T = std::int32_t>
std::span<T> resize(WinnowContext &context, Tensor &tensor, const std::vector<std::size_t> &shape) {
  std::vector<std::int32_t> extents;
  for (const std::size_t extent : shape) {
    if (extent > maxElements)
      fail("an array cannot have {} rows: the limit is {}", extent, maxElements);
    extents.push_back(static_cast<std::int32_t>(extent));
  }
  constexpr WinnowType floatType = sizeof(T) == 4 ? WINNOW_F32 : WINNOW_F64;
  check(context, winnow_resize(&context, &tensor, std::is_integral_v<T> ? WINNOW_I32 : floatType,
                               static_cast<std::int32_t>(extents.size()), extents.data()));
  return elementsOf<T>(tensor);
}

/// Gives `tensor` the shape of `model`.
template <typename T = std::int32_t>
std::span<T> resizeLike(WinnowContext &context, Tensor &tensor, const Tensor &model) {
  return resize<T>(context, tensor, {model.shape().begin(), model.shape().end()});
}

/// Makes `tensor` a vector of `values`.
inline void assign(WinnowContext &context, Tensor &tensor, std::span<const std::int32_t> values) {
  std::ranges::copy(values, resize(context, tensor, {values.size()}).begin());
}

} // namespace winnow::runtime

#endif
