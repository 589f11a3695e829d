#ifndef WINNOW_COMPILER_FRONTEND_EXPORTS_H
#define WINNOW_COMPILER_FRONTEND_EXPORTS_H

#include "compiler/frontend/Evaluator.h"

namespace winnow::frontend {

/// Builds an `export kernel` in the evaluator's block, to which it adds the C function's arguments.
ExportedKernel exportKernel(Evaluator &evaluator, const ast::Export &kernel);

/// Checks the gradient of a kernel's loss, or of a `loss` with its default settings, on made-up
/// arguments.
void checkGradient(Evaluator &evaluator, const ast::Export &kernel);
void checkGradient(Evaluator &evaluator, const ast::Function &loss);

} // namespace winnow::frontend

#endif
