#include "dialect/Passes.h"
#include "dialect/Support/Terms.h"

using namespace mlir;

namespace winnow::ir {

#define GEN_PASS_DEF_ACCUMULATESCATTERS
#include "dialect/Passes.h.inc"

namespace {

constexpr StringLiteral addRows = "add_rows";

/// Whether `op` sends whole rows of floats to the rows of a matrix.
bool scattersRows(Operation *op) {
  auto scatter = dyn_cast<ScatterOp>(op);
  if (!scatter || !isa<FloatType>(getElementTypeOrSelf(op->getResult(0))))
    return false;
  Subscripts subscripts = subscriptsOf(scatter);
  if (subscripts.inputs.size() != 2 || subscripts.inputs[1].empty() ||
      subscripts.result.size() != 2 || subscripts.result.front() != subscripts.indexed.front())
    return false;
  Subscripts::List rows = subscripts.inputs[1];
  rows.push_back(subscripts.result.back());
  return rows == subscripts.inputs[0] && rows.size() + 1 == scatter.getExtents().size();
}

bool addsRows(Operation *op) {
  auto call = dyn_cast<CallOp>(op);
  return call && call.getCallee() == addRows;
}

void accumulate(MapOp sum) {
  Subscripts subscripts = subscriptsOf(sum);
  auto isOnlyForSum = [&](Value input) {
    return input.hasOneUse() && input.getDefiningOp() && input.getParentBlock() == sum->getBlock();
  };
  if (sum.getFn() != Fn::Add || llvm::count(subscripts.inputs, subscripts.result) != 2 ||
      !llvm::all_of(sum.getInputs(), isOnlyForSum))
    return;
  Operation *total = sum.getInputs().front().getDefiningOp();
  Operation *scatter = sum.getInputs().back().getDefiningOp();
  if (!scattersRows(scatter) || !(scattersRows(total) || addsRows(total)))
    return;
  sum->replaceAllUsesWith(OpBuilder(sum).create<CallOp>(
      sum.getLoc(), sum.getType(), false, addRows,
      ValueRange{total->getResult(0), scatter->getOperand(1), scatter->getOperand(0)},
      /*in_place=*/true));
  sum.erase();
  scatter->erase();
}

struct AccumulateScatters : impl::AccumulateScattersBase<AccumulateScatters> {
  void runOnOperation() override {
    if (targetsGpu(getOperation()))
      return;
    for (MapOp map : collect<MapOp>(getOperation()))
      accumulate(map);
  }
};

} // namespace
} // namespace winnow::ir
