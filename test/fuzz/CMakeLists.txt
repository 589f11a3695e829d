# `./dev fuzz` installs libFuzzer and builds these.
set(coverage -O1 -fsanitize-coverage=trace-pc,trace-cmp)

function(winnow_add_fuzzer name source)
  winnow_instrument(${name}-code FROM ${ARGN} FLAGS ${coverage})
  add_executable(${name} EXCLUDE_FROM_ALL ${source} Coverage.cpp)
  # It comes first, so that its `main` is the one.
  target_link_libraries(${name} PRIVATE
    "${PROJECT_BINARY_DIR}/libfuzzer/lib/clang/21/lib/linux/libclang_rt.fuzzer-x86_64.a" ${name}-code)
  target_link_options(${name} PRIVATE LINKER:--wrap=__sanitizer_cov_trace_pc)
  set_target_properties(${name} PROPERTIES BUILD_RPATH "${WINNOW_LIB_DIR}")
  add_dependencies(${name} winnow)
endfunction()

winnow_add_fuzzer(fuzz-readers Readers.cpp winnow_program winnow_core)

winnow_add_fuzzer(fuzz-specs Specs.cpp winnow_syntax winnow_frontend)
target_compile_definitions(fuzz-specs PRIVATE WINNOW_STD="${WINNOW_LIB_DIR}/std")
target_link_libraries(fuzz-specs PRIVATE winnow_compiler)
target_precompile_headers(fuzz-specs-code PRIVATE
  "${PROJECT_SOURCE_DIR}/compiler/frontend/Evaluator.h")
get_target_property(parsing winnow_syntax SOURCES)
list(TRANSFORM parsing PREPEND "${PROJECT_SOURCE_DIR}/compiler/syntax/" REGEX "^[^/]")
set_source_files_properties(${parsing} PROPERTIES SKIP_PRECOMPILE_HEADERS ON)
