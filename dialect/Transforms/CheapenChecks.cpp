#include "dialect/Passes.h"
#include "dialect/Support/Masks.h"
#include "dialect/Support/Softmax.h"

using namespace mlir;

namespace winnow::ir {

#define GEN_PASS_DEF_CHEAPENCHECKS
#include "dialect/Passes.h.inc"

namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();
constexpr unsigned maxDepth = 8;

class Cheapener {
public:
  explicit Cheapener(TermBuilder &terms) : terms(terms) {}

  /// Finds each `exp(z - max(z))` of a matrix, and its sum along the rows.
  void findSoftmax(ReduceOp sum) {
    Node node = terms.open(sum);
    if (!node.isSum() || node.axes.size() != 2 || node.result.axes != Axes{node.axes[0]})
      return;
    std::optional<Node> exponential = openAs(terms, node.inputs[0], Fn::Exp);
    std::optional<Term> logits =
        exponential ? logitsBehind(terms, exponential->inputs[0]) : std::nullopt;
    if (!logits || logits->axes != node.axes)
      return;
    totals.try_emplace(logits->value, sum);
    fractions.insert(node.inputs[0].value);
  }

  void cheapen(RequireOp check) {
    terms.moveTo(check);
    Node node = terms.open(check);
    if (node.axes.size() != 2)
      return;
    ArrayRef<Term> message = ArrayRef(node.inputs).drop_front();
    std::optional<Node> less = openAs(terms, node.inputs[0], Fn::Lt);
    if (!less || !less->inputs[1].is(infinity) || less->inputs[0].axes != node.axes ||
        llvm::is_contained(axesOf(message), node.axes[1]))
      return;
    if (std::optional<Node> magnitude = openAs(terms, less->inputs[0], Fn::Abs)) {
      if (std::optional<Term> witness = witnessOf(magnitude->inputs[0], node.axes[1]))
        replace(check, terms.isFinite(*witness), message);
      return;
    }
    Operation *total = totals.lookup(less->inputs[0].value);
    if (total != nullptr && total->getBlock() == check->getBlock())
      moveOnto(total, check, node);
  }

private:
  /// A value for each row that is finite just when all of `term` is, along `columns`. Under a mask
  /// it must hold for any one column, which a second mask would spoil.
  std::optional<Term> witnessOf(const Term &term, Axis columns, unsigned depth = 0,
                                bool isMasked = false) {
    if (!term.has(columns))
      return term;
    std::optional<Node> node = terms.open(term);
    if (!node || depth == maxDepth)
      return std::nullopt;
    const Term &first = node->inputs.front();
    const Term &last = node->inputs.back();
    bool isProduct = node->fn() == Fn::Scale || node->fn() == Fn::Mul;
    if (node->fn() == Fn::Neg || (isProduct && fractions.contains(last.value)))
      return witnessOf(first, columns, depth + 1, isMasked);
    bool chooses = node->fn() == Fn::Select && !isMasked;
    if (!chooses && node->fn() != Fn::Add && node->fn() != Fn::Sub)
      return std::nullopt;
    isMasked |= chooses;
    std::optional<Term> left =
        witnessOf(node->inputs[chooses ? 1 : 0], columns, depth + 1, isMasked);
    std::optional<Term> right = witnessOf(last, columns, depth + 1, isMasked);
    if (!left || !right)
      return std::nullopt;
    if (chooses) {
      left = ifAnywhere(first, columns, *left);
      right = ifAnywhere(terms.map(Fn::Not, first), columns, *right);
    }
    return terms.add(terms.map(Fn::Abs, *left), terms.map(Fn::Abs, *right));
  }

  /// `value` in the rows where `mask` holds at all, and 0 in the others.
  Term ifAnywhere(const Term &mask, Axis columns, const Term &value) {
    Term zero = terms.like(value, 0);
    if (value.is(0))
      return zero;
    return terms.select(terms.map(Fn::Lt, {zero, countWhere(terms, mask, columns, zero.element())}),
                        value, zero);
  }

  /// Checks the row totals instead. The checks between keep their order, by moving as well.
  void moveOnto(Operation *total, RequireOp check, const Node &node) {
    SmallVector<Operation *> overtaken;
    if (check->isBeforeInBlock(total)) {
      for (Operation &op : llvm::make_range(check->getIterator(), total->getIterator())) {
        auto other = dyn_cast<RequireOp>(op);
        if (!other && !isMemoryEffectFree(&op))
          return;
        if (other && isTensor(other.getInputs().front()))
          overtaken.push_back(other);
      }
    }
    for (Operation *other : llvm::reverse(overtaken))
      other->moveAfter(total);
    terms.moveTo(check);
    replace(check, terms.isFinite({total->getResult(0), node.axes[0]}),
            ArrayRef(node.inputs).drop_front());
  }

  void replace(RequireOp check, const Term &condition, ArrayRef<Term> message) {
    terms.require(condition, message, check.getOfCall());
    check.erase();
  }

  TermBuilder &terms;
  DenseMap<Value, Operation *> totals; ///< For logits, the sum of their shifted exponentials.
  DenseSet<Value> fractions;           ///< Those exponentials, which lie between 0 and 1.
};

struct CheapenChecks : impl::CheapenChecksBase<CheapenChecks> {
  void runOnOperation() override {
    OpBuilder builder(&getContext());
    TermBuilder terms(builder, getOperation().getLoc());
    Cheapener cheapener(terms);
    for (ReduceOp sum : collect<ReduceOp>(getOperation()))
      cheapener.findSoftmax(sum);
    for (RequireOp check : collect<RequireOp>(getOperation()))
      cheapener.cheapen(check);
  }
};

} // namespace
} // namespace winnow::ir
