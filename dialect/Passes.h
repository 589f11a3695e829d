// The passes of the `winnow` dialect. Passes.td describes them.
#ifndef WINNOW_DIALECT_PASSES_H
#define WINNOW_DIALECT_PASSES_H

#include "dialect/IR/Winnow.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Pass/Pass.h"

namespace winnow::ir {

/// Calls that one pass makes and a later one looks for.
inline constexpr llvm::StringLiteral uploadCall = "gpu_upload";
inline constexpr llvm::StringLiteral keepFaultLogCall = "gpu_keep_fault_log";

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "dialect/Passes.h.inc"

/// The dialects that IR may hold at any stage.
void registerDialects(mlir::DialectRegistry &registry);

/// The ops of one kind in `root`, each after its operands. Unlike a walk, it allows rewriting.
template <typename Op>
llvm::SmallVector<Op> collect(mlir::Operation *root) {
  llvm::SmallVector<Op> ops;
  root->walk([&](Op op) { ops.push_back(op); });
  return ops;
}

} // namespace winnow::ir

#endif
