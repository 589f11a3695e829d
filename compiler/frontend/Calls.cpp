// Matching arguments to parameters, and batching a call whose arguments have extra dimensions.
#include "compiler/frontend/Evaluator.h"
#include "compiler/frontend/Externs.h"
#include "compiler/frontend/Spelling.h"
#include "compiler/frontend/Texts.h"

#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;

namespace winnow::frontend {
namespace {

constexpr size_t maxCallDepth = 256;

bool isNumeric(const Object &value) {
  if (const auto *function = value.as<Function>())
    return function->kind == Function::Kind::Schedule;
  if (const auto *texts = value.as<Texts>())
    return texts->areCells;
  return value.as<Text>() == nullptr && value.as<Record>() == nullptr;
}

/// One call of a function whose parameters the spec or the library declares.
class Invocation {
public:
  Invocation(Evaluator &evaluator, const std::string &name, ArrayRef<ast::Parameter> parameters,
             Scope &scope)
      : evaluator(evaluator), name(name.empty() ? "this function" : "`" + name + "`"),
        parameters(parameters), scope(scope) {}

  /// Defines the parameters, and the sizes that their types name, in the scope.
  void bind(const Arguments &arguments, bool isLoss) {
    std::vector<const Object *> given = match(arguments);
    Span site = evaluator.here();
    for (auto [position, parameter, argument] : llvm::enumerate(parameters, given)) {
      if (argument == nullptr && !parameter.fallback)
        evaluator.fail("{0} needs the argument `{1}`", name, parameter.name.text);
      Object value =
          argument != nullptr ? *argument : evaluator.evaluate(*parameter.fallback, scope);
      evaluator.moveTo(site);
      if (isLoss && position == 1 && isSoftLabel(value, parameter))
        value = spreadOverClasses(evaluator.toArray(value));
      else if (parameter.type)
        value = conform(value, parameter.name.text, *parameter.type);
      else if (isLoss && position < 2)
        value = oneExample(evaluator.toArray(value), position);
      scope.define(parameter.name.text, value);
    }
  }

  /// The axes along which the call is repeated.
  ir::Axes batch;
  /// The probabilities that a loss was given in place of a class, which then runs along them.
  std::optional<Array> softLabel;

private:
  bool isSoftLabel(const Object &value, const ast::Parameter &parameter) {
    if (!parameter.type || spell(*parameter.type) != "class" ||
        (value.as<Array>() == nullptr && value.as<List>() == nullptr))
      return false;
    Array label = evaluator.toArray(value);
    return label.isFloat() && label.rank() == batch.size() + 1;
  }

  Array spreadOverClasses(const Array &probabilities) {
    softLabel = peel(probabilities, batch.size());
    ir::Axis classes = softLabel->dims.front();
    Array logits = evaluator.toArray(evaluator.lookUp(parameters.front().name.text, scope));
    if (logits.rank() > 0)
      classes->extent = evaluator.unify(logits.dims.back()->extent, classes->extent, [] {
        return "a soft label must have one probability for each logit";
      });
    return evaluator.terms.iota(classes);
  }

  std::vector<const Object *> match(const Arguments &arguments) {
    auto names = llvm::map_to_vector(parameters, [](const auto &p) { return p.name.text; });
    std::vector<const Object *> given(parameters.size());
    size_t next = 0;
    for (const auto &[value, label] : arguments) {
      size_t position = label.text.empty() ? next++ : llvm::find(names, label.text) - names.begin();
      if (position >= names.size() && label.text.empty())
        evaluator.fail("{0} takes {1} argument{2}, not {3}", name, names.size(),
                       names.size() == 1 ? "" : "s", arguments.size());
      if (position >= names.size() || given[position] != nullptr) {
        if (label.span.file != nullptr)
          evaluator.moveTo(label.span);
        if (position < names.size())
          evaluator.fail("{0} is given `{1}` twice", name, names[position]);
        evaluator.failUnknown(name + " has no parameter `" + label.text + "`", label.text, names);
      }
      given[position] = &value;
    }
    return given;
  }

  /// A loss speaks of one example even without types: a row of logits, and that row's label.
  Array oneExample(const Array &array, size_t position) {
    size_t extra = position == 0 ? std::max<size_t>(array.rank(), 1) - 1 : batch.size();
    return peel(array, std::min(extra, array.rank()));
  }

  /// Makes the first dimensions of `array` axes of the batch.
  Array peel(const Array &array, size_t count) {
    for (auto [position, dim] : llvm::enumerate(ArrayRef<ir::Axis>(array.dims).take_front(count))) {
      if (position == batch.size())
        batch.push_back(evaluator.terms.axis(dim->extent));
      batch[position]->extent = evaluator.unify(batch[position]->extent, dim->extent, [&] {
        return "the arguments of " + name + " must have the same number of rows";
      });
    }
    ir::Axes axes(batch.begin(), batch.begin() + count);
    ir::Axes dims = evaluator.terms.axesLike(ArrayRef(array.dims).drop_front(count));
    llvm::append_range(axes, dims);
    return {array.along(axes), dims, array.bound};
  }

  Object conform(const Object &value, const std::string &parameter, const ast::Type &type) {
    auto mismatch = [&](const Object &actual) {
      return llvm::formatv("{0} needs `{1}` to be {2}, not {3}", name, parameter, spell(type),
                           evaluator.describe(actual))
          .str();
    };
    const std::string &kind = type.element.text;
    if (kind == "noise") {
      Noise noise = evaluator.toNoise(value);
      for (auto [size, dim] : llvm::zip(type.sizes, noise.matrix.dims))
        bindSize(*size, dim, [&] { return mismatch(noise.matrix); });
      return noise;
    }
    bool wantsText = kind == "text" || kind == "texts";
    if (wantsText ? !isTextual(value) : !isNumeric(value))
      evaluator.fail(mismatch(value));
    if (kind == "texts")
      return toTexts(evaluator, value);
    if (kind == "text" && type.sizes.empty() && value.as<Text>() != nullptr)
      return value;

    Array whole = wantsText ? toElements(evaluator, value) : evaluator.toArray(value);
    auto shown = [&](const Array &array) {
      return wantsText ? likeElementsOf(value, array) : array;
    };
    Type element = evaluator.elementNamed(kind);
    bool wantsFloat = !element || !element.isInteger();
    if (whole.rank() < type.sizes.size() || (!wantsFloat && whole.element() != element))
      evaluator.fail(mismatch(shown(whole)));
    Array array = peel(whole, whole.rank() - type.sizes.size());
    for (auto [size, dim] : llvm::zip(type.sizes, array.dims))
      bindSize(*size, dim, [&] { return mismatch(shown(whole)); });
    if (!wantsFloat)
      return shown(array);
    return element && !array.isOnHost() ? evaluator.convert(array, element)
                                        : evaluator.toFloat(array);
  }

  void bindSize(const ast::Expr &size, ir::Axis dim, function_ref<std::string()> mismatch) {
    const auto *symbol = std::get_if<ast::Name>(&size.node);
    if (symbol != nullptr && symbol->text == "_")
      return;
    if (symbol != nullptr && symbol->text != "classes" && !scope.names.contains(symbol->text)) {
      scope.define(symbol->text, Array(dim->extent));
      return;
    }
    Span site = evaluator.here();
    Array wanted = evaluator.evaluateArray(size, scope);
    evaluator.moveTo(site);
    dim->extent = evaluator.unify(evaluator.toSize(wanted), dim->extent, mismatch);
  }

  Evaluator &evaluator;
  std::string name;
  ArrayRef<ast::Parameter> parameters;
  Scope &scope;
};

/// `gce(z, y)` computes a loss, whereas `gce(q: 0.5)` and `forward(flips)` only give its settings.
bool givesLogitsAndLabels(const Arguments &arguments) {
  if (arguments.size() < 2 || !arguments[0].name.text.empty() || !arguments[1].name.text.empty())
    return false;
  const auto *logits = arguments[0].value.as<Array>();
  return (logits != nullptr && logits->rank() > 0) || arguments[0].value.as<List>() != nullptr;
}

/// The mean of a loss over the classes of a soft label. One with probability 0 counts for nothing,
/// even if its loss is infinite.
Array expectation(Evaluator &e, const Array &softLabel, const ast::Expr &loss, Scope &scope) {
  ir::Axis classes = softLabel.dims.front();
  Array probability(softLabel.term);
  Array isPossible = e.apply(ir::Fn::Ne, {probability, e.number(0)});
  llvm::SaveAndRestore restore(e.around);
  e.around.axes.push_back(classes);
  e.around.branches.push_back(isPossible.term);
  Array value = e.evaluateArray(loss, scope);
  Array share = e.apply(ir::Fn::Mul,
                        {probability, e.apply(ir::Fn::Select, {isPossible, value, e.number(0)})});
  return {e.terms.reduce(ir::Reduction::Sum, share.term, classes), share.dims};
}

} // namespace

Type Evaluator::elementNamed(const std::string &name) {
  if (name == "bool")
    return builder.getI1Type();
  if (name == "i32" || name == "class" || name == "text")
    return builder.getI32Type();
  // Half-width floats are only stored. Maths on them is in f32.
  if ((name == "f32" || name == "f16" || name == "bf16") && product != Product::GradientCheck)
    return builder.getF32Type();
  return name == "real" || name == "noise" ? nullptr : builder.getF64Type();
}

Object Evaluator::call(const Object &callee, const Arguments &arguments) {
  const auto *function = callee.as<Function>();
  if (function == nullptr)
    fail("{0} cannot be called", describe(callee));
  if (calls.size() >= maxCallDepth)
    fail("calls nest more than {0} deep; a recursion must end on a condition that is known when "
         "the spec is compiled",
         maxCallDepth);
  budget.countExpression();
  requireWithinBudget();
  Span site = here();
  if (function->kind == Function::Kind::Loss && !givesLogitsAndLabels(arguments)) {
    auto configured = [this, callee, arguments, site](Arguments inputs) {
      llvm::append_range(inputs, arguments);
      moveTo(site);
      return call(callee, inputs);
    };
    return Function{.name = function->name, .kind = function->kind, .apply = configured};
  }
  calls.push_back(site);
  Object result = function->apply(arguments);
  calls.pop_back();
  moveTo(site);
  return result;
}

Object Evaluator::callLibrary(const std::string &name, const Arguments &arguments) {
  return call(lookUp(name, *library), arguments);
}

Function Evaluator::makeFunction(const std::string &name, Function::Kind kind,
                                 const ast::Lambda &definition, Scope &scope) {
  auto apply = [this, name, kind, &definition, &scope](const Arguments &arguments) {
    Scope &inner = newScope(scope);
    Invocation invocation(*this, name, definition.parameters, inner);
    invocation.bind(arguments, kind == Function::Kind::Loss);
    const ir::Axes &batch = invocation.batch;
    llvm::SaveAndRestore restore(around.axes);
    llvm::append_range(around.axes, batch);
    Object result = invocation.softLabel
                        ? expectation(*this, *invocation.softLabel, *definition.body, inner)
                        : evaluate(*definition.body, inner);
    if (batch.empty())
      return result;
    if (result.as<Record>() == nullptr)
      result = likeElementsOf(result, toElements(*this, result));
    return mapElements(result, [&](Array array) {
      array.dims.insert(array.dims.begin(), batch.begin(), batch.end());
      return array;
    });
  };
  return {.name = name, .kind = kind, .apply = apply, .definition = &definition};
}

Function Evaluator::makeExtern(const ast::Extern &declaration) {
  auto apply = [this, &declaration](const Arguments &arguments) -> Object {
    const std::string &name = declaration.name.text;
    if (declaration.hasEffects && product == Product::Library)
      fail("an exported kernel cannot use files or options; take this as an argument");
    Scope &scope = newScope(*library);
    Invocation invocation(*this, name, declaration.parameters, scope);
    invocation.bind(arguments, false);
    return callExtern(*this, declaration, scope);
  };
  return {.name = declaration.name.text, .apply = apply};
}

} // namespace winnow::frontend
