// Calls of the runtime's functions, which the library declares with `extern fn`.
#ifndef WINNOW_COMPILER_FRONTEND_EXTERNS_H
#define WINNOW_COMPILER_FRONTEND_EXTERNS_H

#include "compiler/frontend/Evaluator.h"

namespace winnow::frontend {

/// `arguments` has a value of the right type for each parameter.
Object callExtern(Evaluator &e, const ast::Extern &declaration, Scope &arguments);

} // namespace winnow::frontend

#endif
