find_package(Arrow REQUIRED CONFIG)
find_package(OpenBLAS REQUIRED CONFIG)
find_package(Parquet REQUIRED CONFIG)
find_package(re2 REQUIRED CONFIG)
find_library(WINNOW_GMP gmp REQUIRED)
find_library(WINNOW_MPFR mpfr REQUIRED)
find_library(WINNOW_ZIP zip REQUIRED)
find_library(WINNOW_MPI mpi REQUIRED)
find_path(WINNOW_MPI_INCLUDE_DIR mpi.h REQUIRED)

target_sources(winnow_program PRIVATE Cluster.cpp Load.cpp)
target_link_libraries(winnow_program PRIVATE ${CMAKE_DL_LIBS})

function(winnow_add_module name)
  cmake_parse_arguments(PARSE_ARGV 1 module "" "" "SOURCES;LIBRARIES")
  add_library(winnow_${name} MODULE ${module_SOURCES})
  set_target_properties(winnow_${name} PROPERTIES
    OUTPUT_NAME winnow_${name}-${PROJECT_VERSION}
    LIBRARY_OUTPUT_DIRECTORY "${WINNOW_LIB_DIR}"
    CXX_VISIBILITY_PRESET hidden)
  target_link_libraries(winnow_${name} PRIVATE ${module_LIBRARIES})
endfunction()

winnow_add_module(archives SOURCES Archives.cpp LIBRARIES "${WINNOW_ZIP}")
winnow_add_module(big_floats
  SOURCES BigFloats.cpp
  LIBRARIES winnow_boost "${WINNOW_MPFR}" "${WINNOW_GMP}")
winnow_add_module(eigenpairs SOURCES Eigenpairs.cpp LIBRARIES ${OpenBLAS_LIBRARIES})
target_include_directories(winnow_eigenpairs SYSTEM PRIVATE ${OpenBLAS_INCLUDE_DIRS})
winnow_add_module(mpi SOURCES Mpi.cpp LIBRARIES "${WINNOW_MPI}")
target_include_directories(winnow_mpi SYSTEM PRIVATE "${WINNOW_MPI_INCLUDE_DIR}")
winnow_add_module(patterns SOURCES Patterns.cpp LIBRARIES re2::re2)
winnow_add_module(tables
  SOURCES CellStore.cpp DelimitedTable.cpp JsonKeys.cpp Tables.cpp TypedTable.cpp
  LIBRARIES Arrow::arrow_shared Parquet::parquet_shared)
