#include "compiler/frontend/Exports.h"

#include "compiler/frontend/Objective.h"
#include "compiler/frontend/Signature.h"

using namespace mlir;

namespace winnow::frontend {
namespace {

using ir::Fn;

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
        {.name = name, .type = ir::runtimeTypeOf(element), .shape = shape, .meaning = meaning});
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
        .name = name, .type = ir::runtimeTypeOf(typed.element()), .shape = {}, .meaning = meaning});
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

} // namespace

ExportedKernel exportKernel(Evaluator &evaluator, const ast::Export &kernel) {
  return Exporter(evaluator, kernel).run();
}

} // namespace winnow::frontend
