// Reductions within a block. Each element of the result has from one thread to all of them.
#include "compiler/backend/Floats.h"
#include "compiler/backend/gpu/Block.h"

using namespace Halide;

namespace winnow::backend {
namespace {

using ir::gpuBlockThreads;
using ir::gpuWarpThreads;

/// The value that the thread `distance` lanes away in the butterfly holds.
Expr shuffle(const Expr &value, int distance) {
  if (value.type().bits() == 64) {
    Expr bits = reinterpret<uint64_t>(value);
    return reinterpret(value.type(), cast<uint64_t>(shuffle(cast<uint32_t>(bits >> 32), distance))
                                             << 32 |
                                         cast<uint64_t>(shuffle(cast<uint32_t>(bits), distance)));
  }
  constexpr int wholeWarp = -1;
  return reinterpret(value.type(), Internal::Call::make(Int(32), "llvm.nvvm.shfl.sync.bfly.i32",
                                                        {wholeWarp, reinterpret<int32_t>(value),
                                                         distance, gpuWarpThreads - 1},
                                                        Internal::Call::Extern));
}

/// Gives each of `lanes` neighbouring threads the total of all. Halide's own shuffles have no
/// butterfly or f64.
Expr acrossLanes(ir::Reduction kind, Expr value, int lanes) {
  for (int distance = lanes / 2; distance > 0; distance /= 2)
    value = combine(kind, value, shuffle(value, distance));
  return value;
}

/// Each thread that shares in an element of the result keeps its part in shared memory.
bool hasRoomForParts(Block &block, mlir::linalg::GenericOp stage) {
  constexpr int64_t mostParts = 4096;
  const ir::Subscripts::List kept = ir::resultLoops(stage);
  int64_t parts = gpuWarpThreads;
  for (unsigned loop : kept)
    parts = std::min(parts * sizeOf(block.localExtents(stage)[loop]), unknownSize);
  return kept == ir::Subscripts::List{0} || parts <= mostParts;
}

/// How many threads share each loop of a reduction.
std::vector<int> threadsAlongLoops(Block &block, mlir::linalg::GenericOp stage) {
  std::vector<int> threads(stage.getNumLoops(), 1);
  ir::Subscripts::List kept = ir::resultLoops(stage);
  unsigned along = block.hasShortRows() ? 0 : ir::innermostLoop(stage);
  if (llvm::is_contained(kept, along) || !hasRoomForParts(block, stage))
    return threads;
  threads[along] = kept == ir::Subscripts::List{0} ? block.threadsPerRow() : gpuWarpThreads;
  if (!kept.empty())
    return threads;
  // One warp is the cheapest, since it needs no second step.
  if (threads.size() == 1 && sizeOf(block.localExtents(stage).front()) <= gpuBlockThreads)
    return threads;
  bool isAlone = threads.size() == 1 || block.hasShortRows();
  threads[isAlone ? along : along == 0 ? 1 : 0] *= gpuBlockThreads / gpuWarpThreads;
  return threads;
}

/// How many turns of a loop to unroll, so that their loads wait for memory together.
int turnsAtOnce(const Expr &turns, int threads) {
  if (sizeOf(turns) <= mostUnrolledTurns)
    return std::max(static_cast<int>(sizeOf(turns)), 1);
  // A block that reduces alone has no others to hide its waits.
  return threads == gpuBlockThreads ? 16 : 4;
}

} // namespace

Func scheduleReduction(Block &block, mlir::linalg::GenericOp stage, ir::Reduction kind) {
  ir::Subscripts::List kept = ir::resultLoops(stage);
  Exprs extents = block.localExtents(stage);
  std::vector<int> threads = threadsAlongLoops(block, stage);
  Vars vars = makeVars(kept.size());
  Var member("member");

  // Each member of a group takes every so-many'th position along the reduced loops.
  Exprs local(extents.size());
  Exprs shape;
  for (auto [loop, var] : llvm::zip(kept, vars)) {
    local[loop] = var;
    shape.push_back(extents[loop]);
  }
  Region turns;
  for (auto [extent, count] : llvm::zip(extents, threads))
    turns.emplace_back(0, ceilDiv(extent, count));
  size_t inner = extents.size() - 1;
  while (llvm::is_contained(kept, inner))
    --inner;
  int unrolled = block.isCuda() ? turnsAtOnce(turns[inner].extent, threads[inner]) : 1;
  turns[inner].extent = ceilDiv(turns[inner].extent, unrolled) * unrolled;
  RDom r = fillWithDomain(local, turns);
  // A position past the end is read and not counted, since a branch would keep the loads apart.
  int group = 1;
  Expr counts = Internal::const_true();
  for (size_t loop = extents.size(); loop-- > 0;) {
    if (llvm::is_contained(kept, loop))
      continue;
    Expr position = local[loop] * threads[loop] + member / group % threads[loop];
    group *= threads[loop];
    counts = counts && position < extents[loop];
    // PoCL takes exponential time over loops of unknown length that all threads run alike.
    if (!block.isCuda() && sizeOf(extents[loop]) == unknownSize)
      r.where(position < extents[loop]);
    local[loop] = min(position, extents[loop] - 1);
    if (loop < block.tiledAxes())
      counts = counts && block.isInside(loop, block.toGlobal({position}).front());
  }
  auto withMember = [&](const Expr &which) {
    Exprs coordinates = asExprs(vars);
    coordinates.push_back(which);
    return block.at(coordinates);
  };
  Expr element = block.algorithm.evaluate(stage, ir::elementOf(stage), block.toGlobal(local));
  Expr identity = identityOf(kind, element.type());
  Func own("own");
  own(withMember(member)) = identity;
  own(withMember(member)) =
      combine(kind, own(withMember(member)), over(r, floats::choose(counts, element, identity)));
  RVar step("step");
  own.update().split(r.x, r.x, step, unrolled);
  block.unrollIfShort(own.update(), step, unrolled);

  Func total("total");
  if (group == 1) {
    total(block.at(asExprs(vars))) = own(withMember(0));
    if (!ir::outgrowsSharedMemory(stage))
      own.compute_at(total, block.share(total, shape));
    else
      for (const Var &var : own.args())
        own.bound_extent(var, 1);
    return total;
  }
  int shuffled = block.isCuda() ? std::min(group, gpuWarpThreads) : 1;
  Func members("members");
  members(withMember(member)) = acrossLanes(kind, own(withMember(member)), shuffled);
  Exprs grouped = shape;
  grouped.emplace_back(group);
  own.compute_at(members, block.share(members, grouped));

  if (shuffled == group) {
    total(block.at(asExprs(vars))) = members(withMember(0));
    return total;
  }
  RDom across(0, group / shuffled, "across");
  Func combined("combined");
  Exprs here = block.at(asExprs(vars));
  combined(here) = identity;
  combined(here) = combine(kind, combined(here), members(withMember(across * shuffled)));
  block.unrollIfShort(combined.update(), across, group / shuffled);
  total(here) = combined(here);
  combined.compute_at(total, block.share(total, shape));
  return total;
}

} // namespace winnow::backend
