#include "dialect/Fusion/Tiling.h"
#include "dialect/Passes.h"
#include "dialect/Support/Softmax.h"
#include "dialect/Support/Stages.h"

using namespace mlir;

namespace winnow::ir {

#define GEN_PASS_DEF_SHAREEXPONENTIALS
#include "dialect/Passes.h.inc"

namespace {

/// The exponentials of `shifted`, if they are taken before `later`.
Value earlierExponentials(Value shifted, Operation *later) {
  for (Operation *user : shifted.getUsers()) {
    auto map = dyn_cast<MapOp>(user);
    if (map && map.getFn() == Fn::Exp && map.getSubscripts() == "ij->ij" &&
        map->getBlock() == later->getBlock() && map->isBeforeInBlock(later))
      return map;
  }
  return {};
}

/// Takes `exp(min(shifted - further, limit))`, which is `exp(shifted)` where `further` is 0.
void share(TermBuilder &terms, MapOp exponential) {
  terms.moveTo(exponential);
  Node node = terms.open(exponential);
  std::optional<Node> limited = openAs(terms, node.inputs[0], Fn::Min);
  if (!limited || !(constantValue(limited->inputs[1].value) >= 0))
    return;
  std::optional<Node> difference = openAs(terms, limited->inputs[0], Fn::Sub);
  if (!difference)
    return;
  const Term &shifted = difference->inputs[0];
  const Term &further = difference->inputs[1];
  Value known = earlierExponentials(shifted.value, exponential);
  if (!known || further.has(shifted.axes.back()) || !logitsBehind(terms, shifted))
    return;
  if (constantValue(shifted.axes.back()->extent).value_or(INFINITY) <= longestShortRow)
    return;
  terms.replace(node, terms.select(terms.map(Fn::Eq, {further, terms.like(further, 0)}),
                                   {known, shifted.axes}, terms.rebuild(node, node.inputs)));
}

struct ShareExponentials : impl::ShareExponentialsBase<ShareExponentials> {
  void runOnOperation() override {
    if (targetsGpu(getOperation()))
      return;
    OpBuilder builder(&getContext());
    TermBuilder terms(builder, getOperation().getLoc());
    for (MapOp map : collect<MapOp>(getOperation()))
      if (map.getFn() == Fn::Exp)
        share(terms, map);
  }
};

} // namespace
} // namespace winnow::ir
