#ifndef WINNOW_COMPILER_FRONTEND_TRAINING_H
#define WINNOW_COMPILER_FRONTEND_TRAINING_H

#include "compiler/frontend/Evaluator.h"

namespace winnow::frontend {

/// Runs a `train` statement, and defines its names again in `scope`, as they are once trained.
void train(Evaluator &evaluator, const ast::Train &statement, Scope &scope);

} // namespace winnow::frontend

#endif
