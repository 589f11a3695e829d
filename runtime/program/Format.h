// Numbers and arrays as text for people.
#ifndef WINNOW_RUNTIME_PROGRAM_FORMAT_H
#define WINNOW_RUNTIME_PROGRAM_FORMAT_H

#include "runtime/core/Abi.h"

#include <string>

namespace winnow::runtime {

/// The fewest digits that identify `number`; as an f32, if it is one.
std::string formatExactly(double number);
/// Rounded to `digits` significant digits, unless it is whole.
std::string formatRounded(double number, int digits);
/// Nested lists on one line. A large array shows only the ends of each axis.
std::string formatArray(const Tensor &array);

} // namespace winnow::runtime

#endif
