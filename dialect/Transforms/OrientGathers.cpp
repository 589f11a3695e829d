#include "dialect/Passes.h"
#include "dialect/Support/Stages.h"
#include "dialect/Support/Terms.h"

#include <cmath>

using namespace mlir;

namespace winnow::ir {

#define GEN_PASS_DEF_ORIENTGATHERS
#include "dialect/Passes.h.inc"

namespace {

/// In a difference of each row `x[i]` and each row `y[j]`, vectors run best along j, since the rows
/// are short and then summed. That reads `y` by columns.
void orientPairing(TermBuilder &terms, MapOp map) {
  constexpr int vectorLanes = 16;
  if (map.getFn() != Fn::Sub || map.getExtents().size() < 3 || targetsGpu(map))
    return;
  terms.moveTo(map);
  Node node = terms.open(map);
  Axis within = node.axes.back();
  Axis across = node.axes.end()[-2];
  if (std::fmod(constantValue(within->extent).value_or(1), vectorLanes) == 0)
    return;
  for (size_t which : {0, 1}) {
    Term &shared = node.inputs[which];
    const Term &own = node.inputs[1 - which];
    if (shared.has(node.axes.front()) || !own.has(within) || own.has(across) ||
        !shared.has(across) || shared.axes.back() != within)
      continue;
    Axes swapped = without(shared.axes, across);
    swapped.push_back(across);
    shared = {terms.materialize(shared, swapped), swapped};
    terms.replace(node, terms.map(Fn::Sub, node.inputs));
    map.erase();
    return;
  }
}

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
    for (MapOp map : collect<MapOp>(getOperation()))
      orientPairing(terms, map);
  }
};

} // namespace
} // namespace winnow::ir
