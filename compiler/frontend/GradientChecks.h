// What `winnow check --gradients` compiles in place of a loss, a kernel or a training.
#ifndef WINNOW_COMPILER_FRONTEND_GRADIENTCHECKS_H
#define WINNOW_COMPILER_FRONTEND_GRADIENTCHECKS_H

#include "compiler/frontend/Evaluator.h"

namespace winnow::frontend {

/// Compares the derivative of `objective` at `point`, in a random direction, with finite
/// differences.
void checkGradient(Evaluator &e, const std::string &title, llvm::ArrayRef<Array> point,
                   const std::function<Array(llvm::ArrayRef<Array>)> &objective);

/// Likewise for a kernel's loss, or a `loss` with its default settings, on made-up arguments.
void checkGradient(Evaluator &e, const ast::Export &kernel);
void checkGradient(Evaluator &e, const ast::Function &loss);

} // namespace winnow::frontend

#endif
