#include "dialect/Passes.h"
#include "dialect/Support/Stages.h"
#include "dialect/Support/Terms.h"

using namespace mlir;

namespace winnow::ir {

#define GEN_PASS_DEF_ORIENTGATHERS
#include "dialect/Passes.h.inc"

namespace {

struct OrientGathers : impl::OrientGathersBase<OrientGathers> {
  void runOnOperation() override {
    OpBuilder builder(&getContext());
    TermBuilder terms(builder, getOperation().getLoc());
    for (GatherOp gather : collect<GatherOp>(getOperation())) {
      terms.moveTo(gather);
      Node node = terms.open(gather);
      const Term &matrix = node.inputs.front();
      bool readsColumns = matrix.axes.size() == 2 && node.result.axes.size() > 1 &&
                          node.indexed == Axes{matrix.axes[1]} &&
                          node.result.axes.back() == matrix.axes[0] &&
                          !node.inputs[1].has(matrix.axes[0]);
      if (!readsColumns || isFormula(matrix.value))
        continue;
      Axes swapped{matrix.axes[1], matrix.axes[0]};
      terms.replace(node,
                    terms.gather({terms.materialize(matrix, swapped), swapped}, node.bindings()));
      gather.erase();
    }
  }
};

} // namespace
} // namespace winnow::ir
