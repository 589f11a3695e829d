// Runs passes on IR, for tests and for working on the compiler.
#include "dialect/Passes.h"

#include "mlir/Tools/mlir-opt/MlirOptMain.h"
#include "mlir/Transforms/Passes.h"

int main(int argc, char **argv) {
  mlir::DialectRegistry registry;
  winnow::ir::registerDialects(registry);
  winnow::ir::registerWinnowPasses();
  mlir::registerCanonicalizerPass();
  mlir::registerCSEPass();
  return mlir::asMainReturnCode(mlir::MlirOptMain(argc, argv, "Winnow's optimiser\n", registry));
}
