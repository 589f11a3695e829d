// The operations on arrays: their types, their shapes, and the IR that computes them.
#include "compiler/frontend/Emitter.h"

using namespace mlir;

namespace winnow::frontend {
namespace {

using ir::Fn;

constexpr size_t maxAxes = WINNOW_MAX_RANK;
/// Each element of a stack is a choice among this many items, or shorter stacks.
constexpr int32_t itemsPerRun = 32;
constexpr int32_t runsPerRun = 8;

bool needsFloats(Fn fn) {
  static constexpr std::array real{Fn::Exp, Fn::Log, Fn::Sqrt,  Fn::Tanh,     Fn::Sin,
                                   Fn::Cos, Fn::Pow, Fn::Floor, Fn::Surrogate};
  return llvm::is_contained(real, fn);
}

/// `term` with `last` as its last axis. What a gather reads from a copy is stored, not inlined.
ir::Term copied(ir::TermBuilder &terms, const ir::Term &term, ir::Axis last) {
  ir::Axes layout = ir::without(term.axes, last);
  layout.push_back(last);
  Value value = terms.materialize(term, layout);
  if (value == term.value) {
    auto all = llvm::to_vector<4>(llvm::seq<unsigned>(layout.size()));
    value = terms.builder.create<ir::MapOp>(
        terms.loc, value.getType(), Fn::Copy,
        ir::Subscripts{.inputs = {all}, .result = all, .indexed = {}}.str(), value,
        llvm::map_to_vector(layout, [](ir::Axis axis) { return axis->extent; }));
  }
  return {value, layout};
}

} // namespace

Array Emitter::toFloat(const Array &array) {
  return convert(array, commonType(array, /*needsFloat=*/true));
}

Type Emitter::commonType(ArrayRef<Array> arrays, bool needsFloat) {
  if (!needsFloat && llvm::none_of(arrays, std::mem_fn(&Array::isFloat)))
    return builder.getI32Type();
  Type widest;
  for (const Array &array : arrays)
    if (array.isFloat() && !array.isOnHost() && (!widest || array.element().isF64()))
      widest = array.element();
  if (widest)
    return widest;
  return llvm::all_of(arrays, std::mem_fn(&Array::isOnHost)) ? builder.getF64Type() : real;
}

Array Emitter::apply(Fn fn, ArrayRef<Array> operands) {
  bool isLogical = fn == Fn::And || fn == Fn::Or || fn == Fn::Not;
  for (const Array &operand : operands.take_front(fn == Fn::Select ? 1 : isLogical ? 2 : 0))
    if (!operand.isBool())
      fail("this needs true or false, not {0}; compare it with something", describe(operand));

  ArrayRef<Array> values = operands.drop_front(fn == Fn::Select ? 1 : 0);
  bool staysBool = (isLogical || fn == Fn::Select || fn == Fn::Eq || fn == Fn::Ne) &&
                   llvm::all_of(values, std::mem_fn(&Array::isBool));
  Type element = staysBool ? builder.getI1Type() : commonType(operands, needsFloats(fn));
  ir::Axes axes = commonAxes(operands);
  SmallVector<ir::Term> inputs;
  if (fn == Fn::Select)
    inputs.push_back(operands.front().along(axes));
  for (const Array &value : values)
    inputs.push_back(convert(value, element).along(axes));
  if (ir::axesOf(inputs).size() > maxAxes)
    fail("this varies along more than {0} axes at once, batches included", maxAxes);

  Value bound;
  if (element.isInteger() && (fn == Fn::Div || fn == Fn::Mod)) {
    require({terms.map(Fn::Ne, {inputs[1], terms.integer(0)}), axes}, {text("division by zero")});
    bool isSize = ir::constantValue(inputs[1].value).value_or(0) > 0 ||
                  inputs[1].value.getDefiningOp<ir::ExtentOp>();
    bound = fn == Fn::Mod && isSize ? inputs[1].value : nullptr;
  }
  const bool isWhole = ir::resultTypeOf(fn, element).isInteger(32);
  return {isWhole ? wholeMap(fn, inputs) : terms.map(fn, inputs), axes, bound};
}

Array Emitter::reduce(ir::Reduction kind, const Array &array) {
  Array numbers = array.isBool() ? convert(array, builder.getI32Type()) : array;
  auto combine = [&](const ir::Term &term) { return terms.reduce(kind, term, numbers.dims); };
  return kind == ir::Reduction::Sum ? sums(numbers.term, numbers.dims, combine)
                                    : combine(numbers.term);
}

Array Emitter::choose(const Array &position, ArrayRef<Array> items) {
  Array result = items.back();
  for (auto number = static_cast<int32_t>(items.size()) - 1; number-- > 0;)
    result = apply(Fn::Select, {apply(Fn::Eq, {position, integer(number)}), items[number], result});
  return result;
}

Array Emitter::stack(ArrayRef<Array> items) {
  if (items.empty())
    fail("an empty list is not an array");
  // All take their type at once, or host floats after an f64 would be rounded to f32.
  const bool staysBool = llvm::all_of(items, std::mem_fn(&Array::isBool));
  const Type element = staysBool ? builder.getI1Type() : commonType(items, false);
  const bool isTyped = !llvm::all_of(items, std::mem_fn(&Array::isOnHost));
  std::vector<Array> parts;
  for (const Array &item : items) {
    if (item.rank() != items.back().rank())
      fail("a list cannot be an array with both {0} and {1}", describe(item),
           describe(items.back()));
    Array &part = parts.emplace_back(convert(item, element));
    const bool endsRun = parts.size() % itemsPerRun == 0 || parts.size() == items.size();
    if (endsRun && isTyped && element.isF64() && part.isOnHost())
      part.term = terms.materialize(part.term, {});
  }

  // A long list is stored in runs, and those in longer runs, so its cost is not quadratic.
  const auto count = static_cast<int32_t>(items.size());
  for (int32_t length = 1, joined = itemsPerRun;; length *= std::exchange(joined, runsPerRun)) {
    std::vector<Array> runs;
    for (size_t first = 0; first < parts.size(); first += joined) {
      ir::Axis axis = terms.axis(integer(std::min(count, length * joined)).term.value);
      const Array position = terms.iota(axis);
      const Array within = length == 1 ? Array() : apply(Fn::Mod, {position, integer(length)});
      auto choices = llvm::map_to_vector(
          ArrayRef(parts).drop_front(first).take_front(joined),
          [&](const Array &part) { return length == 1 ? part : subscript(part, {within}); });
      Array &run = runs.emplace_back(choose(apply(Fn::Div, {position, integer(length)}), choices));
      run.dims.insert(run.dims.begin(), axis);
      if (count > length * joined && run.term.has(axis))
        run.term = copied(terms, run.term, axis);
    }
    if (runs.size() == 1)
      return runs.front();
    parts = std::move(runs);
  }
}

ir::Term Emitter::position(const Array &index, ArrayRef<ir::Axis> axes, ir::Axis dim,
                           const Array &array) {
  ir::Term term = index.along(axes);
  if (term.value.getDefiningOp<ir::IotaOp>() && inferred.contains(term.axes.front())) {
    ir::Axis axis = term.axes.front();
    if (!hasSize(axis))
      giveSize(axis, dim->extent);
    dim->extent = axis->extent = unify(axis->extent, dim->extent, [&] {
      return llvm::formatv("`{0}` cannot index both {1} and what it indexed before",
                           indexNames[axis], describe(array));
    });
    return term;
  }
  Value bound = term.value.getDefiningOp<ir::IotaOp>() ? term.axes.front()->extent : index.bound;
  std::optional<double> limit = ir::constantValue(dim->extent);
  bool isSafe = bound && (ir::sameExtent(bound, dim->extent) ||
                          (limit && ir::constantValue(bound).value_or(*limit + 1) <= *limit));
  if (!isSafe)
    require({terms.inRange(term, dim->extent), axes},
            {text("the index "), Array(term, axes), text(" is out of range for a size of "),
             Array(dim->extent)});
  return term;
}

Array Emitter::subscript(const Array &array, ArrayRef<std::optional<Array>> indices) {
  if (indices.size() > array.rank())
    fail("{0} cannot take {1} {2}", describe(array), indices.size(),
         indices.size() == 1 ? "index" : "indices");
  std::vector<Array> given;
  for (const std::optional<Array> &index : indices) {
    if (index && !index->isInteger())
      fail("an index must be a whole number or a class, not {0}", describe(*index));
    if (index)
      given.push_back(*index);
  }
  if (given.empty())
    return array;

  // Arrays of indices pick element by element, and their dimensions take the first index's place.
  ir::Axes dims;
  ir::Axes picked;
  ir::Axes source;
  SmallVector<ir::Binding> bindings;
  for (auto [number, dim] : llvm::enumerate(array.dims)) {
    std::optional<Array> index = number < indices.size() ? indices[number] : std::nullopt;
    if (index && bindings.empty())
      llvm::append_range(dims, picked = commonAxes(given));
    source.push_back(terms.axis(dim->extent));
    if (index)
      bindings.push_back(
          {.axis = source.back(), .index = position(*index, picked, source.back(), array)});
    else
      dims.push_back(source.back());
  }
  return {terms.gather(array.along(source), bindings), dims, array.bound};
}

Value Emitter::materialize(const Array &array) {
  ir::Axes dims = ir::without(ir::axesOf(array.term), array.dims);
  llvm::append_range(dims, array.dims);
  if (dims.size() > maxAxes)
    fail("an array cannot have more than {0} dimensions", maxAxes);
  bool isUntyped = array.isFloat() && array.isOnHost();
  return terms.materialize(isUntyped ? terms.cast(array.term, real) : array.term, dims);
}

Array Emitter::stored(const Array &array) {
  ir::Axes all = ir::without(ir::axesOf(array.term), array.dims);
  ir::Axes dims = terms.axesLike(array.dims);
  llvm::append_range(all, dims);
  return {{materialize(array), all}, dims, array.bound};
}

} // namespace winnow::frontend
