if(DEFINED PROJECT_NAME)
  include(compiler/driver/Subproject.cmake)
  return()
endif()

cmake_minimum_required(VERSION 3.28)
project(Winnow VERSION 0.1.0 LANGUAGES C CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
add_compile_options(-Wall -Wextra)
add_link_options(-fuse-ld=lld)
include_directories("${PROJECT_SOURCE_DIR}" "${PROJECT_SOURCE_DIR}/runtime/include")

find_program(CMAKE_CXX_COMPILER_LAUNCHER ccache REQUIRED)

# The build tree has the layout of an installation, so the tools find their files the same way.
set(WINNOW_LIB_DIR "${PROJECT_BINARY_DIR}/lib/winnow")

find_package(MLIR REQUIRED CONFIG)
find_package(Python 3.12 REQUIRED COMPONENTS Interpreter)
find_package(Halide 21 REQUIRED CONFIG
  PATHS "${Python_SITEARCH}/halide/lib64/cmake/Halide" NO_DEFAULT_PATH)

list(APPEND CMAKE_MODULE_PATH "${MLIR_CMAKE_DIR}" "${LLVM_CMAKE_DIR}")
include(TableGen)
include(AddLLVM)
include(AddMLIR)
list(TRANSFORM MLIR_INCLUDE_DIRS PREPEND -I OUTPUT_VARIABLE LLVM_TABLEGEN_FLAGS)

# Generated headers count as system headers too, so their warnings are not reported as ours.
add_library(winnow_mlir INTERFACE)
target_include_directories(winnow_mlir SYSTEM INTERFACE
  ${MLIR_INCLUDE_DIRS} ${LLVM_INCLUDE_DIRS} "${PROJECT_BINARY_DIR}")
target_link_libraries(winnow_mlir INTERFACE MLIR LLVM)

enable_testing()
set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME winnow)

add_subdirectory(runtime)
add_subdirectory(dialect)
add_subdirectory(compiler)
add_subdirectory(examples/embedding)
add_subdirectory(test)

install(FILES CHANGELOG.md README.md DESTINATION share/winnow)
install(DIRECTORY docs editors examples DESTINATION share/winnow PATTERN "*.py" EXCLUDE)

set(CPACK_GENERATOR TGZ)
set(CPACK_PACKAGE_FILE_NAME winnow-${PROJECT_VERSION}-linux-x86_64)
set(CPACK_SOURCE_GENERATOR "")
include(CPack)
