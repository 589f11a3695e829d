#include "runtime/program/Format.h"

#include "runtime/program/Elements.h"

#include <cmath>
#include <format>
#include <optional>

namespace winnow::runtime {
namespace {

constexpr std::size_t maxShownElements = 1000;
constexpr std::int32_t shownAtEachEnd = 3;

/// The text of a number that has no use for a precision.
std::optional<std::string> formatPlain(double number) {
  if (std::isnan(number))
    return "NaN";
  if (std::abs(number) < 1e15 && number == std::trunc(number))
    return std::format("{:.0f}", number);
  return std::nullopt;
}

template <typename T>
std::string formatAxis(const Tensor &array, const T *first, int axis) {
  if (axis == array.rank()) {
    if (array.type() == WINNOW_BOOL)
      return *first != 0 ? "true" : "false";
    return formatExactly(*first);
  }
  const std::int32_t extent = array.extent(axis);
  const bool elides = array.size() > maxShownElements && extent > 2 * shownAtEachEnd;
  std::string text = "[";
  for (std::int32_t index = 0; index < extent; ++index) {
    if (index > 0)
      text += ", ";
    if (elides && index == shownAtEachEnd) {
      text += "..., ";
      index = extent - shownAtEachEnd;
    }
    text += formatAxis(array, first + index * array.stride(axis), axis + 1);
  }
  return text + "]";
}

} // namespace

std::string formatExactly(double number) {
  const auto narrow = static_cast<float>(number);
  return formatPlain(number).value_or(narrow == number ? std::format("{}", narrow)
                                                       : std::format("{}", number));
}

std::string formatRounded(double number, int digits) {
  return formatPlain(number).value_or(std::format("{:.{}g}", number, digits));
}

std::string formatArray(const Tensor &array) {
  return visitElements(array, [&](const auto *first) { return formatAxis(array, first, 0); });
}

} // namespace winnow::runtime
