add_subdirectory(syntax)
add_subdirectory(frontend)
add_subdirectory(backend)

add_library(winnow_compiler STATIC Compile.cpp Manifest.cpp)
target_link_libraries(winnow_compiler
  PUBLIC winnow_syntax
  PRIVATE winnow_backend winnow_frontend winnow_mlir)

add_subdirectory(driver)
