#include "compiler/frontend/Generate.h"

#include "compiler/frontend/Exports.h"
#include "compiler/frontend/Names.h"
#include "compiler/frontend/Training.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"

#include <set>

using namespace mlir;

namespace winnow::frontend {
namespace {

/// Runs the top-level statements of a spec, in order.
class Program {
public:
  explicit Program(Evaluator &evaluator)
      : e(evaluator), isCheck(evaluator.product == Product::GradientCheck) {}

  void run(ArrayRef<ast::Statement> statements, Scope &scope) {
    for (const ast::Statement &statement : statements) {
      e.moveTo(statement.span);
      std::visit(llvm::makeVisitor([&](const ast::Classes &) { e.classCount(); },
                                   [&](const ast::Binding &binding) {
                                     for (const ast::Name &name : binding.names)
                                       e.lookUp(name.text, scope);
                                   },
                                   [&](const ast::Report &report) { run(report, scope); },
                                   [&](const ast::Write &write) { run(write, scope); },
                                   [&](const ast::Print &) { e.execute(statement, scope); },
                                   [&](const ast::Require &) { e.execute(statement, scope); },
                                   [&](const ast::Train &training) { run(training); },
                                   [&](const ast::Function &function) {
                                     if (isCheck && function.kind == ast::Function::Kind::Loss)
                                       checkGradient(e, function);
                                   },
                                   [&](const ast::Export &kernel) {
                                     if (isCheck)
                                       checkGradient(e, kernel);
                                   },
                                   [](const auto &) {}),
                 statement.node);
    }
  }

private:
  void run(const ast::Train &training) {
    train(e, training, trainings++, [&](ArrayRef<ast::Statement> statements, Scope &scope) {
      std::set<std::string> outside = std::exchange(figures, {"loss"});
      run(statements, scope);
      figures = outside;
    });
  }

  /// `report accuracy(m, test)` and `report data.size` name themselves.
  static std::string impliedName(const ast::Expr &expr) {
    if (const auto *name = std::get_if<ast::Name>(&expr.node))
      return name->text;
    if (const auto *member = std::get_if<ast::Member>(&expr.node))
      return member->name.text;
    const auto *call = std::get_if<ast::Call>(&expr.node);
    return call != nullptr ? impliedName(*call->callee) : "";
  }

  void run(const ast::Report &report, Scope &scope) {
    Object value = e.evaluate(*report.value, scope);
    e.moveTo(report.name ? report.name->span : report.value->span);
    if (const auto *record = value.as<Record>()) {
      for (auto [name, field] : llvm::zip(record->names, record->values))
        reportFigure(report.name ? report.name->text + "_" + name : name, e.toArray(field));
    } else {
      reportFigure(report.name ? report.name->text : impliedName(*report.value), e.toArray(value));
    }
  }

  void reportFigure(const std::string &name, const Array &figure) {
    if (name.empty())
      e.fail("this figure needs a name, as in `report total = ...`");
    if (name == "curves" || !figures.insert(name).second)
      e.fail("there is already a figure called `{0}`; give this one its own name, as in "
             "`report {0}_2 = ...`",
             name);
    if (isCheck)
      return;
    if (figure.rank() > 0) {
      e.callRuntime("report_array", {e.text(name).value, e.materialize(figure)});
      return;
    }
    Array number = e.convert(Array(e.toHost(figure, name)), e.builder.getF64Type());
    e.callRuntime("report_number", {e.text(name).value, number.term.value});
  }

  void run(const ast::Write &write, Scope &scope) {
    Object path = e.evaluate(*write.path, scope);
    e.moveTo(write.path->span);
    Value target = e.expect<Text>(path, "the path of a file").value;
    Object value = e.evaluate(*write.value, scope);
    e.moveTo(write.value->span);
    Record table = value.as<Record>() != nullptr ? std::get<Record>(value)
                                                 : Record{.names = {"value"}, .values = {value}};
    SmallVector<Value> columns;
    for (auto [name, column] : llvm::zip(table.names, table.values)) {
      Array array = e.toArray(column);
      if (array.isFloat())
        e.require(e.apply(ir::Fn::Eq, {array, array}), {e.text("`" + name + "` is NaN")});
      columns.push_back(e.materialize(array));
    }
    if (isCheck)
      return;
    for (auto [name, column] : llvm::zip(table.names, columns))
      e.callRuntime("add_column", {e.text(name).value, column});
    e.callRuntime("write_table", target);
  }

  Evaluator &e;
  bool isCheck;
  int32_t trainings = 0;
  std::set<std::string> figures;
};

} // namespace

Generated generate(MLIRContext &context, const Sources &sources, Product product, Target target,
                   const std::string &libraryName) {
  checkNames(sources);
  Generated generated;
  OpBuilder builder(&context);
  Location nowhere = builder.getUnknownLoc();
  generated.module = ModuleOp::create(nowhere);
  if (target != Target::Cpu)
    generated.module.get()->setAttr(ir::gpuAttribute,
                                    builder.getI32IntegerAttr(static_cast<int>(target)));
  auto addFunction = [&](const std::string &name, function_ref<void(Evaluator &)> build) {
    builder.setInsertionPointToEnd(generated.module->getBody());
    auto function = builder.create<func::FuncOp>(nowhere, name, builder.getFunctionType({}, {}));
    Block *body = function.addEntryBlock();
    Evaluator evaluator(sources, product, *body, generated.places);
    build(evaluator);
    evaluator.builder.create<func::ReturnOp>(nowhere);
    function.setType(builder.getFunctionType(body->getArgumentTypes(), {}));
  };

  if (product != Product::Library) {
    generated.module.get()->setAttr("winnow.manifest", builder.getStringAttr(manifestOf(sources)));
    addFunction("winnow_main", [&](Evaluator &evaluator) {
      Program program(evaluator);
      for (const auto &file : sources.files)
        program.run(file->statements, *evaluator.globals);
    });
    return generated;
  }
  for (const ast::Statement &statement : sources.spec().statements) {
    if (const auto *kernel = std::get_if<ast::Export>(&statement.node)) {
      std::string symbol = libraryName + "_" + kernel->name.text;
      addFunction(symbol, [&](Evaluator &evaluator) {
        ExportedKernel &exported = generated.kernels.emplace_back(exportKernel(evaluator, *kernel));
        exported.symbol = symbol;
        exported.comment = statement.comment;
      });
    }
  }
  return generated;
}

} // namespace winnow::frontend
