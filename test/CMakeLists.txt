include(Instrument.cmake)
add_subdirectory(fuzz)
add_subdirectory(runtime)

find_program(LIT lit REQUIRED)
find_path(LLVM_UTILS_DIR FileCheck HINTS "${LLVM_INSTALL_PREFIX}/libexec/llvm" REQUIRED)
configure_file(lit.site.cfg.py.in lit.site.cfg.py @ONLY)
add_test(NAME lit COMMAND "${LIT}" --succinct --verbose "${CMAKE_CURRENT_BINARY_DIR}")

add_test(NAME python COMMAND Python::Interpreter -m pytest -q "${CMAKE_CURRENT_SOURCE_DIR}/python")
set_tests_properties(python PROPERTIES ENVIRONMENT
  "WINNOW_BUILD=${PROJECT_BINARY_DIR};WINNOW_CACHE=${CMAKE_CURRENT_BINARY_DIR}/cache")

add_test(NAME gpu
  COMMAND Python::Interpreter -m pytest -q -m "not slow" "${CMAKE_CURRENT_SOURCE_DIR}/gpu")
set(gpu_environment
  "WINNOW_BUILD=${PROJECT_BINARY_DIR}"
  "POCL_CACHE_DIR=${CMAKE_CURRENT_BINARY_DIR}/pocl-cache"
  "POCL_WORK_GROUP_METHOD=loops") # It compiles faster than the default, which vectorises.
set_tests_properties(gpu PROPERTIES ENVIRONMENT "${gpu_environment}" TIMEOUT 900)

# `./dev test` builds this example.
add_test(NAME libtorch COMMAND "${PROJECT_BINARY_DIR}/examples/libtorch/trainer")
set_tests_properties(libtorch PROPERTIES PASS_REGULAR_EXPRESSION "test accuracy (0\\.9[5-9]|1)")
