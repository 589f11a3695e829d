// Scatters: threads add their updates atomically.
#include "compiler/backend/gpu/Block.h"

using namespace Halide;

namespace winnow::backend {
namespace {

using ir::gpuBlockThreads;

constexpr int mostSharedBins = 4096;
constexpr int updatesPerThread = 16;

/// Threads that would add nothing do not queue for their element. Halide may read `update` even
/// where the domain has ended.
void skipZeros(RDom &domain, const Expr &update) {
  domain.where(reinterpret(UInt(update.type().bits()), update) != 0);
}

/// Atomics on one line of device memory wait for each other, so each block counts its own updates
/// in shared memory, and adds only its totals there.
void countInBlocks(Block &block, const Algorithm::Scatter &scatter, const Expr &bins) {
  constexpr int updatesPerBlock = gpuBlockThreads * updatesPerThread;
  Expr count = scatter.domain.x.extent();
  Var step("step");
  Var owner("owner");
  Expr position = block.blocks.front() * updatesPerBlock + step * gpuBlockThreads + owner;
  auto here = [&](const Expr &value) {
    return Internal::substitute(scatter.domain.x.name(), min(position, count - 1), value);
  };
  // A thread loads all its updates before it adds any, so that it waits for memory once.
  Func entries("entries");
  entries(block.at({owner, step})) = {here(scatter.target.front()),
                                      select(position < count, here(scatter.update), 0)};

  RDom own({{0, updatesPerThread}, {0, gpuBlockThreads}}, "own");
  Tuple entry = entries(block.at({own.y, own.x}));
  skipZeros(own, entry[1]);
  Func counts("counts");
  counts(block.at(asExprs(makeVars(1)))) = 0;
  counts(block.at({entry[0]})) += entry[1];
  counts.update().atomic(/*override_associativity_test=*/true).gpu_threads(own.y);
  entries.compute_at(counts, own.y).bound(step, 0, updatesPerThread);
  block.unrollIfShort(entries, step, updatesPerThread);
  block.unrollIfShort(counts.update(), own.x, updatesPerThread);

  RDom all({{0, bins}, {0, ceilDiv(count, updatesPerBlock)}}, "all");
  skipZeros(all, counts(all.x, all.y));
  Func total = scatter.total;
  total(all.x) += counts(all.x, all.y);
  RVar turn("turn");
  RVar thread("thread");
  total.update()
      .atomic(/*override_associativity_test=*/true)
      .split(all.x, turn, thread, gpuBlockThreads, TailStrategy::GuardWithIf)
      .reorder(turn, thread)
      .gpu_threads(thread)
      .gpu_blocks(all.y);
  block.share(counts, {ceilDiv(bins, gpuBlockThreads) * gpuBlockThreads}, LoopLevel(total, all.y));
}

} // namespace

void scheduleScatter(Block &block, ir::ScatterOp stage) {
  Algorithm::Scatter scatter = block.algorithm.scatter(stage, /*loopsOverAllAxes=*/true);
  Exprs shape = block.algorithm.extentsOf(stage->getResult(0));
  Func total = scatter.total;
  Vars args = total.args();
  useThreads(total, {args.begin(), args.end()});
  if (total.type() == Int(32) && scatter.domain.dimensions() == 1 && shape.size() == 1 &&
      sizeOf(shape.front()) <= mostSharedBins) {
    countInBlocks(block, scatter, shape.front());
  } else {
    total(scatter.target) += scatter.update;
    useThreads(total.update().atomic(/*override_associativity_test=*/true),
               loopsOf(scatter.domain));
  }
  block.addOutput(total);
}

} // namespace winnow::backend
