#ifndef WINNOW_COMPILER_FRONTEND_TRAINING_H
#define WINNOW_COMPILER_FRONTEND_TRAINING_H

#include "compiler/frontend/Evaluator.h"

namespace winnow::frontend {

/// Runs the statements that follow each epoch, in a scope with the models as they then are.
using AfterEpoch = llvm::function_ref<void(llvm::ArrayRef<ast::Statement>, Scope &)>;

/// Trains the models of a `train` statement, and gives them their weights in the spec's scope.
/// `stream` keeps its shuffles apart from those of other such statements.
void train(Evaluator &evaluator, const ast::Train &statement, int32_t stream,
           AfterEpoch afterEpoch);

} // namespace winnow::frontend

#endif
