# Read by find_package(Winnow). It defines the executable target Winnow::winnow, and:
#
#   winnow_add_kernels(<target> <spec.wn> [NAME <name>] [TARGET cpu|cuda|opencl])
#
# That compiles the spec's exported kernels at build time, and again when the spec or its imports
# change. It links them into <target>, which can then include "<name>.h" or "<name>.hpp". The name
# is by default the spec's, made into a C identifier. It starts every symbol, so under two names
# one program can link the builds of one spec for two targets. The target is by default cpu.
cmake_policy(VERSION 3.21...3.28)

if(NOT TARGET Winnow::winnow)
  add_executable(Winnow::winnow IMPORTED GLOBAL)
  set_target_properties(Winnow::winnow PROPERTIES
    IMPORTED_LOCATION "${CMAKE_CURRENT_LIST_DIR}/../../../bin/winnow")
endif()

function(winnow_add_kernels target spec)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" "NAME;TARGET" "")
  if(DEFINED arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "winnow_add_kernels does not take: ${arg_UNPARSED_ARGUMENTS}")
  endif()
  if(NOT DEFINED arg_TARGET)
    set(arg_TARGET cpu)
  endif()
  cmake_path(ABSOLUTE_PATH spec NORMALIZE)
  if(DEFINED arg_NAME)
    set(name "${arg_NAME}")
  else()
    cmake_path(GET spec STEM LAST_ONLY name)
    string(MAKE_C_IDENTIFIER "${name}" name)
  endif()

  set(generator "${target}_${name}_kernels")
  set(folder "${CMAKE_CURRENT_BINARY_DIR}/${generator}.winnow")
  set(archive "${folder}/lib${name}.a")
  add_custom_command(
    OUTPUT "${archive}" "${folder}/${name}.h" "${folder}/${name}.hpp"
    COMMAND Winnow::winnow lib "${spec}" -o "${folder}" --name "${name}"
            --target "${arg_TARGET}" --depfile "${folder}/${name}.d"
    DEPENDS "${spec}"
    DEPFILE "${folder}/${name}.d"
    COMMENT "Compiling the Winnow kernels of ${name}"
    VERBATIM)
  add_custom_target(${generator} DEPENDS "${archive}")
  add_dependencies(${target} ${generator})

  target_include_directories(${target} PUBLIC "$<BUILD_INTERFACE:${folder}>")
  target_link_libraries(${target} PUBLIC "${archive}" m pthread)
  if(NOT arg_TARGET STREQUAL "cpu")
    target_link_libraries(${target} PUBLIC dl)
  endif()
endfunction()
