find_package(dlpack REQUIRED CONFIG)
find_package(GTest REQUIRED CONFIG)
find_package(ZLIB REQUIRED)

winnow_instrument(winnow_sanitized_runtime FROM winnow_program winnow_core)

add_executable(winnow-runtime-tests
  AllocationTest.cpp
  BindingTest.cpp
  ContextTest.cpp
  InvertTest.cpp
  LaunchTest.cpp
  Main.cpp
  ProgramTest.cpp
  ProgressTest.cpp
  PublicHeadersTest.cpp
  ReadTest.cpp
  SelectionTest.cpp
  ShuffleTest.cpp
  TensorTest.cpp
  TransposeTest.cpp
  WriteTest.cpp)
target_link_libraries(winnow-runtime-tests PRIVATE
  winnow_sanitized_runtime dlpack::dlpack GTest::gmock ZLIB::ZLIB util)
# What is not an array is read as a table.
add_dependencies(winnow-runtime-tests winnow_tables)
set_target_properties(winnow-runtime-tests PROPERTIES BUILD_RPATH "${WINNOW_LIB_DIR}")
# Lets the tests count the core's allocations, and make them fail.
target_link_options(winnow-runtime-tests PRIVATE LINKER:--wrap=aligned_alloc)

add_test(NAME runtime COMMAND winnow-runtime-tests --gtest_brief=1)
foreach(isa baseline avx2)
  add_test(NAME runtime-${isa}
    COMMAND winnow-runtime-tests --gtest_brief=1 --gtest_filter=Selection*:Launch*)
  set_tests_properties(runtime-${isa} PROPERTIES ENVIRONMENT WINNOW_ISA=${isa})
endforeach()

add_subdirectory(gpu)
