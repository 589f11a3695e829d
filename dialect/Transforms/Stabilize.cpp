#include "dialect/Passes.h"
#include "dialect/Support/Products.h"

#include <cmath>

using namespace mlir;

namespace winnow::ir {

#define GEN_PASS_DEF_STABILIZE
#include "dialect/Passes.h.inc"

namespace {

/// mantissa * exp(exponent)
struct Scaled {
  Term mantissa;
  Term exponent;
};

/// Works forwards, building the scaled form of everything that an exponential flows into. The forms
/// that no log, quotient or power asks for are dead code.
class Stabilizer {
public:
  explicit Stabilizer(TermBuilder &terms) : terms(terms) {}

  void visit(ArrayOp op) {
    if (op->getNumResults() == 0 || !isa<FloatType>(getElementTypeOrSelf(op->getResult(0))))
      return;
    terms.moveTo(op);
    Node node = terms.open(op);
    if (node.fn() != Fn::Exp && llvm::none_of(node.inputs, [&](auto &x) { return isScaled(x); }))
      return;
    if (node.fn() == Fn::Log) {
      terms.replace(node, logOf(formOf(node.inputs[0])));
      return;
    }
    std::optional<Scaled> form = scale(node);
    if (!form)
      return;
    Value value = node.result.value;
    bool needsRange = node.fn() == Fn::Pow || node.fn() == Fn::Sqrt ||
                      (node.fn() == Fn::Div && isScaled(node.inputs[1]));
    if (needsRange)
      value = terms.replace(node, terms.mul(terms.map(Fn::Exp, form->exponent), form->mantissa));
    known.try_emplace(
        value, Entry{.axes = node.result.axes, .form = *form, .isPositive = isPositive(node)});
  }

private:
  struct Entry {
    Axes axes;
    Scaled form;
    bool isPositive; ///< Whether the mantissa is known never to be negative.
  };

  bool isScaled(const Term &term) const { return known.contains(term.value); }

  bool isPositive(const Term &term) const {
    auto found = known.find(term.value);
    return found != known.end() ? found->second.isPositive : constantValue(term.value) > 0;
  }

  bool isPositive(const Node &node) const {
    ArrayRef<Term> values = node.inputs;
    if (isa<GatherOp>(node.op) || node.fn() == Fn::Pow)
      values = values.take_front();
    return node.fn() == Fn::Exp ||
           (node.fn() != Fn::Neg && llvm::all_of(values, [&](auto &x) { return isPositive(x); }));
  }

  Scaled formOf(const Term &term) {
    auto found = known.find(term.value);
    if (found == known.end())
      return {.mantissa = term, .exponent = terms.like(term, 0)};
    const auto &[axes, form, positive] = found->second;
    return {.mantissa = form.mantissa.renamed(axes, term.axes),
            .exponent = form.exponent.renamed(axes, term.axes)};
  }

  Term logOf(const Scaled &x) {
    std::optional<Node> quotient = terms.open(x.mantissa);
    if (quotient && quotient->fn() == Fn::Div && quotient->inputs[0].is(1))
      return terms.sub(x.exponent, terms.map(Fn::Log, quotient->inputs[1]));
    return terms.add(terms.map(Fn::Log, x.mantissa), x.exponent);
  }

  std::optional<Scaled> scale(const Node &node) {
    if (node.isSum())
      return sum(formOf(node.inputs[0]), node.dropped());
    if (isa<GatherOp>(node.op))
      return Scaled{.mantissa = terms.gather(formOf(node.inputs[0]).mantissa, node.bindings()),
                    .exponent = terms.gather(formOf(node.inputs[0]).exponent, node.bindings())};
    std::optional<Fn> fn = node.fn();
    if (!fn)
      return std::nullopt;
    const Term &first = node.inputs.front();
    const Term &last = node.inputs.back();
    Scaled a = formOf(fn == Fn::Select ? node.inputs[1] : first);
    Scaled b = formOf(last);
    auto form = [](const Term &mantissa, const Term &exponent) {
      return Scaled{.mantissa = mantissa, .exponent = exponent};
    };
    switch (*fn) {
    case Fn::Exp:
      return form(terms.like(first, 1), first);
    case Fn::Cast:
      return form(terms.rebuild(node, a.mantissa), terms.rebuild(node, a.exponent));
    case Fn::Neg:
      return form(terms.map(Fn::Neg, a.mantissa), a.exponent);
    case Fn::Mul:
    case Fn::Scale:
      return form(terms.map(*fn, {a.mantissa, b.mantissa}), terms.add(a.exponent, b.exponent));
    case Fn::Div:
      return form(terms.div(a.mantissa, b.mantissa), terms.sub(a.exponent, b.exponent));
    case Fn::Sqrt:
      return form(terms.map(Fn::Sqrt, a.mantissa), terms.mul(a.exponent, terms.like(first, 0.5)));
    case Fn::Pow:
      if (!isScaled(first))
        return std::nullopt;
      if (isPositive(first))
        return form(terms.like(first, 1), terms.map(Fn::Scale, {last, logOf(a)}));
      return form(terms.map(Fn::Pow, {a.mantissa, last}), terms.map(Fn::Scale, {last, a.exponent}));
    case Fn::Add:
      return add(a, b);
    case Fn::Select:
      return form(terms.select(first, a.mantissa, b.mantissa),
                  terms.select(first, a.exponent, b.exponent));
    default:
      return std::nullopt;
    }
  }

  /// The exponent, or -inf where the mantissa is zero and so must not set the scale of a sum.
  Term effectiveExponent(const Scaled &x) {
    return terms.select(terms.map(Fn::Eq, {x.mantissa, terms.like(x.mantissa, 0)}),
                        terms.like(x.exponent, -std::numeric_limits<double>::infinity()),
                        x.exponent);
  }

  /// Any finite shift gives the same sum, so it takes no part in the gradient.
  Term asShift(const Term &peak) {
    double largest = largestFinite(peak.element());
    Term finite = terms.map(Fn::Min, {terms.map(Fn::Max, {peak, terms.like(peak, -largest)}),
                                      terms.like(peak, largest)});
    return terms.map(Fn::Surrogate, {finite, terms.like(peak, 0)});
  }

  /// The value of `x` divided by exp(shift).
  Term shifted(const Scaled &x, const Term &shift, bool ignoredZeros) {
    Term exponent = terms.sub(x.exponent, shift);
    // Beside a zero mantissa the exponent may exceed the shift, and 0 * inf would be NaN. That zero
    // also ends the exponent's gradient, which therefore need not know of the limit.
    if (ignoredZeros && constantValue(x.mantissa.value).value_or(0) == 0) {
      Term limit = terms.like(shift, std::log(largestFinite(shift.element())) / 2);
      exponent = terms.map(Fn::Surrogate, {terms.map(Fn::Min, {exponent, limit}), exponent});
    }
    return terms.mul(x.mantissa, terms.map(Fn::Exp, exponent));
  }

  Scaled add(const Scaled &a, const Scaled &b) {
    if (a.exponent == b.exponent)
      return {.mantissa = terms.add(a.mantissa, b.mantissa), .exponent = a.exponent};
    Term shift = asShift(terms.map(Fn::Max, {effectiveExponent(a), effectiveExponent(b)}));
    return {.mantissa = terms.add(shifted(a, shift, true), shifted(b, shift, true)),
            .exponent = shift};
  }

  Scaled sum(const Scaled &x, ArrayRef<Axis> over) {
    if (!x.exponent.hasAny(over))
      return {.mantissa = sumOfProduct(terms, x.mantissa, over), .exponent = x.exponent};
    // A shift for each column would turn a matrix product into an exponential for each of its
    // terms.
    bool ignoresZeros =
        x.mantissa.hasAny(over) && without(x.mantissa.axes, x.exponent.axes).empty();
    Term shift = asShift(
        terms.reduce(Reduction::Max, ignoresZeros ? effectiveExponent(x) : x.exponent, over));
    return {.mantissa = sumOfProduct(terms, shifted(x, shift, ignoresZeros), over),
            .exponent = shift};
  }

  TermBuilder &terms;
  DenseMap<Value, Entry> known;
};

struct Stabilize : impl::StabilizeBase<Stabilize> {
  void runOnOperation() override {
    OpBuilder builder(&getContext());
    TermBuilder terms(builder, getOperation().getLoc());
    Stabilizer stabilizer(terms);
    for (ArrayOp op : collect<ArrayOp>(getOperation()))
      stabilizer.visit(op);
  }
};

} // namespace
} // namespace winnow::ir
