#include "dialect/Passes.h"
#include "dialect/Support/Terms.h"

using namespace mlir;

namespace winnow::ir {

#define GEN_PASS_DEF_LOWERLOSSES
#include "dialect/Passes.h.inc"

namespace {

struct LowerLosses : impl::LowerLossesBase<LowerLosses> {
  void runOnOperation() override {
    OpBuilder builder(&getContext());
    TermBuilder terms(builder, getOperation().getLoc());
    for (LossOp loss : collect<LossOp>(getOperation())) {
      terms.moveTo(loss);
      Axis rows = terms.axis(loss.getRows());
      Term losses(loss.getLosses(), rows);
      Term kept = terms.constant(builder.getI1Type(), 1);
      if (Value selection = loss.getSelection())
        kept = Term(selection.getDefiningOp<SelectOp>().getMask(), rows);
      Term count = terms.reduce(Reduction::Sum, terms.cast(kept, builder.getI32Type()), rows);
      Term divisor = terms.cast(terms.map(Fn::Max, {count, terms.integer(1)}), losses.element());
      // Dividing first keeps the sum of finite losses finite.
      Term shares = terms.mul(terms.select(kept, losses, terms.like(losses, 0)),
                              terms.div(terms.like(losses, 1), divisor));
      loss.replaceAllUsesWith(terms.materialize(terms.reduce(Reduction::Sum, shares, rows), {}));
      loss.erase();
    }
  }
};

} // namespace
} // namespace winnow::ir
