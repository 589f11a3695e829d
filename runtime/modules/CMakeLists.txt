find_package(Arrow REQUIRED CONFIG)
find_package(Parquet REQUIRED CONFIG)
find_package(re2 REQUIRED CONFIG)

target_sources(winnow_program PRIVATE Load.cpp)
target_link_libraries(winnow_program PRIVATE ${CMAKE_DL_LIBS})

function(winnow_add_module name source)
  add_library(winnow_${name} MODULE ${source})
  set_target_properties(winnow_${name} PROPERTIES
    OUTPUT_NAME winnow_${name}-${PROJECT_VERSION}
    LIBRARY_OUTPUT_DIRECTORY "${WINNOW_LIB_DIR}"
    CXX_VISIBILITY_PRESET hidden)
  target_link_libraries(winnow_${name} PRIVATE ${ARGN})
endfunction()

winnow_add_module(patterns Patterns.cpp re2::re2)
winnow_add_module(tables Tables.cpp Arrow::arrow_shared Parquet::parquet_shared)
