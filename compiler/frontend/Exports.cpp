#include "compiler/frontend/Exports.h"

#include "compiler/frontend/Objective.h"

#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;

namespace winnow::frontend {
namespace {

using ir::Fn;

constexpr int32_t sampleRows = 16;
constexpr int32_t sampleClasses = 5;

std::string spell(const ast::Expr &size) {
  const auto *name = std::get_if<ast::Name>(&size.node);
  return name != nullptr ? name->text : std::to_string(std::get<ast::Integer>(size.node).value);
}

WinnowType runtimeType(Type element) {
  return static_cast<WinnowType>(ir::runtimeTypeCode(element));
}

/// The type of a kernel's parameter, which `Signature` has checked to be stated.
const ast::Type &typeOf(const ast::Parameter &parameter) {
  if (!parameter.type)
    throw std::logic_error("a kernel's parameter has no type");
  return *parameter.type;
}

/// The parameters of a kernel, bound either to its caller's arguments or to samples.
class Signature {
public:
  Signature(Evaluator &evaluator, const ast::Export &kernel)
      : e(evaluator), kernel(kernel), scope(evaluator.newScope(*evaluator.globals)),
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

  /// `make` gives an argument from its parameter, its element type and its stated sizes. `decode`
  /// then reads it from its storage, once equal sizes are one value, so that the work can be fused.
  void bind(function_ref<Array(const ast::Parameter &, Type, ArrayRef<std::string>)> make,
            function_ref<Array(const ast::Parameter &, const Array &)> decode = {}) {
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

  /// The name by which the caller knows a size.
  [[nodiscard]] std::string nameOf(Value size) const {
    if (std::optional<double> constant = ir::constantValue(size))
      return std::to_string(static_cast<int64_t>(*constant));
    auto found = llvm::find_if(sizes, [&](const auto &entry) { return entry.second == size; });
    return found == sizes.end() ? "_" : found->first;
  }

  Evaluator &e;
  const ast::Export &kernel;
  Scope &scope;
  std::vector<Array> logits;
  Array labels;

private:
  static std::vector<std::string> shapeOf(const ast::Parameter &parameter) {
    std::vector<std::string> shape;
    for (const ast::ExprPtr &size : typeOf(parameter).sizes)
      shape.push_back(spell(*size));
    if (typeOf(parameter).element.text == "noise" && shape.size() < 2)
      shape.assign(2, shape.empty() ? "classes" : std::string(shape.front()));
    return shape;
  }

  /// The first arguments are the logits of each model, and the next one holds the labels.
  void findLogitsAndLabels() {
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

  void bindSizes(const ast::Parameter &parameter, Array &argument) {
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

  void bindClasses(const Array &first) {
    Value width = first.dims[1]->extent;
    e.moveTo(kernel.parameters.front().name.span);
    if (e.knowsClasses())
      e.unify(e.classCount(), width, [] { return "there must be one logit for each class"; });
    e.classes = width;
  }

  Object validate(const ast::Parameter &parameter, const Array &argument, size_t position) {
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

  const ast::Clauses *clauses; ///< Null if the kernel gives a value.
  size_t logitCount = 0;
  std::map<std::string, Value> sizes;
  Value firstWidth;
};

class Exporter {
public:
  Exporter(Evaluator &evaluator, const ast::Export &kernel)
      : e(evaluator), kernel(kernel), signature(evaluator, kernel),
        block(*evaluator.builder.getBlock()) {}

  ExportedKernel run() {
    e.checksArguments = true;
    signature.bind(
        [&](const ast::Parameter &parameter, Type element, ArrayRef<std::string> shape) {
          return input(parameter.name.text, storageOf(parameter, element), shape, "");
        },
        [&](const ast::Parameter &parameter, const Array &stored) {
          if (stored.term.axes.size() > stored.rank())
            return narrow(stored, parameter.name.text);
          bool isHalf = stored.element().isF16() || stored.element().isBF16();
          return isHalf ? e.convert(stored, e.elementNamed(typeOf(parameter).element.text))
                        : stored;
        });
    if (const auto *clauses = std::get_if<ast::Clauses>(&kernel.body))
      exportObjective(*clauses);
    else
      exportValue(*std::get<ast::ExprPtr>(kernel.body));
    // Results are handed over last, once every check has passed.
    for (auto [argument, value] : llvm::zip(exported.outputs, results))
      e.builder.create<ir::OutputOp>(
          e.terms.loc, argument.name, value,
          block.addArgument(e.builder.getType<ir::HandleType>(), e.terms.loc));
    exported.name = kernel.name.text;
    return exported;
  }

private:
  Array input(const std::string &name, Type element, ArrayRef<std::string> shape,
              const std::string &meaning) {
    exported.inputs.push_back(
        {.name = name, .type = runtimeType(element), .shape = shape, .meaning = meaning});
    Location loc = e.terms.loc;
    if (shape.empty()) {
      Array scalar(block.addArgument(element.isInteger() ? e.builder.getI32Type() : element, loc));
      return e.convert(scalar, element.isInteger() ? element : e.builder.getF64Type());
    }
    if (shape.size() > WINNOW_MAX_RANK)
      e.fail("an array cannot have more than {0} dimensions", static_cast<int>(WINNOW_MAX_RANK));
    bool hasWords = element.isInteger(32) && e.isOnGpu();
    size_t rank = shape.size() + (hasWords ? 1 : 0);
    Value handle = block.addArgument(e.builder.getType<ir::HandleType>(), loc);
    Value tensor = e.builder.create<ir::InputOp>(loc, ir::tensorType(element, rank), name, handle);
    ir::Axes dims;
    for (size_t axis = 0; axis < rank; ++axis)
      dims.push_back(e.terms.axis(e.builder.create<ir::ExtentOp>(loc, tensor, axis)));
    return {{tensor, dims}, ir::Axes(ArrayRef(dims).take_front(shape.size()))};
  }

  /// A GPU kernel reads i32 and i64 alike, as one or two words along a last axis.
  Array narrow(const Array &words, const std::string &name) {
    ir::TermBuilder &terms = e.terms;
    ir::Axis word = words.term.axes.back();
    const ir::Axes &dims = words.dims;
    ir::Term last = terms.sub(word->extent, terms.integer(1));
    ir::Term low = terms.gather(words.term, ir::Binding{.axis = word, .index = terms.integer(0)});
    ir::Term high = terms.gather(words.term, ir::Binding{.axis = word, .index = last});
    ir::Term sign = terms.select(terms.map(Fn::Lt, {low, terms.integer(0)}), terms.integer(-1),
                                 terms.integer(0));
    Type f64 = e.builder.getF64Type();
    ir::Term whole = terms.add(terms.mul(terms.sub(terms.cast(high, f64), terms.cast(sign, f64)),
                                         terms.constant(f64, 0x1p32)),
                               terms.cast(low, f64));
    e.require({terms.map(Fn::Or, {terms.map(Fn::Eq, {last, terms.integer(0)}),
                                  terms.map(Fn::Eq, {high, sign})}),
               dims},
              {e.text("`" + name + "` holds "), Array(whole, dims),
               e.text(", which does not fit in 32 bits")});
    return {low, dims};
  }

  /// The type that a parameter has in the caller's memory, given the one that its maths is in.
  Type storageOf(const ast::Parameter &parameter, Type element) {
    const std::string &name = typeOf(parameter).element.text;
    if (typeOf(parameter).sizes.empty() || (name != "f16" && name != "bf16"))
      return element;
    return name == "f16" ? e.builder.getF16Type() : e.builder.getBF16Type();
  }

  void output(const std::string &name, const Array &array, const std::string &meaning) {
    Array typed = array.isFloat() && array.isOnHost() ? e.convert(array, e.real) : array;
    if (array.isBool() && array.rank() == 0)
      typed = e.convert(array, e.builder.getI32Type());
    KernelArgument &argument = exported.outputs.emplace_back(KernelArgument{
        .name = name, .type = runtimeType(typed.element()), .shape = {}, .meaning = meaning});
    for (ir::Axis dim : array.dims)
      argument.shape.push_back(signature.nameOf(dim->extent));
    results.push_back(array.rank() == 0 && !e.isOnGpu() ? e.toHost(typed, name)
                                                        : e.materialize(typed));
  }

  void exportValue(const ast::Expr &expr) {
    Object value = e.evaluate(expr, signature.scope);
    e.moveTo(expr.span);
    Record fields = value.as<Record>() != nullptr ? std::get<Record>(value)
                                                  : Record{.names = {"result"}, .values = {value}};
    if (fields.names.empty())
      e.fail("an exported kernel must give at least one result");
    for (auto [name, field] : llvm::zip(fields.names, fields.values)) {
      Array array = e.toArray(field);
      if (array.isFloat())
        e.require(e.apply(Fn::Eq, {array, array}), {e.text("`" + name + "` is NaN")});
      output(name, array, "");
    }
  }

  void exportObjective(const ast::Clauses &clauses) {
    e.moveTo(kernel.name.span);
    exported.minimizes = true;
    std::string scaleName = "scale";
    while (llvm::is_contained(llvm::map_range(exported.inputs, std::mem_fn(&KernelArgument::name)),
                              scaleName))
      scaleName += '_';
    Array scale = input(scaleName, e.real, {},
                        "multiplies the gradient: 1, a loss scale, or the gradient from upstream");
    requireFinite(e, scale, "`scale` is NaN or an infinity");
    auto logits =
        llvm::map_to_vector(signature.logits, [&](const Array &x) { return e.makeVariable(x); });
    Objective objective(e, clauses, signature.scope, signature.labels);
    Record remembered = objective.remember(logits);
    objective.select(logits);
    std::vector<Charge> charges = objective.charge(logits);
    std::vector<Array> gradients =
        e.gradients(e.apply(Fn::Mul, {objective.total(charges), scale}), logits);

    auto named = [&](const std::string &stem, size_t model) {
      return logits.size() == 1 ? stem : stem + "_" + kernel.parameters[model].name.text;
    };
    for (auto [model, charge] : llvm::enumerate(charges))
      output(named("loss", model), charge.mean,
             charge.kept ? "the mean loss of the kept rows, or 0 if none is kept"
                         : "the mean loss");
    for (auto [model, gradient] : llvm::enumerate(gradients)) {
      requireFinite(e, gradient, "the gradient is NaN or infinite");
      Type stored = storageOf(kernel.parameters[model], gradient.element());
      output(named("gradient", model), e.convert(gradient, stored),
             "of the loss, times the scale, with respect to `" +
                 kernel.parameters[model].name.text + "`");
    }
    for (auto [model, charge] : llvm::enumerate(charges))
      if (charge.kept)
        output(named("kept", model), *charge.kept, "whether each row counts in the loss");
    for (auto [model, charge] : llvm::enumerate(charges))
      output(named("row_losses", model), charge.rowLosses, "the loss of each row");
    for (auto [name, value] : llvm::zip(remembered.names, remembered.values))
      output("next_" + name, std::get<Array>(value),
             "what to pass as `" + name + "` when these rows next come");
  }

  Evaluator &e;
  const ast::Export &kernel;
  Signature signature;
  Block &block;
  ExportedKernel exported;
  SmallVector<Value> results;
};

/// An array whose every element is the result of a library function that draws one.
Array sample(Evaluator &e, const std::string &draw, const Arguments &arguments,
             ArrayRef<Value> shape) {
  ir::Axes dims = e.terms.axes(shape);
  llvm::SaveAndRestore restore(e.around.axes, dims);
  return e.stored({e.toArray(e.callLibrary(draw, arguments)).term, dims});
}

} // namespace

ExportedKernel exportKernel(Evaluator &evaluator, const ast::Export &kernel) {
  return Exporter(evaluator, kernel).run();
}

void checkGradient(Evaluator &e, const ast::Export &kernel) {
  const auto *clauses = std::get_if<ast::Clauses>(&kernel.body);
  if (clauses == nullptr)
    return;
  Signature signature(e, kernel);
  const ast::Type &logits = typeOf(kernel.parameters.front());
  std::string rows = spell(*logits.sizes[0]);
  auto sizeFor = [&](const std::string &size) {
    if (llvm::isDigit(size.front()))
      return e.integer(std::stoi(size)).term.value;
    if (size != rows && e.knowsClasses())
      return e.classCount();
    return e.integer(size == rows ? sampleRows : sampleClasses).term.value;
  };
  e.moveTo(kernel.name.span);
  Value classes = sizeFor(spell(*logits.sizes[1]));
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
