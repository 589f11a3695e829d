#include "compiler/frontend/GradientChecks.h"

#include "compiler/frontend/Objective.h"
#include "compiler/frontend/Signature.h"
#include "compiler/frontend/Spelling.h"

#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;

namespace winnow::frontend {
namespace {

constexpr int32_t sampleRows = 16;
constexpr int32_t sampleClasses = 5;

/// An array whose every element is the result of a library function that draws one.
Array sample(Evaluator &e, const std::string &draw, const Arguments &arguments,
             ArrayRef<Value> shape) {
  ir::Axes dims = e.terms.axes(shape);
  llvm::SaveAndRestore restore(e.around.axes, dims);
  return e.stored({e.toArray(e.callLibrary(draw, arguments)).term, dims});
}

} // namespace

void checkGradient(Evaluator &e, const std::string &title, ArrayRef<Array> point,
                   const std::function<Array(ArrayRef<Array>)> &objective) {
  std::optional<int32_t> firstDraw;
  auto apply = [&](const Arguments &arguments) -> Object {
    // Every evaluation makes the same random draws.
    e.randomCalls = firstDraw.value_or(e.randomCalls);
    firstDraw = e.randomCalls;
    return objective(arraysIn(arguments.front().value));
  };
  e.callLibrary("check_gradient", {{e.text(title)},
                                   {Function{.name = "", .apply = apply}},
                                   {List{{point.begin(), point.end()}}}});
}

void checkGradient(Evaluator &e, const ast::Export &kernel) {
  const auto *clauses = std::get_if<ast::Clauses>(&kernel.body);
  if (clauses == nullptr)
    return;
  Signature signature(e, kernel);
  std::vector<std::string> logits = spellSizes(typeOf(kernel.parameters.front()));
  const std::string &rows = logits[0];
  auto sizeFor = [&](const std::string &size) {
    if (llvm::isDigit(size.front()))
      return e.integer(std::stoi(size)).term.value;
    if (size != rows && e.knowsClasses())
      return e.classCount();
    return e.integer(size == rows ? sampleRows : sampleClasses).term.value;
  };
  e.moveTo(kernel.name.span);
  Value classes = sizeFor(logits[1]);
  llvm::SaveAndRestore restoreClasses(e.classes, classes);
  llvm::SaveAndRestore restore(e.around);
  signature.bind([&](const ast::Parameter &parameter, Type element, ArrayRef<std::string> stated) {
    const std::string &kind = typeOf(parameter).element.text;
    auto shape = llvm::map_to_vector(stated, sizeFor);
    if (kind == "noise")
      return e.stored(e.toArray(e.callLibrary("symmetric", {{e.number(0.3)}})));
    if (shape.empty())
      return e.convert(e.number(element.isInteger() ? 1 : 0.3), element);
    if (element.isInteger())
      return e.convert(sample(e, "random_integer", {{Array(classes)}}, shape), element);
    // Rows that sum to 1 serve as logits, and as soft labels too.
    Array draws = sample(e, "uniform", {}, shape);
    return shape.size() == 2 ? e.toArray(e.callLibrary("softmax", {{draws}})) : draws;
  });
  Objective objective(e, *clauses, signature.scope, signature.labels);
  objective.remember(signature.logits);
  objective.select(signature.logits);
  e.moveTo(kernel.name.span);
  checkGradient(e, "kernel " + kernel.name.text, signature.logits,
                [&](ArrayRef<Array> point) { return objective.total(objective.charge(point)); });
}

void checkGradient(Evaluator &e, const ast::Function &loss) {
  ArrayRef<ast::Parameter> parameters = loss.definition.parameters;
  const std::optional<ast::Type> &labelType = parameters[1].type;
  bool takesSoftLabels = labelType && !labelType->sizes.empty();
  if (!llvm::all_of(parameters.drop_front(2), [](const auto &p) { return p.fallback != nullptr; }))
    return;
  e.moveTo(loss.name.span);
  Value rows = e.integer(sampleRows).term.value;
  Value classes = e.knowsClasses() ? e.classCount() : e.integer(sampleClasses).term.value;
  if (const auto &type = parameters[0].type; type && type->sizes.size() == 1)
    if (const auto *stated = std::get_if<ast::Integer>(&type->sizes[0]->node))
      classes = e.integer(stated->value).term.value;
  llvm::SaveAndRestore restore(e.classes, classes);
  Object labels = takesSoftLabels
                      ? e.callLibrary("softmax", {{sample(e, "normal", {}, {rows, classes})}})
                      : sample(e, "random_integer", {{Array(classes)}}, rows);
  checkGradient(e, "loss " + loss.name.text, sample(e, "normal", {}, {rows, classes}),
                [&](ArrayRef<Array> point) {
                  Object values =
                      e.call(e.lookUp(loss.name.text, *e.globals), {{point[0]}, {labels}});
                  return e.reduce(ir::Reduction::Sum, e.toArray(values));
                });
}

} // namespace winnow::frontend
