#include "dialect/Support/Terms.h"

#include "mlir/Dialect/Tensor/IR/Tensor.h"

#include <limits>

using namespace mlir;

namespace winnow::ir {
namespace {

Axes distinct(ArrayRef<Axis> axes) {
  Axes result;
  for (Axis axis : axes)
    if (!llvm::is_contained(result, axis))
      result.push_back(axis);
  return result;
}

Axes oldestFirst(ArrayRef<Axis> axes) {
  Axes result = distinct(axes);
  llvm::sort(result, [](Axis a, Axis b) { return a->age < b->age; });
  return result;
}

std::string subscriptsFor(ArrayRef<Term> inputs, ArrayRef<Axis> all, ArrayRef<Axis> result,
                          ArrayRef<Axis> indexed) {
  auto numbers = [&](ArrayRef<Axis> axes) {
    Subscripts::List list;
    for (Axis axis : axes)
      list.push_back(llvm::find(all, axis) - all.begin());
    return list;
  };
  Subscripts subscripts{.inputs = {}, .result = numbers(result), .indexed = numbers(indexed)};
  for (const Term &input : inputs)
    subscripts.inputs.push_back(numbers(input.axes));
  return subscripts.str();
}

SmallVector<Value> valuesOf(ArrayRef<Term> terms) {
  return llvm::map_to_vector(terms, [](const Term &term) { return term.value; });
}

SmallVector<Value> extentsOf(ArrayRef<Axis> axes) {
  return llvm::map_to_vector(axes, [](Axis axis) { return axis->extent; });
}

/// The inputs and the indexed axes of a gather or a scatter.
std::pair<SmallVector<Term>, Axes> withIndices(const Term &first, ArrayRef<Binding> bindings) {
  SmallVector<Term> inputs{first};
  Axes indexed;
  for (const Binding &binding : bindings) {
    inputs.push_back(binding.index);
    indexed.push_back(binding.axis);
  }
  return {inputs, indexed};
}

} // namespace

Term Term::renamed(ArrayRef<Axis> from, ArrayRef<Axis> to) const {
  Term result = *this;
  for (Axis &axis : result.axes)
    if (const auto *found = llvm::find(from, axis); found != from.end())
      axis = to[found - from.begin()];
  return result;
}

std::optional<Fn> Node::fn() const {
  auto map = dyn_cast<MapOp>(op);
  return map ? std::optional(map.getFn()) : std::nullopt;
}

bool Node::isSum() const {
  auto reduce = dyn_cast<ReduceOp>(op);
  return reduce && reduce.getKind() == Reduction::Sum;
}

Axes Node::dropped() const { return without(axes, result.axes); }

SmallVector<Binding> Node::bindings() const {
  SmallVector<Binding> all;
  for (auto [axis, index] : llvm::zip(indexed, llvm::drop_begin(inputs)))
    all.push_back({.axis = axis, .index = index});
  return all;
}

Axes axesOf(ArrayRef<Term> terms) {
  Axes all;
  for (const Term &term : terms)
    llvm::append_range(all, term.axes);
  return oldestFirst(all);
}

Axes without(ArrayRef<Axis> axes, ArrayRef<Axis> unwanted) {
  Axes result = distinct(axes);
  llvm::erase_if(result, [&](Axis axis) { return llvm::is_contained(unwanted, axis); });
  return result;
}

bool isContraction(Operation *op) {
  auto sum = dyn_cast_if_present<ReduceOp>(op);
  if (!sum || sum.getKind() != Reduction::Sum || sum.getExtents().size() != 3 || rankOf(sum) != 2 ||
      sum.getType().getElementType().isInteger())
    return false;
  auto product = sum.getInputs().front().getDefiningOp<MapOp>();
  if (!product || (product.getFn() != Fn::Mul && product.getFn() != Fn::Scale))
    return false;
  OpBuilder unused(op->getContext());
  TermBuilder terms(unused, op->getLoc());
  Node node = terms.open(sum);
  std::optional<Node> factors = terms.open(node.inputs.front());
  if (!factors)
    return false;
  auto isMatrix = [&](const Term &factor) {
    return factor.axes.size() == 2 && without(factor.axes, node.dropped()).size() == 1 &&
           factor.hasAny(node.dropped());
  };
  return llvm::all_of(factors->inputs, isMatrix) && axesOf(factors->inputs).size() == 3;
}

void TermBuilder::moveTo(Operation *op) {
  builder.setInsertionPoint(op);
  loc = op->getLoc();
}

Axis TermBuilder::axis(Value extent) {
  storage.push_back({.age = static_cast<unsigned>(storage.size()), .extent = extent});
  return &storage.back();
}

Axes TermBuilder::axes(ValueRange extents) {
  return llvm::map_to_vector<4>(extents, [&](Value extent) { return axis(extent); });
}

Axes TermBuilder::axesLike(ArrayRef<Axis> others) { return axes(extentsOf(others)); }

Term TermBuilder::constant(Type type, double value) {
  OpBuilder::InsertionGuard guard(builder);
  Region *region = builder.getBlock()->getParent();
  while (!region->getParentOp()->hasTrait<OpTrait::IsIsolatedFromAbove>())
    region = region->getParentRegion();
  builder.setInsertionPointToStart(&region->front());
  return buildConstant(builder, loc, type, value);
}

Term TermBuilder::text(StringRef value) { return builder.create<TextOp>(loc, value).getResult(); }

template <typename Op, typename... Attributes>
Term TermBuilder::create(Type element, ArrayRef<Term> inputs, ArrayRef<Axis> all,
                         ArrayRef<Axis> result, ArrayRef<Axis> indexed, Attributes... attributes) {
  auto op = builder.create<Op>(loc, tensorType(element, result.size()), attributes...,
                               subscriptsFor(inputs, all, result, indexed), valuesOf(inputs),
                               extentsOf(all));
  return {op.getResult(), result};
}

Term TermBuilder::iota(Axis axis) {
  return create<IotaOp>(builder.getI32Type(), {}, axis, axis, {});
}

std::optional<Term> TermBuilder::simplify(Fn fn, ArrayRef<Term> inputs) {
  const Term &a = inputs.front();
  const Term &b = inputs.back();
  switch (fn) {
  case Fn::Copy:
    return a;
  case Fn::Add:
  case Fn::Mul:
  case Fn::And:
  case Fn::Or: {
    double identity = fn == Fn::Add || fn == Fn::Or ? 0 : 1;
    if (a.is(identity) || b.is(identity))
      return a.is(identity) ? b : a;
    if ((fn == Fn::And || fn == Fn::Or) && (a.is(1 - identity) || b.is(1 - identity)))
      return like(a, 1 - identity);
    break;
  }
  case Fn::Sub:
    if (b.is(0))
      return a;
    if (a.is(0))
      return map(Fn::Neg, b);
    break;
  case Fn::Div:
    if (b.is(1))
      return a;
    break;
  case Fn::Pow:
    if (b.is(1) || b.is(2))
      return b.is(1) ? a : mul(a, a);
    break;
  case Fn::Scale:
    if (a.is(0) || b.is(0))
      return like(a, 0);
    if (constantValue(a.value) || std::isfinite(constantValue(b.value).value_or(NAN)))
      return mul(a, b);
    break;
  case Fn::Eq:
  case Fn::Ne:
    if (a == b && a.element().isInteger())
      return constant(builder.getI1Type(), fn == Fn::Eq ? 1 : 0);
    break;
  case Fn::Select:
    if (constantValue(a.value) || inputs[1] == b)
      return a.is(0) ? b : inputs[1];
    break;
  default:
    break;
  }
  return std::nullopt;
}

Term TermBuilder::buildMap(Fn fn, ArrayRef<Term> inputs, Type element) {
  SmallVector<Value> values = valuesOf(inputs);
  if (llvm::any_of(values, isTensor)) {
    Axes all = axesOf(inputs);
    return create<MapOp>(element, inputs, all, all, {}, fn);
  }
  Value scalar = buildScalar(builder, loc, fn, values, element);
  std::optional<double> folded = constantValue(scalar);
  return folded ? constant(element, *folded) : scalar;
}

Term TermBuilder::map(Fn fn, ArrayRef<Term> inputs) {
  if (std::optional<Term> simpler = simplify(fn, inputs))
    return *simpler;
  return buildMap(fn, inputs, resultTypeOf(fn, inputs.back().element()));
}

Term TermBuilder::cast(const Term &term, Type element) {
  return term.element() == element ? term : buildMap(Fn::Cast, term, element);
}

Term TermBuilder::ceilDiv(const Term &a, const Term &b) {
  return add(div(sub(a, integer(1)), b), integer(1));
}

Term TermBuilder::inRange(const Term &index, Value extent) {
  return map(Fn::And, {map(Fn::Le, {integer(0), index}), map(Fn::Lt, {index, extent})});
}

Term TermBuilder::isFinite(const Term &term) {
  return map(Fn::Lt, {map(Fn::Abs, term), like(term, std::numeric_limits<double>::infinity())});
}

Term TermBuilder::reduce(Reduction kind, const Term &term, ArrayRef<Axis> over,
                         ArrayRef<Axis> layout) {
  Term result = term;
  if (term.hasAny(over)) {
    Axes all = distinct(term.axes);
    Axes kept = without(all, over);
    if (Axes wanted = without(layout, without(layout, kept)); wanted.size() == kept.size())
      kept = wanted;
    const Axis *next = kept.begin();
    for (Axis &axis : all)
      if (!llvm::is_contained(over, axis))
        axis = *next++;
    result = create<ReduceOp>(term.element(), term, all, kept, {}, kind);
  }
  for (Axis axis : without(over, term.axes)) {
    Term count = axis->extent;
    result = kind == Reduction::Sum ? mul(result, cast(count, term.element()))
                                    : select(map(Fn::Lt, {integer(0), count}), result,
                                             like(term, identityOf(kind, term.element())));
  }
  return result;
}

Term TermBuilder::gather(const Term &source, ArrayRef<Binding> bindings) {
  // An index may vary along the very axis that it replaces, so indexed axes get names of their own.
  Axes from;
  Axes to;
  SmallVector<Binding> reads;
  for (const Binding &binding : bindings) {
    if (!source.has(binding.axis))
      continue;
    from.push_back(binding.axis);
    const Term &index = binding.index;
    if (index.value.getDefiningOp<IotaOp>() &&
        sameExtent(index.axes.front()->extent, binding.axis->extent)) {
      to.push_back(index.axes.front());
    } else {
      to.push_back(axis(binding.axis->extent));
      reads.push_back({.axis = to.back(), .index = index});
    }
  }
  auto [inputs, indexed] = withIndices(source.renamed(from, to), reads);
  if (reads.empty())
    return inputs.front();
  Axes all = axesOf(inputs);
  return create<GatherOp>(source.element(), inputs, all, without(all, indexed), indexed);
}

Term TermBuilder::scatter(const Term &updates, ArrayRef<Axis> over, ArrayRef<Binding> bindings) {
  SmallVector<Binding> writes(bindings);
  llvm::sort(writes, [](const Binding &a, const Binding &b) { return a.axis->age < b.axis->age; });
  auto [inputs, indexed] = withIndices(updates, writes);
  Axes indexAxes = axesOf(ArrayRef(inputs).drop_front());
  inputs.front() = reduce(Reduction::Sum, updates, without(over, indexAxes));

  // If no two updates can meet, a comparison does the job and fuses with its neighbours.
  if (without(indexAxes, over).size() == indexAxes.size()) {
    Term hit = constant(builder.getI1Type(), 1);
    for (const Binding &write : writes)
      hit = map(Fn::And, {hit, map(Fn::Eq, {iota(write.axis), write.index})});
    return select(hit, inputs.front(), like(updates, 0));
  }
  Axes all = axesOf(inputs);
  llvm::append_range(all, indexed);
  all = oldestFirst(all);
  return create<ScatterOp>(updates.element(), inputs, all, without(all, over), indexed);
}

Term TermBuilder::scan(const Term &term, Axis along, bool reverse) {
  Axes all = without(term.axes, along);
  all.push_back(along);
  return create<ScanOp>(term.element(), term, all, all, {}, reverse);
}

void TermBuilder::require(const Term &condition, ArrayRef<Term> message, bool ofCall) {
  if (condition.is(1))
    return;
  SmallVector<Term> inputs{condition};
  llvm::append_range(inputs, message);
  Axes all = axesOf(inputs);
  builder.create<RequireOp>(loc, ofCall, subscriptsFor(inputs, all, {}, {}), valuesOf(inputs),
                            extentsOf(all));
}

Term TermBuilder::rebuild(const Node &node, ArrayRef<Term> inputs) {
  Node changed = node;
  changed.inputs.assign(inputs.begin(), inputs.end());
  // On the host an exponential would be out of the reach of stabilisation.
  if (node.fn() == Fn::Exp && !isTensor(inputs.front().value))
    return create<MapOp>(node.result.element(), inputs, {}, {}, {}, Fn::Exp);
  if (std::optional<Fn> fn = node.fn())
    return fn == Fn::Cast ? cast(inputs.front(), node.result.element()) : map(*fn, inputs);
  if (auto op = dyn_cast<ReduceOp>(node.op))
    return reduce(op.getKind(), inputs.front(), node.dropped(), node.result.axes);
  if (auto op = dyn_cast<ScanOp>(node.op))
    return scan(inputs.front(), node.axes.back(), op.getReverse());
  if (isa<GatherOp>(node.op))
    return gather(inputs.front(), changed.bindings());
  if (isa<ScatterOp>(node.op))
    return scatter(inputs.front(), node.dropped(), changed.bindings());
  return node.result;
}

Value TermBuilder::materialize(const Term &term, ArrayRef<Axis> dimensions) {
  if (isTensor(term.value) && ArrayRef(term.axes) == dimensions)
    return term.value;
  return create<MapOp>(term.element(), term, dimensions, dimensions, {}, Fn::Copy).value;
}

Value TermBuilder::toHost(const Term &term) {
  if (!isTensor(term.value))
    return term.value;
  return builder.create<tensor::ExtractOp>(loc, term.value, ValueRange());
}

Node TermBuilder::open(ArrayOp op, Axes axes) {
  Subscripts subscripts = subscriptsOf(op);
  auto named = [&](const Subscripts::List &numbers) {
    return llvm::map_to_vector<4>(numbers, [&](unsigned number) { return axes[number]; });
  };
  Node node{
      .op = op, .axes = axes, .indexed = named(subscripts.indexed), .inputs = {}, .result = {}};
  if (op->getNumResults() == 1)
    node.result = Term(op->getResult(0), named(subscripts.result));
  for (auto [value, numbers] : llvm::zip(op.getInputs(), subscripts.inputs)) {
    Term input(value, named(numbers));
    if (auto copy = value.getDefiningOp<MapOp>(); copy && copy.getFn() == Fn::Copy)
      input = open(copy, input.axes).inputs.front();
    node.inputs.push_back(input);
  }
  return node;
}

Node TermBuilder::open(ArrayOp op) { return open(op, axes(op.getExtents())); }

std::optional<Node> TermBuilder::open(const Term &term) {
  auto op = term.value.getDefiningOp<ArrayOp>();
  if (!op)
    return std::nullopt;
  Axes all = axes(op.getExtents());
  Subscripts subscripts = subscriptsOf(op);
  for (auto [number, axis] : llvm::zip(subscripts.result, term.axes))
    all[number] = axis;
  return open(op, all);
}

Value TermBuilder::replace(const Node &node, const Term &term) {
  Value replacement = materialize(term, node.result.axes);
  node.op->getResult(0).replaceAllUsesWith(replacement);
  return replacement;
}

} // namespace winnow::ir
