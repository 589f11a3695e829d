add_library(winnow_frontend STATIC
  Arrays.cpp
  Builtins.cpp
  Calls.cpp
  Declarations.cpp
  Emitter.cpp
  Exports.cpp
  Expressions.cpp
  Generate.cpp
  Names.cpp
  Object.cpp
  Objective.cpp
  Params.cpp
  Training.cpp)
target_link_libraries(winnow_frontend PUBLIC winnow_dialect winnow_syntax)
target_precompile_headers(winnow_frontend REUSE_FROM winnow_dialect)
