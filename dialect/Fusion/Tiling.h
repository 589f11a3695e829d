// How kernels are cut into tiles. Tiles depend on shapes alone, never on the machine's threads.
#ifndef WINNOW_DIALECT_FUSION_TILING_H
#define WINNOW_DIALECT_FUSION_TILING_H

#include "dialect/Support/Terms.h"

namespace winnow::ir {

inline constexpr double longestShortRow = 16;
/// More where the length is not stated, as vectors along such a row cannot be unrolled.
inline constexpr int longestUnstatedShortRow = 24;

/// Whether a kernel has matrices, and only ones whose rows are too short to fill a vector or a
/// warp.
bool hasShortRows(KernelKind kind, llvm::ArrayRef<mlir::Operation *> stages);

/// Whether a CPU kernel would have short rows if the lengths that are not stated were small, and
/// would gain enough from a schedule for that case.
bool mayHaveShortRows(KernelKind kind, llvm::ArrayRef<mlir::Operation *> stages);

/// The size of a CPU tile along each axis of `grid`.
llvm::SmallVector<mlir::Value> cpuTile(TermBuilder &terms, llvm::ArrayRef<mlir::Value> grid,
                                       llvm::ArrayRef<mlir::Operation *> stages);

/// The same for a block of GPU threads, whose size is fixed when the kernel is compiled.
llvm::SmallVector<int32_t> gpuTile(KernelKind kind, llvm::ArrayRef<mlir::Operation *> stages);

/// Whether a stage on a GPU reduces to more than a block may have room for. Such a result goes
/// straight to device memory, so only a later kernel can read it.
bool outgrowsSharedMemory(mlir::Operation *stage);

inline constexpr int gpuWarpThreads = 32;
inline constexpr int gpuBlockThreads = 256;

} // namespace winnow::ir

#endif
