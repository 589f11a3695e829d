add_library(winnow_backend STATIC
  Algorithm.cpp
  CpuPasses.cpp
  Floats.cpp
  Host.cpp
  Kernels.cpp
  ProductSchedule.cpp
  ReductionSchedule.cpp
  StageSchedules.cpp
  Tile.cpp)
target_link_libraries(winnow_backend PUBLIC winnow_dialect PRIVATE Halide::Halide)
target_precompile_headers(winnow_backend PRIVATE <Halide.h> <mlir/Dialect/Linalg/IR/Linalg.h>)
