// The primitives that the standard library is written over. docs/language.md describes them.
#include "compiler/frontend/BuiltinTable.h"
#include "compiler/frontend/ControlFlow.h"
#include "compiler/frontend/Streams.h"
#include "compiler/frontend/Texts.h"

using namespace mlir;

namespace winnow::frontend {
namespace {

using ir::Fn;
using ir::Reduction;
using Inputs = ArrayRef<Object>;

constexpr int maxListLength = 10'000;

template <Fn fn>
Object elementwise(Evaluator &e, Inputs inputs) {
  return e.apply(fn, llvm::map_to_vector(inputs, [&](const Object &x) { return e.toArray(x); }));
}

template <Fn fn>
Object bitwise(Evaluator &e, Inputs inputs) {
  for (const Object &input : inputs)
    if (e.toArray(input).isFloat())
      e.fail("only whole numbers have bits, not {0}", e.describe(input));
  return elementwise<fn>(e, inputs);
}

template <Reduction kind>
Object reduction(Evaluator &e, Inputs inputs) {
  Array first = e.toArray(inputs.front());
  if (inputs.size() == 1)
    return e.reduce(kind, first);
  return e.apply(ir::combinerOf(kind), {first, e.toArray(inputs.back())});
}

Object toType(Evaluator &e, const Object &input, const std::string &name) {
  Array array = e.convert(e.toArray(input), e.elementNamed(name));
  // A float on the host would take the type of whatever it met next.
  if (array.isFloat() && array.isOnHost())
    array.term = e.terms.materialize(array.term, {});
  return array;
}

int constantIn(Evaluator &e, const Object &input, int limit, const std::string &what) {
  Array array = e.toArray(input);
  std::optional<double> value = ir::constantValue(array.term.value);
  if (!value || !array.isInteger() || array.rank() != 0 || *value < 0 || *value > limit)
    e.fail("{0} must be a whole number from 0 to {1} that is known when the spec is compiled", what,
           limit);
  return static_cast<int>(*value);
}

Object size(Evaluator &e, Inputs inputs) {
  if (const auto *list = inputs.front().as<List>(); list && inputs.size() == 1)
    return e.integer(static_cast<int32_t>(list->items.size()));
  Array array = toElements(e, inputs.front());
  if (array.rank() == 0)
    e.fail("{0} has no size", e.describe(inputs.front()));
  int last = static_cast<int>(array.rank()) - 1;
  return Array(
      array.dims[inputs.size() == 1 ? 0 : constantIn(e, inputs[1], last, "the axis")]->extent);
}

Object range(Evaluator &e, Inputs inputs) {
  List list;
  for (int i : llvm::seq(constantIn(e, inputs[0], maxListLength, "the length of a list")))
    list.items.emplace_back(e.integer(i));
  return list;
}

Object concat(Evaluator &e, Inputs inputs) {
  List joined;
  for (const Object &input : inputs)
    llvm::append_range(joined.items, e.expect<List>(input, "a list").items);
  if (joined.items.size() > maxListLength)
    e.fail("a list cannot have more than {0} items", maxListLength);
  return joined;
}

Object has(Evaluator &e, Inputs inputs) {
  const auto *noise = inputs[0].as<Noise>();
  const Record &record = noise != nullptr ? noise->extras : e.expect<Record>(inputs[0], "a record");
  std::optional<std::string> name = e.expect<Text>(inputs[1], "the name of a field").literal();
  if (!name)
    e.fail("the name of a field must be known when the spec is compiled");
  return e.boolean(record.find(*name) != nullptr);
}

Array numbers(Evaluator &e, const Object &input) {
  Array array = e.toArray(input);
  if (array.rank() == 0)
    e.fail("expected an array, not {0}", e.describe(array));
  if (array.isBool())
    return e.convert(array, e.builder.getI32Type());
  return array.isFloat() && array.isOnHost() ? e.convert(array, e.real) : array;
}

Object cumulativeSum(Evaluator &e, Inputs inputs) {
  Array array = numbers(e, inputs[0]);
  auto scan = [&](const ir::Term &term) { return e.terms.scan(term, array.dims.back(), false); };
  return Array(e.sums(array.term, array.dims.back(), scan), array.dims);
}

Object sumBy(Evaluator &e, Inputs inputs) {
  Array values = numbers(e, inputs[0]);
  Array groups = e.toArray(inputs[1]);
  if (!groups.isInteger() || groups.rank() == 0)
    e.fail("the groups must be an array of whole numbers, not {0}", e.describe(groups));
  Value count = e.toSize(e.toArray(inputs[2]));
  groups = e.checkLabels(groups, count);
  ir::Axis rows = e.terms.axis(e.unify(values.dims[0]->extent, groups.dims[0]->extent,
                                       [] { return "each row needs one group"; }));
  ir::Axes dims{e.terms.axis(count)};
  llvm::append_range(dims, e.terms.axesLike(ArrayRef(values.dims).drop_front()));
  ir::Axes source = dims;
  source.front() = rows;
  ir::Axes members{rows};
  llvm::append_range(members, e.terms.axesLike(ArrayRef(groups.dims).drop_front()));
  const ir::Binding target{.axis = dims.front(), .index = groups.along(members)};
  auto scatter = [&](const ir::Term &term) { return e.terms.scatter(term, members, target); };
  return Array(e.sums(values.along(source), members, scatter), dims);
}

Object gradient(Evaluator &e, Inputs inputs) {
  Object point = mapArrays(inputs[1].as<Noise>() != nullptr ? e.toArray(inputs[1]) : inputs[1],
                           [&](const Array &x) { return e.makeVariable(x); });
  if (arraysIn(point).empty())
    e.fail("a gradient is taken at an array, or a list or record of arrays, not {0}",
           e.describe(point));
  Array objective = e.toArray(e.call(inputs[0], {{point}}));
  return withArrays(point, e.gradients(objective, arraysIn(point)));
}

Object asNoise(Evaluator &e, Inputs inputs) {
  Array matrix = e.toFloat(e.toArray(inputs[0]));
  if (matrix.rank() != 2 || !ir::without(matrix.term.axes, matrix.dims).empty())
    e.fail("a noise model is one matrix for all rows, not {0}", e.describe(matrix));
  matrix = e.stored(matrix);
  matrix.dims[1]->extent = matrix.dims[0]->extent =
      e.unify(matrix.dims[0]->extent, matrix.dims[1]->extent,
              [] { return "a noise matrix must be square"; });
  Location loc = e.terms.loc;
  Value noise = e.builder.create<ir::NoiseOp>(loc, matrix.term.value);
  matrix.term.value = e.builder.create<ir::TransitionOp>(loc, matrix.term.value.getType(), noise);
  return Noise{.matrix = matrix,
               .extras = inputs.size() > 1 ? e.expect<Record>(inputs[1], "a record") : Record()};
}

Object floatWords(Evaluator &e, Inputs inputs) {
  Array array = e.stored(e.toFloat(e.toArray(inputs[0])));
  List list{{Array(e.terms.map(Fn::High, array.term), array.dims)}};
  if (array.element().isF64())
    list.items.emplace_back(Array(e.terms.map(Fn::Low, array.term), array.dims));
  return list;
}

constexpr auto builtins = std::to_array<BuiltinEntry>({
    {"abs", 1, 1, elementwise<Fn::Abs>},
    {"exp", 1, 1, elementwise<Fn::Exp>},
    {"log", 1, 1, elementwise<Fn::Log>},
    {"sqrt", 1, 1, elementwise<Fn::Sqrt>},
    {"tanh", 1, 1, elementwise<Fn::Tanh>},
    {"sin", 1, 1, elementwise<Fn::Sin>},
    {"cos", 1, 1, elementwise<Fn::Cos>},
    {"floor", 1, 1, elementwise<Fn::Floor>},
    {"bit_and", 2, 2, bitwise<Fn::Mask>},
    {"bit_shift", 2, 2, bitwise<Fn::Shift>},
    {"bit_count", 1, 1, bitwise<Fn::Popcount>},
    {"sum", 1, 1, reduction<Reduction::Sum>},
    {"min", 1, 2, reduction<Reduction::Min>},
    {"max", 1, 2, reduction<Reduction::Max>},
    {"cumulative_sum", 1, 1, cumulativeSum},
    {"sum_by", 3, 3, sumBy},
    {"i32", 1, 1, [](Evaluator &e, Inputs x) { return toType(e, x[0], "i32"); }},
    {"f32", 1, 1, [](Evaluator &e, Inputs x) { return toType(e, x[0], "f32"); }},
    {"f64", 1, 1, [](Evaluator &e, Inputs x) { return toType(e, x[0], "f64"); }},
    {"real", 1, 1, [](Evaluator &e, Inputs x) -> Object { return e.toFloat(e.toArray(x[0])); }},
    {"size", 1, 2, size},
    {"rank", 1, 1,
     [](Evaluator &e, Inputs x) -> Object {
       return e.integer(static_cast<int32_t>(toElements(e, x[0]).rank()));
     }},
    {"range", 1, 1, range},
    {"concat", 2, 16, concat},
    {"has", 2, 2, has},
    {"gradient", 2, 2, gradient},
    {"with_derivative", 2, 2, elementwise<Fn::Surrogate>},
    {"random_bits", 0, 0, [](Evaluator &e, Inputs) -> Object { return e.randomBits(); }},
    {"as_noise", 1, 2, asNoise},
    {"float_words", 1, 1, floatWords},
    {"iterate", 3, 3, iterate},
    {"either", 3, 3, either},
    {"is_stream", 1, 1, [](Evaluator &e, Inputs x) -> Object { return e.boolean(isStream(x[0])); }},
    {"stream_sum", 2, 2, sumStream},
    {"in_kernel", 0, 0,
     [](Evaluator &e, Inputs) -> Object { return e.boolean(e.product == Product::Library); }},
    {"on_gpu", 0, 0, [](Evaluator &e, Inputs) -> Object { return e.boolean(e.isOnGpu()); }},
});

} // namespace

void defineBuiltins(Evaluator &evaluator, Scope &scope) {
  defineBuiltins(evaluator, scope, builtins);
}

std::vector<std::string> builtinNames() {
  std::vector<std::string> names{"classes", "class_names"};
  for (const BuiltinEntry &builtin : builtins)
    names.emplace_back(builtin.name);
  return names;
}

} // namespace winnow::frontend
