find_package(CLI11 REQUIRED CONFIG)
find_package(LLD REQUIRED CONFIG)
find_path(XXHASH_INCLUDE_DIR xxhash.h REQUIRED)

# What both executables need. It must stay free of MLIR, LLVM and Halide.
add_library(winnow_driver STATIC
  Cache.cpp CacheEntry.cpp CNames.cpp CommandLine.cpp Failure.cpp Files.cpp KernelCache.cpp)
target_compile_definitions(winnow_driver PRIVATE WINNOW_VERSION="${PROJECT_VERSION}")
target_include_directories(winnow_driver SYSTEM PRIVATE "${XXHASH_INCLUDE_DIR}")
target_link_libraries(winnow_driver PUBLIC winnow_core winnow_syntax PRIVATE CLI11::CLI11)

add_executable(winnow-compiler Archive.cpp Commands.cpp CompilerMain.cpp Headers.cpp Link.cpp)
target_link_libraries(winnow-compiler PRIVATE winnow_compiler winnow_driver winnow_mlir lldELF)
# Else the many libraries behind RE2 would be searched for each of LLVM's symbols at every start.
target_link_options(winnow-compiler PRIVATE LINKER:--as-needed)
set_target_properties(winnow-compiler PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${WINNOW_LIB_DIR}")

add_executable(winnow LauncherMain.cpp)
target_link_libraries(winnow PRIVATE winnow_driver)

include(Installation.cmake)
add_dependencies(winnow winnow-compiler winnow_program winnow_files winnow_python ${modules})

# Makes winnow_add_kernels available to this build too.
add_executable(Winnow::winnow ALIAS winnow)
include(WinnowConfig.cmake)
