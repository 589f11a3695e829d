#include "compiler/Compile.h"

#include "compiler/Manifest.h"
#include "compiler/backend/Host.h"
#include "compiler/backend/Kernels.h"
#include "compiler/frontend/Generate.h"
#include "compiler/frontend/Names.h"
#include "dialect/Passes.h"

#include "mlir/Dialect/Arith/Transforms/Passes.h"
#include "mlir/IR/Verifier.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Transforms/Passes.h"
#include "llvm/Support/raw_os_ostream.h"

namespace winnow {
namespace {

using namespace ir;

std::unique_ptr<mlir::Pass> cse() { return mlir::createCSEPass(); }

/// An op that replaces several gets all their places, which along a chain take quadratic room.
struct KeepOnePlace : mlir::RewriterBase::Listener {
  void notifyOperationInserted(mlir::Operation *op,
                               mlir::OpBuilder::InsertPoint /*previous*/) override {
    if (auto fused = llvm::dyn_cast<mlir::FusedLoc>(op->getLoc()))
      op->setLoc(fused.getLocations().front());
  }
};

std::unique_ptr<mlir::Pass> canonicalize() {
  static KeepOnePlace listener;
  mlir::GreedyRewriteConfig config;
  config.setListener(&listener);
  config.setRegionSimplificationLevel(mlir::GreedySimplifyRegionLevel::Disabled);
  return mlir::createCanonicalizerPass(config);
}

struct Stage {
  std::string name;
  std::vector<std::unique_ptr<mlir::Pass> (*)()> passes;
};

/// Everything between the front end and object code, in order.
const std::vector<Stage> &pipeline() {
  static const std::vector<Stage> stages{
      {"winnow", {canonicalize, cse}},
      // Structure first: it removes sums that stabilising would make dearer.
      {"rewritten",
       {createExploitStructure, canonicalize, cse, createStabilize, canonicalize, cse}},
      {"differentiated",
       {createLowerLosses, createDifferentiate, canonicalize, cse, createSkipDroppedRows,
        createFactorRows, canonicalize, cse, createCheapenChecks, createShareExponentials,
        canonicalize, cse}},
      // Checks are hoisted while they are still single ops.
      {"loops",
       {createLowerTraining, mlir::arith::createIntRangeOptimizationsPass, canonicalize,
        createOrientGathers, createHoistInvariants, cse, createLowerChecks, canonicalize, cse,
        createAccumulateScatters}},
      // Twice, as stages become equal once their bodies are simplified, and a kernel's outputs must
      // not become one later.
      {"linalg", {createLowerToLinalg, cse, cse}},
      {"fused", {createFuse, createHoistInvariants, cse}},
      {"memory", {createInsertTransfers, createPlanMemory}},
      {"halide", {}},
      {"llvm", {createLowerToLLVM}},
  };
  return stages;
}

class Compilation {
public:
  Compilation(const Sources &sources, const CompileOptions &options) {
    mlir::DialectRegistry registry;
    registerDialects(registry);
    context.appendDialectRegistry(registry);
    context.loadAllAvailableDialects();
    context.getDiagEngine().registerHandler([this](mlir::Diagnostic &diagnostic) {
      if (diagnostic.getSeverity() == mlir::DiagnosticSeverity::Error && !failure)
        failure = Failure{.location = diagnostic.getLocation(), .message = diagnostic.str()};
    });
    generated =
        frontend::generate(context, sources, options.product, options.target, options.libraryName);
    if (options.hasManifest)
      module()->setAttr(
          "winnow.manifest",
          mlir::StringAttr::get(&context, libraryManifest(kernels(), options.target)));
    if (failed(mlir::verify(module())))
      fail();
  }

  mlir::ModuleOp module() { return *generated.module; }
  [[nodiscard]] const std::vector<ExportedKernel> &kernels() const { return generated.kernels; }

  void run(const Stage &stage) {
    mlir::PassManager manager(&context, mlir::ModuleOp::getOperationName(),
                              mlir::PassManager::Nesting::Implicit);
    for (auto create : stage.passes)
      manager.addPass(create());
    if (failed(manager.run(module())))
      fail();
  }

private:
  struct Failure {
    mlir::Location location;
    std::string message;
  };

  /// A verifier's message starts with its op's quoted name. Any other is meant for the user.
  [[noreturn]] void fail() const {
    if (!failure || failure->message.starts_with('\'') ||
        !generated.places.contains(failure->location))
      throw std::logic_error(failure ? failure->message : "a pass failed");
    throw SpecError(generated.places.at(failure->location), failure->message);
  }

  mlir::MLIRContext context{mlir::MLIRContext::Threading::DISABLED};
  frontend::Generated generated;
  std::optional<Failure> failure;
};

} // namespace

void check(const Sources &sources) {
  frontend::checkNames(sources.library);
  for (Product product : {Product::Program, Product::Library}) {
    Compilation compilation(
        sources, {.product = product, .target = Target::Cpu, .libraryName = "spec", .isas = {}});
    // Only differentiating shows that every derivative exists.
    for (const Stage &stage : pipeline()) {
      compilation.run(stage);
      if (stage.name == "differentiated")
        break;
    }
  }
}

Compiled compile(const Sources &sources, const CompileOptions &options, const KernelStore &store) {
  Compilation compilation(sources, options);
  Compiled compiled{.objects = {}, .kernels = compilation.kernels()};
  for (const Stage &stage : pipeline()) {
    compilation.run(stage);
    if (stage.name == "halide")
      compiled.objects =
          backend::compileKernels(compilation.module(), options.target, options.isas, store);
  }
  compiled.objects.push_back(backend::compileHost(compilation.module()));
  return compiled;
}

std::vector<std::string> stageNames() {
  std::vector<std::string> names;
  for (const Stage &stage : pipeline())
    names.push_back(stage.name);
  return names;
}

void emit(const Sources &sources, const CompileOptions &options, const std::string &stage,
          std::ostream &out) {
  Compilation compilation(sources, options);
  for (const Stage &next : pipeline()) {
    compilation.run(next);
    if (stage.empty())
      out << "// ----- " << next.name << " -----\n";
    else if (stage != next.name)
      continue;
    if (next.name == "halide") {
      backend::printKernels(compilation.module(), options.target, options.isas, out);
    } else {
      llvm::raw_os_ostream stream(out);
      compilation.module().print(stream);
      stream << "\n";
    }
    if (!stage.empty())
      return;
  }
}

} // namespace winnow
