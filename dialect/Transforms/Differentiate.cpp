#include "dialect/Passes.h"
#include "dialect/Support/Terms.h"

using namespace mlir;

namespace winnow::ir {

#define GEN_PASS_DEF_DIFFERENTIATE
#include "dialect/Passes.h.inc"

namespace {

/// Each gradient of a gradient multiplies the ops.
constexpr size_t maxActiveOps = 50'000;

/// What the adjoint `g` of a map's result contributes to its input number `which`.
Term pullBack(TermBuilder &terms, const Node &node, Fn fn, size_t which, const Term &g) {
  const Term &a = node.inputs.front();
  const Term &b = node.inputs.back();
  const Term &result = node.result;
  Term zero = terms.like(g, 0);
  Term one = terms.like(g, 1);
  auto times = [&](const Term &slope) { return terms.map(Fn::Scale, {g, slope}); };
  auto negated = [&](const Term &term) { return terms.map(Fn::Neg, term); };
  auto less = [&](const Term &x, const Term &y) { return terms.map(Fn::Lt, {x, y}); };
  auto routed = [&](const Term &toFirst, bool isFirst) {
    return isFirst ? terms.select(toFirst, g, zero) : terms.select(toFirst, zero, g);
  };
  switch (fn) {
  case Fn::Copy:
  case Fn::Add:
  case Fn::Surrogate:
    return g;
  case Fn::Cast:
    return terms.cast(g, a.element());
  case Fn::Neg:
    return negated(g);
  case Fn::Abs:
    return terms.select(less(a, zero), negated(g), routed(less(zero, a), true));
  case Fn::Exp:
    return times(result);
  case Fn::Log:
    return times(terms.div(one, a));
  case Fn::Sqrt:
    return times(terms.div(terms.like(g, 0.5), result));
  case Fn::Tanh:
    return times(terms.sub(one, terms.mul(result, result)));
  case Fn::Sin:
    return times(terms.map(Fn::Cos, a));
  case Fn::Cos:
    return times(negated(terms.map(Fn::Sin, a)));
  case Fn::Sub:
    return which == 0 ? g : negated(g);
  case Fn::Mul:
  case Fn::Scale:
    return times(which == 0 ? b : a);
  case Fn::Div:
    return times(which == 0 ? terms.div(one, b) : negated(terms.div(result, b)));
  case Fn::Mod:
    return which == 0 ? g : times(negated(terms.map(Fn::Floor, terms.div(a, b))));
  case Fn::Pow:
    return times(which == 0 ? terms.map(Fn::Scale, {b, terms.map(Fn::Pow, {a, terms.sub(b, one)})})
                            : terms.map(Fn::Scale, {result, terms.map(Fn::Log, a)}));
  // Comparing the result, and not `a`, lets a ReLU forget its input. A tie goes to `b`.
  case Fn::Min:
    return routed(less(result, b), which == 0);
  case Fn::Max:
    return routed(less(b, result), which == 0);
  case Fn::Select:
    return routed(a, which == 1);
  // No default, so that the C++ compiler points out a function that lacks a derivative.
  case Fn::Floor:
  case Fn::High:
  case Fn::Low:
  case Fn::Not:
  case Fn::And:
  case Fn::Or:
  case Fn::Eq:
  case Fn::Ne:
  case Fn::Lt:
  case Fn::Le:
  case Fn::Popcount:
  case Fn::Mask:
  case Fn::Shift:
  case Fn::Hash:
    break;
  }
  return zero;
}

/// The adjoint of what a gather reads, laid out as that is, so that whole rows are added at once.
Term scatterBack(TermBuilder &terms, const Node &gather, const Term &g) {
  const Axes &read = gather.inputs.front().axes;
  // Arrays lay out their oldest axis first, so those from the first indexed one on are made anew.
  Axes from(std::ranges::find_first_of(read, gather.indexed), read.end());
  if (llvm::any_of(llvm::drop_begin(gather.inputs), [&](const Term &x) { return x.hasAny(from); }))
    from.clear();
  Axes to = terms.axesLike(from);
  SmallVector<Binding> writes = gather.bindings();
  for (Binding &write : writes)
    if (const auto *found = llvm::find(from, write.axis); found != from.end())
      write.axis = to[found - from.begin()];
  return terms.scatter(g.renamed(from, to), without(gather.axes, read), writes).renamed(to, from);
}

/// The same for the first input of the other array ops.
Term pullBack(TermBuilder &terms, const Node &node, const Term &g) {
  const Term &source = node.inputs.front();
  if (node.isSum())
    return g;
  if (isa<ReduceOp>(node.op)) {
    Term wins = terms.map(Fn::Eq, {source, node.result});
    Term winners =
        terms.reduce(Reduction::Sum, terms.cast(wins, terms.builder.getI32Type()), node.dropped());
    return terms.select(wins, terms.div(g, terms.cast(winners, g.element())), terms.like(g, 0));
  }
  if (auto scan = dyn_cast<ScanOp>(node.op))
    return terms.scan(g, node.axes.back(), !scan.getReverse());
  if (isa<ScatterOp>(node.op))
    return terms.gather(g, node.bindings());
  return scatterBack(terms, node, g);
}

class Differentiator {
public:
  Differentiator(TermBuilder &terms, GradientOp request) : terms(terms), request(request) {}

  LogicalResult run() {
    SmallVector<Operation *> path = findActiveOps();
    if (path.size() > maxActiveOps)
      return request.emitError(
          "this gradient is too large: it flows through over 50,000 operations");
    terms.moveTo(request);
    Term objective = request.getObjective();
    accumulate(objective, terms.like(objective, 1));
    for (Operation *op : llvm::reverse(path))
      if (failed(propagate(op)))
        return failure();
    terms.moveTo(request);
    for (auto [variable, gradient] : llvm::zip(request.getVariables(), request.getGradients())) {
      Term term(variable, terms.axes(variable.getDefiningOp<VariableOp>().getExtents()));
      gradient.replaceAllUsesWith(terms.materialize(adjointOf(term), term.axes));
    }
    return success();
  }

private:
  struct Adjoint {
    Axes axes;
    Term term;
  };

  bool passesGradient(OpOperand &operand) const {
    auto map = dyn_cast<MapOp>(operand.getOwner());
    bool ignored = map && (map.getFn() == Fn::Floor ||
                           (map.getFn() == Fn::Surrogate && operand.getOperandNumber() == 0));
    return !ignored && active.contains(operand.get());
  }

  /// The ops, in order, whose results vary smoothly with the variables.
  SmallVector<Operation *> findActiveOps() {
    active.insert_range(request.getVariables());
    SmallVector<Operation *> path;
    for (Operation &op : llvm::make_range(request->getBlock()->begin(), request->getIterator())) {
      auto visit = [&](Operation *nested) {
        bool varies =
            llvm::any_of(nested->getOpOperands(), [&](OpOperand &x) { return passesGradient(x); });
        return varies ? WalkResult::interrupt() : WalkResult::advance();
      };
      if (!op.walk(visit).wasInterrupted())
        continue;
      path.push_back(&op);
      for (Value result : op.getResults())
        if (isa<FloatType>(getElementTypeOrSelf(result)))
          active.insert(result);
    }
    return path;
  }

  Term adjointOf(const Term &term) {
    auto found = adjoints.find(term.value);
    if (found == adjoints.end())
      return terms.like(term, 0);
    return found->second.term.renamed(found->second.axes, term.axes);
  }

  void accumulate(const Term &input, Term contribution) {
    Axes axes = terms.axesLike(input.axes);
    contribution = contribution.renamed(input.axes, axes);
    // Where one axis indexed two dimensions, only the diagonal was read.
    for (auto [dimension, axis] : llvm::enumerate(input.axes))
      if (size_t first = llvm::find(input.axes, axis) - input.axes.begin(); first != dimension)
        contribution =
            terms.select(terms.map(Fn::Eq, {terms.iota(axes[first]), terms.iota(axes[dimension])}),
                         contribution, terms.like(input, 0));
    Term total = terms.add(adjointOf({input.value, axes}), contribution);
    adjoints[input.value] = {.axes = axes, .term = total};
  }

  LogicalResult propagate(Operation *op) {
    if (llvm::none_of(op->getResults(), [&](Value result) { return adjoints.contains(result); }))
      return success();
    terms.loc = op->getLoc();
    if (auto inner = dyn_cast<VariableOp>(op)) {
      Axes axes = terms.axes(inner.getExtents());
      accumulate({inner.getValue(), axes}, adjointOf({inner, axes}));
      return success();
    }
    auto array = dyn_cast<ArrayOp>(op);
    if (!array)
      return op->emitError("this has no derivative; give it one with `with_derivative`, or hold it "
                           "constant with `detach`");
    Node node = terms.open(array);
    Term g = adjointOf(node.result);
    for (auto [which, input] : llvm::enumerate(node.inputs)) {
      if (!passesGradient(op->getOpOperand(which)))
        continue;
      std::optional<Fn> fn = node.fn();
      Term contribution = fn ? pullBack(terms, node, *fn, which, g) : pullBack(terms, node, g);
      if (!isa<GatherOp>(op))
        contribution =
            terms.reduce(Reduction::Sum, contribution,
                         without(without(node.axes, node.indexed), input.axes), input.axes);
      accumulate(input, contribution);
    }
    return success();
  }

  TermBuilder &terms;
  GradientOp request;
  DenseSet<Value> active;
  DenseMap<Value, Adjoint> adjoints;
};

struct Differentiate : impl::DifferentiateBase<Differentiate> {
  void runOnOperation() override {
    OpBuilder builder(&getContext());
    TermBuilder terms(builder, getOperation().getLoc());
    for (GradientOp request : collect<GradientOp>(getOperation())) {
      if (failed(Differentiator(terms, request).run())) {
        signalPassFailure();
        return;
      }
      request.erase();
    }
    for (VariableOp variable : collect<VariableOp>(getOperation())) {
      variable.replaceAllUsesWith(variable.getValue());
      variable.erase();
    }
    for (MapOp map : collect<MapOp>(getOperation())) {
      if (map.getFn() != Fn::Surrogate)
        continue;
      terms.moveTo(map);
      Node node = terms.open(map);
      terms.replace(node, node.inputs.front());
    }
  }
};

} // namespace
} // namespace winnow::ir
