// From syntax trees to the `winnow` dialect.
#ifndef WINNOW_COMPILER_FRONTEND_GENERATE_H
#define WINNOW_COMPILER_FRONTEND_GENERATE_H

#include "compiler/Interface.h"
#include "compiler/syntax/Parse.h"

#include "mlir/IR/BuiltinOps.h"

namespace winnow::frontend {

struct Generated {
  mlir::OwningOpRef<mlir::ModuleOp> module;
  std::vector<ExportedKernel> kernels;
  llvm::DenseMap<mlir::Location, Span> places; ///< Where in the spec each location of the IR is.
};

/// Checks names, types and shapes as it goes, and throws a SpecError at the first mistake.
Generated generate(mlir::MLIRContext &context, const Sources &sources, Product product,
                   Target target, const std::string &libraryName);

} // namespace winnow::frontend

#endif
