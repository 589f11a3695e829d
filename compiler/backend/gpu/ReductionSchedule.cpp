// Reductions within a block. Each element of the result has a thread, a warp or the whole block.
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

/// Gives every thread of a warp the total of all. Halide's own shuffles have no butterfly or f64.
Expr acrossWarp(ir::Reduction kind, Expr value) {
  for (int distance = gpuWarpThreads / 2; distance > 0; distance /= 2)
    value = combine(kind, value, shuffle(value, distance));
  return value;
}

/// How many threads share each loop of a reduction.
std::vector<int> threadsAlongLoops(const Block &block, mlir::linalg::GenericOp stage) {
  std::vector<int> threads(stage.getNumLoops(), 1);
  ir::Subscripts::List kept = ir::resultLoops(stage);
  unsigned along = block.hasShortRows() ? 0 : ir::innermostLoop(stage);
  if (llvm::is_contained(kept, along))
    return threads;
  bool isAlone = threads.size() == 1 || block.hasShortRows();
  threads[along] = kept.empty() && isAlone ? gpuBlockThreads : gpuWarpThreads;
  if (kept.empty() && !isAlone)
    threads[along == 0 ? 1 : 0] = gpuBlockThreads / gpuWarpThreads;
  return threads;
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
    turns.emplace_back(0, (extent + count - 1) / count);
  RDom r = fillWithDomain(local, turns);
  int group = 1;
  Expr counts = Internal::const_true();
  for (size_t loop = extents.size(); loop-- > 0;) {
    if (llvm::is_contained(kept, loop))
      continue;
    Expr position = local[loop] * threads[loop] + member / group % threads[loop];
    group *= threads[loop];
    // A loop that is shorter than its threads disappears, and Halide then loses its guard's bounds.
    if (Internal::as_const_int(extents[loop]).value_or(INT64_MAX) < threads[loop]) {
      counts = counts && position < extents[loop];
      local[loop] = min(position, extents[loop] - 1);
    } else {
      r.where(position < extents[loop]);
      local[loop] = unsafe_promise_clamped(position, 0, extents[loop] - 1);
    }
    if (loop < block.tiledAxes())
      r.where(block.isInside(loop, block.toGlobal({position}).front()));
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

  Func total("total");
  if (group == 1) {
    total(block.at(asExprs(vars))) = own(withMember(0));
    own.compute_at(total, block.share(total, shape, false));
    return total;
  }
  Func members("members");
  members(withMember(member)) =
      block.hasShuffles() ? acrossWarp(kind, own(withMember(member))) : own(withMember(member));
  Exprs grouped = shape;
  grouped.emplace_back(group);
  own.compute_at(members, block.share(members, grouped, false));

  if (block.hasShuffles() && group == gpuWarpThreads) {
    total(block.at(asExprs(vars))) = members(withMember(0));
    return total;
  }
  int stride = block.hasShuffles() ? gpuWarpThreads : 1;
  RDom across(0, group / stride, "across");
  Func combined("combined");
  Exprs here = block.at(asExprs(vars));
  combined(here) = identity;
  combined(here) = combine(kind, combined(here), members(withMember(across * stride)));
  total(here) = combined(here);
  combined.compute_at(total, block.share(total, shape, false));
  return total;
}

} // namespace winnow::backend
