// The `write` statement.
#ifndef WINNOW_COMPILER_FRONTEND_WRITES_H
#define WINNOW_COMPILER_FRONTEND_WRITES_H

#include "compiler/frontend/Evaluator.h"

namespace winnow::frontend {

void write(Evaluator &e, const ast::Write &statement, Scope &scope);

} // namespace winnow::frontend

#endif
