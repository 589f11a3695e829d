#include "compiler/frontend/Generate.h"

#include "compiler/frontend/Exports.h"
#include "compiler/frontend/GradientChecks.h"
#include "compiler/frontend/Names.h"
#include "compiler/frontend/Reports.h"
#include "compiler/frontend/Writes.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"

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
                                   [&](const ast::Report &figure) { report(e, figure, scope); },
                                   [&](const ast::Write &file) { write(e, file, scope); },
                                   [&](const ast::Print &) { e.execute(statement, scope); },
                                   [&](const ast::Require &) { e.execute(statement, scope); },
                                   [&](const ast::Train &) { e.execute(statement, scope); },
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
  Evaluator &e;
  bool isCheck;
};

} // namespace

Generated generate(MLIRContext &context, const Sources &sources, Product product, Target target,
                   const std::string &libraryName) {
  checkNames(sources);
  Generated generated;
  Budget budget;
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
    Evaluator evaluator(sources, product, *body, generated.places, budget);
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
