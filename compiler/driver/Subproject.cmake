# What FetchContent and add_subdirectory get in place of Winnow's own project, which needs another
# compiler and CMake than theirs. `./dev` installs that toolchain and builds Winnow with it.
message(STATUS "Building Winnow in ${CMAKE_CURRENT_SOURCE_DIR}/build")
execute_process(
  COMMAND "${CMAKE_COMMAND}" -E env --unset=CFLAGS --unset=CXXFLAGS --unset=LDFLAGS
          "${CMAKE_CURRENT_SOURCE_DIR}/dev" build winnow
  COMMAND_ERROR_IS_FATAL ANY)
include("${CMAKE_CURRENT_SOURCE_DIR}/build/lib/cmake/Winnow/WinnowConfig.cmake")
