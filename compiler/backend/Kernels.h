// From `winnow.kernel` ops to object code, through Halide.
#ifndef WINNOW_COMPILER_BACKEND_KERNELS_H
#define WINNOW_COMPILER_BACKEND_KERNELS_H

#include "runtime/core/Abi.h"

#include "mlir/IR/BuiltinOps.h"

namespace winnow::backend {

/// Compiles each kernel for each of `isas`, on all cores, and names the results in its `variants`
/// attribute. Returns the object files.
std::vector<std::string> compileKernels(mlir::ModuleOp module, llvm::ArrayRef<runtime::Isa> isas);

/// Prints the loops that Halide makes of each kernel.
void printKernels(mlir::ModuleOp module, runtime::Isa isa, std::ostream &out);

} // namespace winnow::backend

#endif
