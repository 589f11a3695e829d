// The values of number and text tokens.
#ifndef WINNOW_COMPILER_SYNTAX_LITERALS_H
#define WINNOW_COMPILER_SYNTAX_LITERALS_H

#include "compiler/syntax/Source.h"

#include <cstdint>

namespace winnow::syntax {

// Each takes a token as it is spelled at `span`, and throws a SpecError if it has no value.

std::int32_t integerValue(std::string spelling, Span span);
double realValue(std::string spelling, Span span);
std::string textValue(std::string_view spelling, Span span);
/// The regular expression of `matches /.../`, in RE2's syntax.
std::string patternValue(std::string_view spelling, Span span);

} // namespace winnow::syntax

#endif
