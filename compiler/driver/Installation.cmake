# Lays out the files that Installation.h names, in the build tree and under `cmake --install`.

# Keeps ${WINNOW_LIB_DIR}/<folder> a copy of exactly the files that match `pattern`.
function(winnow_mirror folder pattern)
  file(GLOB files CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/${pattern}")
  string(MAKE_C_IDENTIFIER "${folder}" name)
  set(listing "${CMAKE_CURRENT_BINARY_DIR}/${name}.listing")
  file(GENERATE OUTPUT "${listing}" CONTENT "${files}")
  add_custom_command(
    OUTPUT ${name}.stamp
    COMMAND "${CMAKE_COMMAND}" -E rm -rf "${WINNOW_LIB_DIR}/${folder}"
    COMMAND "${CMAKE_COMMAND}" -E make_directory "${WINNOW_LIB_DIR}/${folder}"
    COMMAND "${CMAKE_COMMAND}" -E copy -t "${WINNOW_LIB_DIR}/${folder}" ${files}
    COMMAND "${CMAKE_COMMAND}" -E touch ${name}.stamp
    DEPENDS "${listing}" ${files}
    COMMENT "Copying ${pattern}"
    VERBATIM)
  target_sources(winnow_files PRIVATE ${name}.stamp)
endfunction()

add_custom_target(winnow_files)
winnow_mirror(std "compiler/std/*.wn")
winnow_mirror(include/winnow "runtime/include/winnow/*")

# What a C++ compiler would add to a link, in its order, so that `winnow build` needs no compiler.
# The shared objects only lend their symbol versions, which makes executables run on old systems.
set(systemInputs
  Scrt1.o crti.o crtbeginS.o
  libz.a libstdc++.a libgcc.a libgcc_eh.a
  libm.so.6 libdl.so.2 libpthread.so.0 libc.so.6 libc_nonshared.a ld-linux-x86-64.so.2
  crtendS.o crtn.o)
foreach(input IN LISTS systemInputs)
  execute_process(COMMAND "${CMAKE_CXX_COMPILER}" -print-file-name=${input}
    OUTPUT_VARIABLE path OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
  if(NOT IS_ABSOLUTE "${path}")
    find_library(found NAMES ${input} NO_CACHE REQUIRED)
    set(path "${found}")
    unset(found)
  endif()
  configure_file("${path}" "${WINNOW_LIB_DIR}/link/${input}" COPYONLY)
endforeach()
list(JOIN systemInputs " " systemInputs)
file(GENERATE OUTPUT "${WINNOW_LIB_DIR}/link/system.ld" CONTENT "INPUT(${systemInputs})\n")

include(CMakePackageConfigHelpers)
set(packageDir lib/cmake/Winnow)
configure_file(WinnowConfig.cmake "${PROJECT_BINARY_DIR}/${packageDir}/WinnowConfig.cmake" COPYONLY)
write_basic_package_version_file("${PROJECT_BINARY_DIR}/${packageDir}/WinnowConfigVersion.cmake"
  COMPATIBILITY SameMinorVersion)
# Winnow_DIR may also name the top of the build tree.
foreach(file IN ITEMS WinnowConfig.cmake WinnowConfigVersion.cmake)
  file(GENERATE OUTPUT "${PROJECT_BINARY_DIR}/${file}"
    CONTENT "include(\"\${CMAKE_CURRENT_LIST_DIR}/${packageDir}/${file}\")\n")
endforeach()

install(TARGETS winnow DESTINATION bin)
install(TARGETS winnow-compiler DESTINATION lib/winnow)
install(DIRECTORY "${WINNOW_LIB_DIR}/" DESTINATION lib/winnow PATTERN winnow-compiler EXCLUDE)
install(DIRECTORY "${PROJECT_BINARY_DIR}/${packageDir}/" DESTINATION ${packageDir})
