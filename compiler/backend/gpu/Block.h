// A GPU pipeline is one device function, in which each block of threads computes one tile, stage
// after stage. A Func of a block has the position in the tile, then the block's number.
#ifndef WINNOW_COMPILER_BACKEND_GPU_BLOCK_H
#define WINNOW_COMPILER_BACKEND_GPU_BLOCK_H

#include "compiler/backend/Algorithm.h"
#include "dialect/Fusion/Tiling.h"

namespace winnow::backend {

inline constexpr int64_t unknownSize = INT32_MAX;
/// An unrolled loop has all its loads in flight at once, and constant offsets for addresses.
inline constexpr int mostUnrolledTurns = 32;

/// The value of an extent, or `unknownSize` if only the run will tell.
int64_t sizeOf(const Halide::Expr &extent);
Halide::Expr ceilDiv(const Halide::Expr &count, int divisor);

/// What the schedules of all stages share.
class Block {
public:
  Block(ir::KernelOp kernel, const Halide::Target &target);

  /// The pipeline's arguments, as runtime/gpu/Abi.h lists them, less the outputs.
  [[nodiscard]] std::vector<Halide::Argument> arguments() const;
  [[nodiscard]] Halide::Expr handle() const { return runHandle; }

  [[nodiscard]] Exprs counts() const { return {blockCounts[0], blockCounts[1]}; }

  [[nodiscard]] size_t tiledAxes() const { return tile.size(); }
  [[nodiscard]] bool hasShortRows() const { return isShort; }
  [[nodiscard]] bool isCuda() const { return target.has_feature(Halide::Target::CUDA); }
  /// How many threads reduce each row of the tile: a power of two, and at most a warp.
  [[nodiscard]] int threadsPerRow() const;

  /// The extents of a stage's loops within one tile.
  Exprs localExtents(mlir::Operation *stage);
  /// Positions in the whole grid, from those in this block's tile; and back, for the first `axes`.
  [[nodiscard]] Exprs toGlobal(Exprs local) const;
  [[nodiscard]] Exprs toLocal(Exprs global, size_t axes) const;
  /// Whether a position along a tiled axis lies inside the grid.
  [[nodiscard]] Halide::Expr isInside(size_t axis, const Halide::Expr &global) const;
  /// Halide's arguments for a Func of this block at `local`.
  [[nodiscard]] Exprs at(const Exprs &local) const;

  /// Shares the loops over `vars` among the block's threads, neighbours along the last one side by
  /// side. Returns the innermost loop of each thread.
  Halide::Var spread(Halide::Stage stage, const Vars &vars, const Exprs &extents) const;
  void unrollIfShort(Halide::Stage stage, const Halide::VarOrRVar &loop,
                     const Halide::Expr &turns) const;
  /// Stores `func` in shared memory, once for each block or else at `level`, and spreads it.
  Halide::Var share(const Halide::Func &func, const Exprs &extents,
                    const std::optional<Halide::LoopLevel> &level = std::nullopt) const;
  /// Stores `func` in shared memory without spreading it.
  void allocate(Halide::Func func, const Exprs &extents, const Halide::LoopLevel &level) const;

  /// Adds an output with `value` at `vars`, of which the first `axes` are positions in the tile.
  void addOutput(const Vars &vars, const Exprs &extents, size_t axes, const Halide::Expr &value);
  /// Adds the only output, which arranges its own blocks.
  void addOutput(const Halide::Func &func) { results.push_back(func); }
  [[nodiscard]] const std::vector<Halide::Func> &outputs() const { return results; }

  Algorithm algorithm;
  const Halide::Target target;
  Vars blocks;                 ///< The block's number along each tiled axis; there is at least one.
  Halide::LoopLevel eachBlock; ///< Set when the first output is added.

private:
  [[nodiscard]] Halide::Expr rowStride(const Halide::Expr &width) const;

  Halide::Param<void *> runHandle{"handle"};
  std::array<Halide::Param<int32_t>, 2> gridExtents{Halide::Param<int32_t>("extent0"),
                                                    Halide::Param<int32_t>("extent1")};
  std::array<Halide::Param<int32_t>, 2> blockCounts{Halide::Param<int32_t>("blocks0"),
                                                    Halide::Param<int32_t>("blocks1")};
  llvm::SmallVector<int32_t> tile;
  bool isShort;
  std::vector<Halide::Func> results;
};

/// Defines and schedules every stage of the block's kernel.
void scheduleBlock(Block &block);

/// Defines and schedules a scatter, which is the only stage of its kernel.
void scheduleScatter(Block &block, ir::ScatterOp stage);
/// Gives each position of `loops` a thread, in as many blocks as it takes.
void useThreads(Halide::Stage stage, std::vector<Halide::VarOrRVar> loops);

/// These give a Func of the block, which reads from shared memory.
Halide::Func scheduleReduction(Block &block, mlir::linalg::GenericOp stage, ir::Reduction kind);
Halide::Func scheduleProduct(Block &block, mlir::linalg::GenericOp stage,
                             const ir::Factors &factors);

} // namespace winnow::backend

#endif
