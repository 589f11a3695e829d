// From the LLVM dialect to object code.
#ifndef WINNOW_COMPILER_BACKEND_HOST_H
#define WINNOW_COMPILER_BACKEND_HOST_H

#include "mlir/IR/BuiltinOps.h"

namespace winnow::backend {

/// An object file that runs on any x86-64 processor.
std::string compileHost(mlir::ModuleOp module);

} // namespace winnow::backend

#endif
