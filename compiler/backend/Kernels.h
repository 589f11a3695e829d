// From `winnow.kernel` ops to object code, through Halide.
#ifndef WINNOW_COMPILER_BACKEND_KERNELS_H
#define WINNOW_COMPILER_BACKEND_KERNELS_H

#include "compiler/Interface.h"
#include "compiler/KernelStore.h"
#include "runtime/core/Abi.h"

#include "mlir/IR/BuiltinOps.h"

namespace winnow::backend {

/// Compiles each kernel that `store` lacks, on all cores, and names the results in its `variants`
/// attribute. For the CPU there is one for each of `isas`. Returns the object files.
std::vector<std::string> compileKernels(mlir::ModuleOp module, Target target,
                                        llvm::ArrayRef<runtime::Isa> isas,
                                        const KernelStore &store);

/// Prints what Halide makes of each kernel: its loops for the CPU, and PTX or OpenCL C for a GPU.
void printKernels(mlir::ModuleOp module, Target target, llvm::ArrayRef<runtime::Isa> isas,
                  std::ostream &out);

} // namespace winnow::backend

#endif
