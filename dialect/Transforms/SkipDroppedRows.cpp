#include "dialect/Passes.h"
#include "dialect/Support/Terms.h"

using namespace mlir;

namespace winnow::ir {

#define GEN_PASS_DEF_SKIPDROPPEDROWS
#include "dialect/Passes.h.inc"

namespace {

/// Follows one mask: finds what is zero on the rows that it drops, and rebuilds that on the others.
class Compactor {
public:
  Compactor(TermBuilder &terms, Value mask) : terms(terms), mask(mask) {}

  void run(ArrayRef<ArrayOp> ops) {
    std::vector<std::pair<Node, Axis>> sums;
    for (ArrayOp op : ops) {
      Node node = terms.open(op);
      Axis rows = maskedAxis(node);
      if (rows == nullptr)
        continue;
      if (node.result.has(rows))
        maskedDimension[node.result.value] =
            llvm::find(node.result.axes, rows) - node.result.axes.begin();
      else if (!node.result.axes.empty())
        sums.emplace_back(node, rows);
    }
    // Without a matrix product to save, finding the positions costs more than it gains.
    if (llvm::none_of(sums, [](const auto &sum) { return isContraction(sum.first.op); }))
      return;
    terms.builder.setInsertionPointAfterValue(mask);
    Type type = tensorType(terms.builder.getI32Type(), 1);
    positions =
        terms.builder.create<CallOp>(mask.getLoc(), type, true, "positions", mask).getResult(0);
    count = terms.builder.create<ExtentOp>(mask.getLoc(), positions, 0);
    for (const auto &[node, rows] : llvm::reverse(sums))
      terms.replace(node, rebuild(cast<ArrayOp>(node.op), node.axes, rows));
  }

private:
  /// The axis of the mask, if `term` is zero wherever the mask is false.
  Axis maskedAxis(const Term &term) const {
    auto found = maskedDimension.find(term.value);
    return found == maskedDimension.end() ? nullptr : term.axes[found->second];
  }

  Axis maskedAxisOfBoth(const Term &a, const Term &b) const {
    if (a.is(0) || b.is(0))
      return maskedAxis(a.is(0) ? b : a);
    return maskedAxis(a) == maskedAxis(b) ? maskedAxis(a) : nullptr;
  }

  Axis maskedAxis(const Node &node) const {
    if (node.isSum())
      return maskedAxis(node.inputs[0]);
    std::optional<Fn> fn = node.fn();
    if (fn == Fn::Select && node.inputs[0].value == mask && node.inputs[2].is(0))
      return node.inputs[0].axes.front();
    if (fn == Fn::Select)
      return maskedAxisOfBoth(node.inputs[1], node.inputs[2]);
    if (fn == Fn::Add || fn == Fn::Sub)
      return maskedAxisOfBoth(node.inputs[0], node.inputs[1]);
    if (fn == Fn::Scale || fn == Fn::Mul || fn == Fn::Div || fn == Fn::Neg || fn == Fn::Cast)
      return maskedAxis(node.inputs[0]);
    return nullptr;
  }

  /// `op` on the kept rows. Its axes are `axes`, and `rows` among them shrinks to the kept ones.
  Term rebuild(ArrayOp op, ArrayRef<Axis> axes, Axis rows) {
    Node node = terms.open(op);
    Axis kept = node.axes[llvm::find(axes, rows) - axes.begin()];
    kept->extent = count;
    auto inputs = llvm::map_to_vector(
        node.inputs, [&](const Term &input) { return compacted(input, kept, rows->extent, op); });
    terms.moveTo(op);
    return terms.rebuild(node, inputs).renamed(node.axes, axes);
  }

  /// An input of `user` whose axis `kept` stood for all `extent` rows.
  Term compacted(const Term &input, Axis kept, Value extent, Operation *user) {
    if (!input.has(kept))
      return input;
    if (input.value == mask)
      return terms.like(input, 1);
    if (maskedAxis(input) != kept) {
      terms.moveTo(user);
      Axis all = terms.axis(extent);
      return terms.gather(input.renamed(kept, all),
                          Binding{.axis = all, .index = Term(positions, kept)});
    }
    if (!rebuilt.contains(input.value)) {
      Node node = terms.open(input.value.getDefiningOp<ArrayOp>());
      Axis rows = maskedAxis(node.result);
      Term term = rebuild(cast<ArrayOp>(node.op), node.axes, rows);
      rebuilt[input.value] = {node.result.axes, term};
    }
    const auto &[axes, term] = rebuilt[input.value];
    return term.renamed(axes, input.axes);
  }

  TermBuilder &terms;
  Value mask;
  Value positions;
  Value count;
  DenseMap<Value, size_t> maskedDimension;
  DenseMap<Value, std::pair<Axes, Term>> rebuilt;
};

struct SkipDroppedRows : impl::SkipDroppedRowsBase<SkipDroppedRows> {
  void runOnOperation() override {
    if (targetsGpu(getOperation()))
      return;
    OpBuilder builder(&getContext());
    TermBuilder terms(builder, getOperation().getLoc());
    SetVector<Value> masks;
    getOperation().walk([&](MapOp map) {
      if (map.getFn() == Fn::Select && rankOf(map) == 1 && rankOf(map.getInputs().front()) == 1 &&
          constantValue(map.getInputs().back()).value_or(0) == 0)
        masks.insert(map.getInputs().front());
    });
    for (Value mask : masks)
      Compactor(terms, mask).run(collect<ArrayOp>(getOperation()));
  }
};

} // namespace
} // namespace winnow::ir
