#include "runtime/support/Format.h"

#include "runtime/support/Characters.h"
#include "runtime/support/Elements.h"
#include "runtime/support/Formatted.h"

#include <cmath>
#include <iomanip>
#include <optional>
#include <sstream>

namespace winnow::runtime {
namespace {

constexpr std::size_t maxShownElements = 1000;
constexpr std::int32_t shownAtEachEnd = 3;
constexpr std::size_t maxShownBytes = 60;
constexpr std::size_t maxShownNames = 12;

/// The text of a number that has no use for a precision.
std::optional<std::string> formatPlain(double number) {
  if (std::isnan(number))
    return "NaN";
  if (std::abs(number) < 1e15 && number == std::trunc(number))
    return formatted("{:.0f}", number);
  return std::nullopt;
}

template <typename T, typename Show>
std::string formatAxis(const Tensor &array, const T *first, int axis, Show show) {
  if (axis == array.rank())
    return show(*first);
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
    text += formatAxis(array, first + index * array.stride(axis), axis + 1, show);
  }
  return text + "]";
}

} // namespace

std::string formatExactly(double number) {
  const auto narrow = static_cast<float>(number);
  return formatPlain(number).value_or(narrow == number ? formatted("{}", narrow)
                                                       : formatted("{}", number));
}

std::string formatRounded(double number, int digits) {
  return formatPlain(number).value_or(formatted("{:.{}g}", number, digits));
}

std::string formatArray(const Tensor &array) {
  return visitElements(array, [&](const auto *first) {
    return formatAxis(array, first, 0, [&](double number) -> std::string {
      if (array.type() == WINNOW_BOOL)
        return number != 0 ? "true" : "false";
      return formatExactly(number);
    });
  });
}

std::string formatTexts(const Tensor &ids, const TextStore &texts) {
  return formatAxis(ids, ids.data<TextId>(), 0, [&](TextId id) {
    const std::string text = texts.string(id);
    return ids.rank() == 0 ? text : (std::ostringstream() << std::quoted(text)).str();
  });
}

std::string formatName(std::string_view text) {
  std::size_t length = std::min({text.size(), maxShownBytes, text.find_first_of("\r\n")});
  while (length < text.size() && continuesCharacter(text[length]))
    ++length;
  return formatted("`{}{}`", text.substr(0, length), length < text.size() ? "..." : "");
}

std::string formatNames(std::span<const std::string> names) {
  std::string text;
  for (const std::string &name : names.first(std::min(names.size(), maxShownNames)))
    text += (text.empty() ? "" : ", ") + formatName(name);
  if (names.size() > maxShownNames)
    text += formatted(" and {} more", names.size() - maxShownNames);
  return names.empty() ? "none" : text;
}

} // namespace winnow::runtime
