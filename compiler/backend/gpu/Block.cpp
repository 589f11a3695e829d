#include "compiler/backend/gpu/Block.h"

using namespace Halide;

namespace winnow::backend {

using ir::gpuBlockThreads;
using ir::gpuWarpThreads;

constexpr int unrolledStepsOfRow = 4;

int64_t sizeOf(const Expr &extent) {
  return Internal::as_const_int(Internal::simplify(extent)).value_or(unknownSize);
}

Expr ceilDiv(const Expr &count, int divisor) {
  return Internal::simplify((count + (divisor - 1)) / divisor);
}

Block::Block(ir::KernelOp kernel, const Halide::Target &target)
    : algorithm(kernel, target), target(target),
      tile(ir::gpuTile(kernel.getKind(), algorithm.stages())),
      isShort(ir::hasShortRows(kernel.getKind(), algorithm.stages())) {
  for (size_t axis = 0; axis < std::max<size_t>(tile.size(), 1); ++axis)
    blocks.emplace_back("block" + std::to_string(axis));
}

std::vector<Argument> Block::arguments() const {
  std::vector<Argument> all{runHandle, gridExtents[0], blockCounts[0], gridExtents[1],
                            blockCounts[1]};
  llvm::append_range(all, algorithm.arguments());
  return all;
}

Exprs Block::localExtents(mlir::Operation *stage) {
  Exprs extents = algorithm.loopExtents(stage);
  llvm::copy(tile, extents.begin());
  return extents;
}

Exprs Block::toGlobal(Exprs local) const {
  for (auto [position, block, size] : llvm::zip(local, blocks, tile))
    position = block * size + position;
  return local;
}

Exprs Block::toLocal(Exprs global, size_t axes) const {
  for (size_t axis = 0; axis < axes; ++axis)
    global[axis] = Internal::simplify(global[axis] - blocks[axis] * tile[axis]);
  return global;
}

Expr Block::isInside(size_t axis, const Expr &global) const { return global < gridExtents[axis]; }

Exprs Block::at(const Exprs &local) const {
  Exprs coordinates = reversed(local);
  llvm::append_range(coordinates, blocks);
  return coordinates;
}

int Block::threadsPerRow() const {
  return tile.size() == 1 ? std::min(gpuBlockThreads / tile.front(), gpuWarpThreads)
                          : gpuWarpThreads;
}

void Block::unrollIfShort(Stage stage, const VarOrRVar &loop, const Expr &turns) const {
  // OpenCL's compilers unroll for themselves, and PoCL is slow over what is unrolled already.
  if (isCuda() && sizeOf(turns) > 1 && sizeOf(turns) <= mostUnrolledTurns)
    stage.unroll(loop);
}

Var Block::spread(Stage stage, const Vars &vars, const Exprs &extents) const {
  Var thread("thread");
  Var turn("turn");
  if (vars.empty()) {
    stage.split(blocks.front(), turn, thread, 1).gpu_threads(thread);
    return thread;
  }
  if (vars.size() == 1) {
    stage.split(vars.front(), turn, thread, gpuBlockThreads, TailStrategy::GuardWithIf)
        .reorder(turn, thread)
        .gpu_threads(thread);
    return turn;
  }
  const Var &column = vars.back();
  const Var &row = vars[vars.size() - 2];
  Expr rows = extents[vars.size() - 2];
  // Halide loses track of bounds through more fused loops, so each thread runs the outer ones.
  if (vars.size() > 2) {
    stage.fuse(row, vars[vars.size() - 3], row);
    rows *= extents[vars.size() - 3];
  }
  // Each turn takes whole rows, so a thread keeps its column and its addresses need no division.
  int64_t width = sizeOf(extents.back());
  int lanes = width == unknownSize
                  ? gpuWarpThreads
                  : static_cast<int>(std::clamp<int64_t>(width, 1, gpuBlockThreads));
  int rowsAtOnce = gpuBlockThreads / lanes;
  Var lane("lane");
  Var group("group");
  stage.split(column, column, lane, lanes, TailStrategy::GuardWithIf)
      .split(row, turn, group, rowsAtOnce, TailStrategy::GuardWithIf)
      .reorder(turn, column, lane, group)
      .fuse(lane, group, thread);
  for (size_t outer = std::max<size_t>(vars.size(), 3) - 3; outer-- > 0;)
    stage.reorder(vars[outer], thread);
  stage.gpu_threads(thread);
  Expr turns = ceilDiv(rows, rowsAtOnce);
  unrollIfShort(stage, turn, turns);
  if (width == unknownSize && isCuda()) {
    // Only the last few steps along a row keep their guards.
    Var step("step");
    stage.split(column, column, step, unrolledStepsOfRow, TailStrategy::GuardWithIf)
        .partition(column, Partition::Always)
        .unroll(step);
  } else if (width > lanes) {
    unrollIfShort(stage, column, turns * ceilDiv(extents.back(), lanes));
  }
  return turn;
}

Expr Block::rowStride(const Expr &width) const {
  // A product's threads read four neighbours at once, which must stay aligned.
  if (tile.size() == 2)
    return Internal::simplify(width + 4);
  // Rows that one warp reads together should start in different banks of shared memory.
  int threads = threadsPerRow();
  bool collides = threads < gpuWarpThreads && sizeOf(width) % (int64_t{4} * threads) == 0;
  return collides ? Internal::simplify(width + threads) : width;
}

void Block::allocate(Func func, const Exprs &extents, const LoopLevel &level) const {
  // Stating every bound spares Halide from inferring them across all outputs, which it does badly.
  Vars args = func.args();
  for (auto [var, extent] : llvm::zip(args, reversed(extents)))
    func.bound(var, 0, extent);
  for (const Var &outer : llvm::drop_begin(args, extents.size()))
    func.bound_extent(outer, 1);
  if (extents.size() > 1)
    func.bound_storage(args.front(), rowStride(extents.back()));
  // Halide lays all of shared memory out in units of its widest type, and rounds the total down.
  func.align_storage(args[std::max<size_t>(extents.size(), 1) - 1], Float(64).bytes());
  func.compute_at(level).store_in(MemoryType::GPUShared);
}

Var Block::share(const Func &func, const Exprs &extents,
                 const std::optional<LoopLevel> &level) const {
  allocate(func, extents, level.value_or(eachBlock));
  Vars args = func.args();
  args.resize(extents.size());
  return spread(func, reversed(args), extents);
}

void Block::addOutput(const Vars &vars, const Exprs &extents, size_t axes, const Expr &value) {
  // The runtime's view has each block's number just outside the position that it splits.
  Vars dimensions;
  Exprs sizes;
  for (size_t axis = 0; axis < std::max(vars.size(), blocks.size()); ++axis) {
    if (axis < blocks.size()) {
      dimensions.push_back(blocks[axis]);
      sizes.push_back(tile.empty() ? Expr(1) : Expr(blockCounts[axis]));
    }
    if (axis < vars.size()) {
      dimensions.push_back(vars[axis]);
      sizes.push_back(extents[axis]);
    }
  }
  // A single number gets a loop of its own, for its thread.
  Vars loops = vars;
  if (vars.empty()) {
    dimensions.insert(dimensions.begin(), loops.emplace_back("only"));
    sizes.insert(sizes.begin(), 1);
  }
  Exprs global = toGlobal(asExprs(vars));
  Expr isStored = Internal::const_true();
  for (size_t axis = 0; axis < axes; ++axis)
    isStored = isStored && isInside(axis, global[axis]);
  Func out("output");
  out(reversed(dimensions)) = axes == 0 ? value : select(isStored, value, undef(value.type()));
  for (auto [dimension, size] : llvm::enumerate(reversed(sizes)))
    out.output_buffer().dim(static_cast<int>(dimension)).set_bounds(0, size);
  // The runtime's view mentions neither that loop nor the one block of a kernel that is not tiled.
  for (int dimension = out.dimensions() - (vars.empty() ? 1 : 0) - (tile.empty() ? 1 : 0);
       dimension < out.dimensions(); ++dimension)
    out.output_buffer().dim(dimension).set_stride(1);

  std::vector<VarOrRVar> order;
  llvm::append_range(order, reversed(loops));
  llvm::append_range(order, blocks);
  out.reorder(order);
  spread(out, loops, extents);
  if (blocks.size() == 1)
    out.gpu_blocks(blocks[0]);
  else
    out.gpu_blocks(blocks[0], blocks[1]);
  if (results.empty())
    eachBlock.set(LoopLevel(out, blocks.front()));
  else
    out.compute_with(results.front(), blocks.front());
  results.push_back(out);
}

void useThreads(Stage stage, std::vector<VarOrRVar> loops) {
  for (size_t outer = 1; outer < loops.size(); ++outer)
    stage.fuse(loops.front(), loops[outer], loops.front());
  bool isDomain = loops.front().is_rvar;
  stage.gpu_tile(loops.front(), VarOrRVar("block", isDomain), VarOrRVar("thread", isDomain),
                 gpuBlockThreads, TailStrategy::GuardWithIf);
}

} // namespace winnow::backend
