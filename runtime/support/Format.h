// Numbers, names and arrays as text for people.
#ifndef WINNOW_RUNTIME_SUPPORT_FORMAT_H
#define WINNOW_RUNTIME_SUPPORT_FORMAT_H

#include "runtime/core/Abi.h"
#include "runtime/support/TextStore.h"

#include <string>

namespace winnow::runtime {

/// The fewest digits that identify `number`; as an f32, if it is one.
std::string formatExactly(double number);
/// Rounded to `digits` significant digits, unless it is whole.
std::string formatRounded(double number, int digits);
/// Nested lists on one line. A large array shows only the ends of each axis.
std::string formatArray(const Tensor &array);
/// Likewise, with each text in quotes. A single text is given as it is.
std::string formatTexts(const Tensor &ids, const TextStore &texts);
/// In backticks, for a message. Only the start of a long text is shown.
std::string formatName(std::string_view text);
/// The first few of them, separated by commas.
std::string formatNames(std::span<const std::string> names);

} // namespace winnow::runtime

#endif
