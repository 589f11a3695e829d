#include "dialect/Fusion/Tiling.h"

#include "dialect/Support/Stages.h"

#include "mlir/Dialect/Math/IR/Math.h"

#include <bit>

using namespace mlir;

namespace winnow::ir {
namespace {

/// A few arrays of this many elements fit in a core's first cache, or in a block's shared memory.
constexpr int32_t tileElements = 4096;
constexpr int32_t cpuRowMultiple = 16;
constexpr int32_t cpuProductRows = 192;
constexpr int32_t cpuProductColumns = 64;
/// Small, so that the products of one batch still have a block for most of a GPU's processors.
constexpr int32_t gpuProductRows = 16;
constexpr int32_t gpuProductColumns = 32;
constexpr int32_t gpuFewestRows = 4;
constexpr int32_t gpuWidestSharedRow = 512;

SmallVector<Value> extentsWithinRow(Operation *stage) {
  SmallVector<Value> extents = loopExtents(stage);
  extents.erase(extents.begin());
  return extents;
}

bool hasStatedRows(Operation *stage) {
  return llvm::all_of(extentsWithinRow(stage),
                      [](Value x) { return constantValue(x).has_value(); });
}

/// Such rows are loaded whole, where a row in each lane would gather their elements one by one.
bool picksWholeVectors(Operation *stage) {
  return llvm::any_of(accessesOf(stage), [&](const Access &access) {
    if (access.loops.size() != 2 || access.loops[0] || resultLoops(stage).size() < 2)
      return false;
    std::optional<unsigned> loop = access.loops[1];
    return loop && constantValue(loopExtents(stage)[*loop]).value_or(INFINITY) >= longestShortRow;
  });
}

/// Whether a stage cuts or joins rows of floats, of a length that is not known. With a row in each
/// lane that takes plain loads, and otherwise gathers, so any length then counts as short.
bool slicesRows(Operation *stage) {
  if (hasStatedRows(stage))
    return false;
  return llvm::any_of(accessesOf(stage), [&](const Access &access) {
    return access.loops.size() == 2 && access.followsRows() && !access.loops[1] &&
           isa<FloatType>(getElementTypeOrSelf(access.array)) && resultLoops(stage).size() > 1;
  });
}

/// Whether a stage reduces rows of unknown length, or takes their exponentials. Either costs a
/// short row as much as a whole vector.
bool wastesLanes(Operation *stage) {
  const Subscripts::List kept = resultLoops(stage);
  const bool reducesRows = llvm::is_contained(kept, 0U) && kept.size() < loopExtents(stage).size();
  return isa<linalg::GenericOp>(stage) && !hasStatedRows(stage) &&
         (reducesRows || !stage->getRegion(0).getOps<math::ExpOp>().empty());
}

bool areShort(ArrayRef<Operation *> stages, double unknownLength) {
  if (!targetsGpu(stages.front()) && llvm::any_of(stages, picksWholeVectors))
    return false;
  bool hasMatrix = false;
  for (Operation *stage : stages) {
    for (Value extent : extentsWithinRow(stage)) {
      const double length = constantValue(extent).value_or(unknownLength);
      if (length == 0 || length > longestShortRow || !isa<linalg::GenericOp>(stage))
        return false;
      hasMatrix = true;
    }
  }
  return hasMatrix;
}

} // namespace

bool hasShortRows(KernelKind kind, ArrayRef<Operation *> stages) {
  if (kind != KernelKind::Rows)
    return false;
  const bool slices = !targetsGpu(stages.front()) && llvm::any_of(stages, slicesRows);
  return areShort(stages, slices ? 1 : INFINITY);
}

bool mayHaveShortRows(KernelKind kind, ArrayRef<Operation *> stages) {
  return kind == KernelKind::Rows && llvm::count_if(stages, wastesLanes) >= 2 &&
         areShort(stages, 1);
}

SmallVector<Value> cpuTile(TermBuilder &terms, ArrayRef<Value> grid, ArrayRef<Operation *> stages) {
  auto atLeastOne = [&](const Term &x) { return terms.map(Fn::Max, {x, terms.integer(1)}); };
  if (grid.empty())
    return {};
  if (grid.size() == 2) {
    // Equal shares, so that threads finish together.
    Term rows = atLeastOne(grid[0]);
    return {terms.ceilDiv(rows, terms.ceilDiv(rows, terms.integer(cpuProductRows))).value,
            terms.integer(cpuProductColumns).value};
  }
  Term rows = terms.integer(tileElements / 2);
  Term multiple = terms.integer(cpuRowMultiple);
  for (Operation *stage : stages) {
    Term fitting = terms.integer(tileElements);
    for (Value extent : extentsWithinRow(stage))
      fitting = terms.div(fitting, atLeastOne(extent));
    // Fewer columns would use only a part of each cache line.
    if (reducesColumns(stage))
      fitting = terms.map(Fn::Max, {fitting, multiple});
    rows = terms.map(Fn::Min, {rows, fitting});
  }
  if (hasShortRows(KernelKind::Rows, stages))
    rows = terms.map(Fn::Max, {rows, multiple});
  return {terms
              .select(terms.map(Fn::Lt, {rows, multiple}), atLeastOne(rows),
                      terms.mul(terms.div(rows, multiple), multiple))
              .value};
}

SmallVector<int32_t> gpuTile(KernelKind kind, ArrayRef<Operation *> stages) {
  if (kind == KernelKind::Whole)
    return {};
  if (kind == KernelKind::Product)
    return {gpuProductRows, gpuProductColumns};
  double widest = 1;
  for (Operation *stage : stages) {
    double width = 1;
    for (Value extent : extentsWithinRow(stage))
      width *= constantValue(extent).value_or(INFINITY);
    widest = std::max(widest, width);
  }
  if (std::isinf(widest))
    return {gpuBlockThreads / gpuWarpThreads};
  // A power of two, so that the rows share the block's threads equally.
  auto fitting = static_cast<int32_t>(std::bit_floor(static_cast<unsigned>(tileElements / widest)));
  return {std::clamp(fitting, gpuFewestRows, gpuBlockThreads)};
}

bool outgrowsSharedMemory(Operation *stage) {
  auto generic = dyn_cast<linalg::GenericOp>(stage);
  if (!generic || !targetsGpu(stage) || !reductionOf(generic) || factorsOfProduct(stage))
    return false;
  const SmallVector<Value> extents = loopExtents(stage);
  double width = 1;
  for (unsigned loop : resultLoops(stage))
    width *= loop == 0 ? 1 : constantValue(extents[loop]).value_or(INFINITY);
  return width > gpuWidestSharedRow;
}

} // namespace winnow::ir
