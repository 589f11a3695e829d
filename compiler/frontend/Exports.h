#ifndef WINNOW_COMPILER_FRONTEND_EXPORTS_H
#define WINNOW_COMPILER_FRONTEND_EXPORTS_H

#include "compiler/frontend/Evaluator.h"

namespace winnow::frontend {

/// Builds an `export kernel` in the evaluator's block, to which it adds the C function's arguments.
ExportedKernel exportKernel(Evaluator &evaluator, const ast::Export &kernel);

} // namespace winnow::frontend

#endif
