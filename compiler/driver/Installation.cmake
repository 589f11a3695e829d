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
  crti.o crtbeginS.o
  libz.a libstdc++.a libgcc.a libgcc_eh.a
  libm.so.6 libdl.so.2 libpthread.so.0 libc.so.6 libc_nonshared.a ld-linux-x86-64.so.2
  crtendS.o crtn.o)
foreach(input IN LISTS systemInputs ITEMS Scrt1.o)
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

# An installation keeps the shared libraries that it needs in lib/winnow/lib. The build tree has no
# such folder, and so falls through to the toolchain's, which its compiler adds to every link.
get_directory_property(modules DIRECTORY "${PROJECT_SOURCE_DIR}/runtime/modules" BUILDSYSTEM_TARGETS)
set_target_properties(winnow winnow-compiler ${modules} PROPERTIES BUILD_WITH_INSTALL_RPATH ON)
set_target_properties(winnow PROPERTIES INSTALL_RPATH "$ORIGIN/../lib/winnow/lib")
set_target_properties(${modules} PROPERTIES INSTALL_RPATH "$ORIGIN/lib")
set_target_properties(winnow-compiler PROPERTIES
  INSTALL_RPATH "$ORIGIN/lib;$<TARGET_FILE_DIR:Halide::Halide>")

install(TARGETS winnow RUNTIME_DEPENDENCY_SET libraries DESTINATION bin)
install(TARGETS winnow-compiler ${modules} RUNTIME_DEPENDENCY_SET libraries DESTINATION lib/winnow)
install(DIRECTORY "${WINNOW_LIB_DIR}/" DESTINATION lib/winnow
  REGEX "/(winnow-compiler|libwinnow_[^/]*\\.so)$" EXCLUDE)
install(DIRECTORY "${PROJECT_BINARY_DIR}/${packageDir}/" DESTINATION ${packageDir})

install(CODE "if(POLICY CMP0207)\n cmake_policy(SET CMP0207 NEW)\n endif()" COMPONENT libraries)
# glibc is the system's, and MPI the cluster's. What only they depend on is left out with them.
install(RUNTIME_DEPENDENCY_SET libraries DESTINATION lib/winnow/lib COMPONENT libraries
  PRE_EXCLUDE_REGEXES "^ld-linux" "^lib(c|dl|m|mpi|pthread|resolv|rt|util)\\.so")
install(CODE "execute_process(COMMAND_ERROR_IS_FATAL ANY COMMAND [[${Python_EXECUTABLE}]]
  [[${CMAKE_CURRENT_SOURCE_DIR}/copy_licenses.py]] \"\$ENV{DESTDIR}\${CMAKE_INSTALL_PREFIX}\")"
  COMPONENT libraries)

# Cuts the ties to the toolchain, so that what works here works wherever the installation is moved.
function(winnow_install_search_path target folder path)
  install(CODE "file(RPATH_SET NEW_RPATH [[${path}]]
    FILE \"\$ENV{DESTDIR}\${CMAKE_INSTALL_PREFIX}/${folder}/$<TARGET_FILE_NAME:${target}>\")"
    COMPONENT libraries)
endfunction()

winnow_install_search_path(winnow bin "$ORIGIN/../lib/winnow/lib")
winnow_install_search_path(winnow_python share/winnow/python/winnow "$ORIGIN")
foreach(target IN LISTS modules ITEMS winnow-compiler)
  winnow_install_search_path(${target} lib/winnow "$ORIGIN/lib")
endforeach()
