// The `write` statement, and the builtin that loads what it has saved.
#ifndef WINNOW_COMPILER_FRONTEND_WRITES_H
#define WINNOW_COMPILER_FRONTEND_WRITES_H

#include "compiler/frontend/Evaluator.h"

namespace winnow::frontend {

void write(Evaluator &e, const ast::Write &statement, Scope &scope);

/// `like`, with each array replaced by the field that `write` would have made of it.
Object loadLike(Evaluator &e, const Text &path, const Object &like);

} // namespace winnow::frontend

#endif
