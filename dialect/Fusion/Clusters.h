// Decides which stages of a block share a kernel.
#ifndef WINNOW_DIALECT_FUSION_CLUSTERS_H
#define WINNOW_DIALECT_FUSION_CLUSTERS_H

#include "dialect/IR/Winnow.h"

namespace winnow::ir {

/// The stages of one kernel, in order, or a single host op.
struct Cluster {
  llvm::SmallVector<mlir::Operation *> ops;
  std::optional<KernelKind> kind;      ///< Nothing for a host op.
  llvm::SmallVector<mlir::Value> grid; ///< The extent along each tiled axis.
};

/// Partitions the ops of `block`. Each cluster comes after those that it depends on, and no op
/// moves above one with an effect, such as a check that it relies on.
std::vector<Cluster> formClusters(mlir::Block &block);

} // namespace winnow::ir

#endif
