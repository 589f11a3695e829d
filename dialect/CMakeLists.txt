file(MAKE_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}/IR")
set(LLVM_TARGET_DEFINITIONS IR/Winnow.td)
mlir_tablegen(IR/WinnowDialect.h.inc -gen-dialect-decls)
mlir_tablegen(IR/WinnowDialect.cpp.inc -gen-dialect-defs)
mlir_tablegen(IR/WinnowEnums.h.inc -gen-enum-decls)
mlir_tablegen(IR/WinnowEnums.cpp.inc -gen-enum-defs)
mlir_tablegen(IR/WinnowTypes.h.inc -gen-typedef-decls -typedefs-dialect=winnow)
mlir_tablegen(IR/WinnowTypes.cpp.inc -gen-typedef-defs -typedefs-dialect=winnow)
mlir_tablegen(IR/WinnowOps.h.inc -gen-op-decls)
mlir_tablegen(IR/WinnowOps.cpp.inc -gen-op-defs)
set(LLVM_TARGET_DEFINITIONS IR/ArrayOps.td)
mlir_tablegen(IR/WinnowInterfaces.h.inc -gen-op-interface-decls)
mlir_tablegen(IR/WinnowInterfaces.cpp.inc -gen-op-interface-defs)
set(LLVM_TARGET_DEFINITIONS Passes.td)
mlir_tablegen(Passes.h.inc -gen-pass-decls -name Winnow)
add_public_tablegen_target(winnow_dialect_tables)

add_library(winnow_dialect STATIC
  Fusion/Clusters.cpp
  Fusion/Fuse.cpp
  Fusion/Tiling.cpp
  IR/Subscripts.cpp
  IR/Verifiers.cpp
  IR/Winnow.cpp
  Lowering/InsertTransfers.cpp
  Lowering/LowerChecks.cpp
  Lowering/LowerLosses.cpp
  Lowering/LowerToLinalg.cpp
  Lowering/LowerToLLVM.cpp
  Lowering/LowerTraining.cpp
  Lowering/PlanMemory.cpp
  Passes.cpp
  Support/Masks.cpp
  Support/Products.cpp
  Support/Scalars.cpp
  Support/Softmax.cpp
  Support/Stages.cpp
  Support/Terms.cpp
  Transforms/AccumulateScatters.cpp
  Transforms/CheapenChecks.cpp
  Transforms/Differentiate.cpp
  Transforms/ExploitStructure.cpp
  Transforms/FactorRows.cpp
  Transforms/HoistInvariants.cpp
  Transforms/OrientGathers.cpp
  Transforms/ShareExponentials.cpp
  Transforms/SkipDroppedRows.cpp
  Transforms/Stabilize.cpp)
add_dependencies(winnow_dialect winnow_dialect_tables)
target_link_libraries(winnow_dialect PUBLIC winnow_mlir)

# A compile spends its time inside MLIR, LLVM and Halide. So code that uses the dialect is built
# for a short build: lightly optimised, and with MLIR's headers parsed once.
target_compile_options(winnow_dialect PUBLIC $<$<CONFIG:Release>:-O1>)
target_precompile_headers(winnow_dialect PRIVATE
  <mlir/Dialect/Func/IR/FuncOps.h>
  <mlir/Dialect/Linalg/IR/Linalg.h>
  <mlir/Dialect/SCF/IR/SCF.h>
  <mlir/Pass/Pass.h>)

add_executable(winnow-opt tools/WinnowOpt.cpp)
target_link_libraries(winnow-opt PRIVATE winnow_dialect MLIROptLib)
