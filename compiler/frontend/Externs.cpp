#include "compiler/frontend/Externs.h"

#include "compiler/frontend/Texts.h"

using namespace mlir;

namespace winnow::frontend {
namespace {

class RuntimeCall {
public:
  RuntimeCall(Evaluator &evaluator, const ast::Extern &declaration, Scope &scope)
      : e(evaluator), declaration(declaration), name(declaration.name.text), scope(scope) {}

  Object emit() {
    findEachText();
    SmallVector<Value> operands;
    for (const ast::Parameter &parameter : declaration.parameters)
      operands.push_back(operandFor(parameter));
    SmallVector<Type> types;
    for (const ast::Type &type : declaration.results) {
      // With no float argument to follow, the runtime is told which type to give.
      if (!e.elementNamed(type.element.text) && !floats)
        operands.push_back(e.integer(ir::runtimeTypeOf(floats = e.real)).term.value);
      types.push_back(typeOf(type));
    }
    auto op =
        e.builder.create<ir::CallOp>(e.terms.loc, types, !declaration.hasEffects, name, operands);

    List results;
    for (auto [type, value] : llvm::zip(declaration.results, op.getResults()))
      results.items.push_back(resultOf(type, value));
    return results.items.size() == 1 ? results.items.front() : results;
  }

private:
  /// Parameters of the type `texts` take any shape, and the results have it too.
  struct EachText {
    ir::Axes dims;
    ir::Axes all; ///< The enclosing axes that the texts vary along, and then `dims`.
  };

  static bool takesEachText(const ast::Parameter &parameter) {
    return parameter.type && parameter.type->element.text == "texts";
  }

  /// A gradient check computes in f64, but what the runtime calls f32 stays so.
  Type elementOf(const ast::Type &type) {
    return type.element.text == "f32" ? e.builder.getF32Type() : e.elementNamed(type.element.text);
  }

  void findEachText() {
    std::vector<Array> arrays;
    for (const ast::Parameter &parameter : declaration.parameters)
      if (takesEachText(parameter))
        arrays.push_back(toElements(e, e.lookUp(parameter.name.text, scope)));
    if (arrays.empty())
      return;
    ir::Axes dims = e.commonAxes(arrays);
    auto terms = llvm::map_to_vector(arrays, [&](const Array &x) { return x.along(dims); });
    ir::Axes all = ir::without(ir::axesOf(terms), dims);
    llvm::append_range(all, dims);
    each = {dims, all};
  }

  Value operandFor(const ast::Parameter &parameter) {
    Object value = e.lookUp(parameter.name.text, scope);
    if (const auto *text = value.as<Text>())
      return text->value;
    if (isTextual(value))
      e.refuseTextsInKernel();
    Array array = toElements(e, value);
    if (each && takesEachText(parameter))
      return e.materialize({array.along(each->dims), each->all});
    if (!ir::without(array.term.axes, array.dims).empty())
      e.fail("`{0}` works on a whole array, and cannot be repeated for each row or element", name);
    if (array.rank() == 0)
      return isTextual(value) ? toText(e, value, name).value : e.toHost(array, name);
    if (parameter.type && elementOf(*parameter.type))
      array = e.convert(array, elementOf(*parameter.type));
    Value tensor = e.materialize(array);
    if (array.isFloat())
      floats = getElementTypeOrSelf(tensor);
    return tensor;
  }

  Type typeOf(const ast::Type &type) {
    Type element = elementOf(type);
    if (each)
      return ir::tensorType(element, each->all.size());
    if (!type.sizes.empty())
      return ir::tensorType(element ? element : floats, type.sizes.size());
    return type.element.text == "text" ? e.builder.getType<ir::TextType>() : element;
  }

  Object resultOf(const ast::Type &type, Value value) {
    if (each)
      return Array({value, each->all}, each->dims);
    ir::Axes dims;
    for (auto [axis, size] : llvm::enumerate(type.sizes)) {
      const std::string &symbol = std::get<ast::Name>(size->node).text;
      // A size that no argument has settled is read from the first result that names it.
      if (symbol == "_" || !scope.names.contains(symbol))
        scope.define(symbol,
                     Array(e.builder.create<ir::ExtentOp>(e.terms.loc, value, axis).getResult()));
      dims.push_back(e.terms.axis(e.toArray(e.lookUp(symbol, scope)).term.value));
    }
    Array array({value, dims}, dims);
    if (type.element.text == "f32")
      return e.convert(array, e.elementNamed("f32"));
    if (type.element.text != "text")
      return array;
    if (dims.empty())
      return Text{value};
    e.refuseTextsInKernel();
    return Texts{array};
  }

  Evaluator &e;
  const ast::Extern &declaration;
  const std::string &name;
  Scope &scope;
  std::optional<EachText> each;
  Type floats;
};

} // namespace

Object callExtern(Evaluator &e, const ast::Extern &declaration, Scope &arguments) {
  return RuntimeCall(e, declaration, arguments).emit();
}

} // namespace winnow::frontend
