add_subdirectory(runtime)

find_program(LIT lit REQUIRED)
find_path(LLVM_UTILS_DIR FileCheck HINTS "${LLVM_INSTALL_PREFIX}/libexec/llvm" REQUIRED)
configure_file(lit.site.cfg.py.in lit.site.cfg.py @ONLY)
add_test(NAME lit COMMAND "${LIT}" --succinct --verbose "${CMAKE_CURRENT_BINARY_DIR}")

add_test(NAME python COMMAND Python::Interpreter -m pytest -q "${CMAKE_CURRENT_SOURCE_DIR}/python")
set_tests_properties(python PROPERTIES ENVIRONMENT
  "WINNOW_BUILD=${PROJECT_BINARY_DIR};WINNOW_CACHE=${CMAKE_CURRENT_BINARY_DIR}/cache")
