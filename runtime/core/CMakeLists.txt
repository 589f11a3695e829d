find_package(Eigen3 REQUIRED CONFIG)
find_package(Threads REQUIRED)

# Every library that `winnow lib` makes holds these objects, so they need only the C library.
add_library(winnow_core STATIC
  Binding.cpp
  Context.cpp
  Fetch.cpp
  Invert.cpp
  Isa.cpp
  Launch.cpp
  Memory.cpp
  Message.cpp
  NthSmallest.cpp
  Positions.cpp
  Ranking.cpp
  Scratch.cpp
  Tensor.cpp
  ThreadPool.cpp
  Transpose.cpp)
set_target_properties(winnow_core PROPERTIES ARCHIVE_OUTPUT_DIRECTORY "${WINNOW_LIB_DIR}")
target_include_directories(winnow_core PUBLIC
  "${PROJECT_SOURCE_DIR}" "${PROJECT_SOURCE_DIR}/runtime/include")
target_compile_options(winnow_core PRIVATE
  -fno-exceptions -fno-rtti -fno-semantic-interposition -ffunction-sections -fdata-sections)
target_compile_definitions(winnow_core PRIVATE EIGEN_NO_DEBUG EIGEN_NO_IO)
target_link_libraries(winnow_core PUBLIC Halide::Runtime Threads::Threads PRIVATE Eigen3::Eigen)
