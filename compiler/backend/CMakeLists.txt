add_library(winnow_backend STATIC
  Algorithm.cpp
  cpu/Interleave.cpp
  cpu/Passes.cpp
  cpu/ProductSchedule.cpp
  cpu/ReductionSchedule.cpp
  cpu/StageSchedules.cpp
  cpu/Tile.cpp
  Floats.cpp
  gpu/Block.cpp
  gpu/Passes.cpp
  gpu/ProductSchedule.cpp
  gpu/ReductionSchedule.cpp
  gpu/ScatterSchedule.cpp
  gpu/StageSchedules.cpp
  Host.cpp
  Kernels.cpp)
target_link_libraries(winnow_backend PUBLIC winnow_dialect PRIVATE Halide::Halide)
target_precompile_headers(winnow_backend PRIVATE <Halide.h> <mlir/Dialect/Linalg/IR/Linalg.h>)
