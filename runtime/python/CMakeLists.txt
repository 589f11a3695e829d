find_package(Python 3.12 REQUIRED COMPONENTS Interpreter Development.SABIModule)
find_library(WINNOW_FFI libffi.a REQUIRED)
find_path(WINNOW_XLA_INCLUDE_DIR xla/ffi/api/ffi.h
  PATHS "${Python_SITEARCH}/jaxlib/include" NO_DEFAULT_PATH REQUIRED)

# It is built in place, so that pip can install this folder, and needs only the C library.
Python_add_library(winnow_python MODULE USE_SABI 3.10 WITH_SOABI Function.cpp Module.cpp Xla.cpp)
set_target_properties(winnow_python PROPERTIES
  OUTPUT_NAME _native
  LIBRARY_OUTPUT_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}/winnow"
  CXX_VISIBILITY_PRESET hidden)
target_include_directories(winnow_python SYSTEM PRIVATE "${WINNOW_XLA_INCLUDE_DIR}")
target_link_libraries(winnow_python PRIVATE "${WINNOW_FFI}")
target_link_options(winnow_python PRIVATE
  -static-libstdc++ -static-libgcc LINKER:--exclude-libs=ALL,--gc-sections,--strip-all)

install(FILES pyproject.toml DESTINATION share/winnow/python)
install(DIRECTORY winnow DESTINATION share/winnow/python PATTERN __pycache__ EXCLUDE)
