#include "compiler/frontend/Signature.h"

#include "compiler/frontend/Objective.h"
#include "compiler/frontend/Spelling.h"

using namespace mlir;

namespace winnow::frontend {
namespace {

using ir::Fn;

std::vector<std::string> shapeOf(const ast::Parameter &parameter) {
  std::vector<std::string> shape = spellSizes(typeOf(parameter));
  if (typeOf(parameter).element.text == "noise" && shape.size() < 2)
    shape.assign(2, shape.empty() ? "classes" : std::string(shape.front()));
  return shape;
}

} // namespace

const ast::Type &typeOf(const ast::Parameter &parameter) {
  if (!parameter.type)
    throw std::logic_error("a kernel's parameter has no type");
  return *parameter.type;
}

Signature::Signature(Evaluator &evaluator, const ast::Export &kernel)
    : scope(evaluator.newScope(*evaluator.globals)), e(evaluator), kernel(kernel),
      clauses(std::get_if<ast::Clauses>(&kernel.body)) {
  for (const ast::Parameter &parameter : kernel.parameters) {
    e.moveTo(parameter.name.span);
    if (!parameter.type || parameter.type->element.text.starts_with("text") || parameter.fallback)
      e.fail("an argument of an exported kernel is a number or an array, with a type and no "
             "default, as in `{0}: f32[N]`",
             parameter.name.text);
    if (typeOf(parameter).element.text == "f64" && !typeOf(parameter).sizes.empty())
      e.real = e.builder.getF64Type();
  }
  if (clauses == nullptr)
    return;
  findLogitsAndLabels();
  for (const ast::Field &memory : clauses->remembered) {
    const std::string &name = memory.name.text;
    e.moveTo(memory.name.span);
    if (llvm::none_of(ArrayRef(kernel.parameters).drop_front(logitCount + 1),
                      [&](const ast::Parameter &p) { return p.name.text == name; }))
      e.fail("a kernel's caller keeps its memories, so it needs the argument `{0}` after the "
             "labels, as in `{0}: f32[N, K]`",
             name);
  }
}

void Signature::bind(Make make, Decode decode) {
  std::vector<Array> arguments;
  for (const ast::Parameter &parameter : kernel.parameters) {
    e.moveTo(parameter.name.span);
    Type element = e.elementNamed(typeOf(parameter).element.text);
    arguments.push_back(make(parameter, element ? element : e.real, shapeOf(parameter)));
  }
  for (auto [parameter, argument] : llvm::zip(kernel.parameters, arguments))
    bindSizes(parameter, argument);
  if (logitCount > 0)
    bindClasses(arguments.front());
  for (auto [position, parameter, argument] : llvm::enumerate(kernel.parameters, arguments)) {
    e.moveTo(parameter.name.span);
    Object value = validate(parameter, decode ? decode(parameter, argument) : argument, position);
    scope.define(parameter.name.text, value);
    if (argument.rank() == 0 && argument.isInteger())
      sizes.try_emplace(parameter.name.text, argument.term.value); // It may be an output's size.
    if (position < logitCount)
      logits.push_back(e.toArray(value));
    else if (position == logitCount && logitCount > 0)
      labels = e.toArray(value);
  }
}

std::string Signature::nameOf(Value size) const {
  if (std::optional<double> constant = ir::constantValue(size))
    return std::to_string(static_cast<int64_t>(*constant));
  auto found = llvm::find_if(sizes, [&](const auto &entry) { return entry.second == size; });
  return found == sizes.end() ? "_" : found->first;
}

void Signature::findLogitsAndLabels() {
  auto isMatrix = [&](const ast::Parameter &parameter) {
    auto isNamedSo = [&](const ast::Field &memory) {
      return memory.name.text == parameter.name.text;
    };
    const std::string &element = typeOf(parameter).element.text;
    return typeOf(parameter).sizes.size() == 2 && llvm::none_of(clauses->remembered, isNamedSo) &&
           llvm::is_contained({"real", "f16", "bf16", "f32", "f64"}, element);
  };
  auto next = llvm::find_if_not(kernel.parameters, isMatrix);
  logitCount = next - kernel.parameters.begin();
  bool hasClasses = next != kernel.parameters.end() && typeOf(*next).element.text == "class" &&
                    typeOf(*next).sizes.size() == 1;
  if (!hasClasses && logitCount > 0)
    --logitCount;
  e.moveTo(kernel.name.span);
  if (logitCount == 0)
    e.fail("a kernel with `minimize` takes logits and then labels first, as in "
           "`{0}(logits: f32[N, K], labels: class[N])`",
           kernel.name.text);
}

void Signature::bindSizes(const ast::Parameter &parameter, Array &argument) {
  e.moveTo(parameter.name.span);
  std::vector<std::string> shape = shapeOf(parameter);
  for (auto [axis, size, dim] : llvm::enumerate(shape, argument.dims)) {
    Value wanted = dim->extent;
    if (llvm::isDigit(size.front())) {
      wanted = e.integer(std::stoi(size)).term.value;
    } else if (size == "classes") {
      if (!e.knowsClasses())
        e.classes = logitCount > 0 ? firstWidth : dim->extent;
      wanted = e.classCount();
    } else if (size != "_") {
      wanted = sizes.try_emplace(size, dim->extent).first->second;
      scope.define(size, Array(wanted));
    }
    dim->extent = e.unify(wanted, dim->extent, [&] {
      return llvm::formatv("`{0}` must have the shape [{1}]", parameter.name.text,
                           llvm::join(shape, ", "));
    });
    if (!llvm::isDigit(size.front()) && size != "_" && size != "classes")
      e.nameSize(dim->extent, size);
    if (axis == 0)
      continue;
    firstWidth = firstWidth ? firstWidth : dim->extent;
    e.terms.require(e.terms.map(Fn::Lt, {e.terms.integer(0), dim->extent}),
                    {e.terms.text("the rows of `" + parameter.name.text + "` are empty")}, true);
  }
}

void Signature::bindClasses(const Array &first) {
  Value width = first.dims[1]->extent;
  e.moveTo(kernel.parameters.front().name.span);
  if (e.knowsClasses())
    e.unify(e.classCount(), width, [] { return "there must be one logit for each class"; });
  e.classes = width;
}

Object Signature::validate(const ast::Parameter &parameter, const Array &argument,
                           size_t position) {
  bool areLogits = position < logitCount;
  bool areLabels = logitCount > 0 && position == logitCount;
  const std::string &name = parameter.name.text;
  const std::string &element = typeOf(parameter).element.text;
  if (argument.isInteger() && argument.rank() == 0) {
    if (name == "epoch")
      e.around.epoch = argument;
    if (name == "step")
      e.around.step = argument;
    if (name == "seed")
      e.seed = argument;
  }
  // The objective checks labels that may be ignored.
  if (element == "class" && e.knowsClasses() && !(areLabels && clauses->ignore))
    return e.checkLabels(argument, e.classCount());
  if (element == "noise")
    return e.toNoise(argument);
  if (!argument.isFloat())
    return argument;
  if (areLabels)
    return e.callLibrary("check_soft_labels", {{argument}});
  // Only `minimize` tells logits from other arrays, so elsewhere any array may hold masks.
  if (areLogits || (logitCount == 0 && argument.rank() > 0))
    e.require(e.apply(Fn::Lt, {argument, e.number(std::numeric_limits<double>::infinity())}),
              {e.text("`" + name + "` holds NaN or +inf")});
  else
    requireFinite(e, argument,
                  "`" + name + "` " + (argument.rank() > 0 ? "holds" : "is") +
                      " NaN or an infinity");
  return argument;
}

} // namespace winnow::frontend
