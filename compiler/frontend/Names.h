#ifndef WINNOW_COMPILER_FRONTEND_NAMES_H
#define WINNOW_COMPILER_FRONTEND_NAMES_H

#include "compiler/syntax/Parse.h"

namespace winnow::frontend {

/// Checks every name and type name, also in code that evaluation never reaches. Throws a SpecError.
void checkNames(const Sources &sources);
/// The same for the library, which is otherwise taken on trust.
void checkNames(const Library &library);

} // namespace winnow::frontend

#endif
