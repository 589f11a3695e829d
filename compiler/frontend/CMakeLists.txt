add_library(winnow_frontend STATIC
  Arrays.cpp
  Builtins.cpp
  BuiltinTable.cpp
  Calls.cpp
  ControlFlow.cpp
  Declarations.cpp
  EarlyStopping.cpp
  Emitter.cpp
  Exports.cpp
  Expressions.cpp
  Generate.cpp
  Learner.cpp
  LearningBuiltins.cpp
  Names.cpp
  Object.cpp
  Objective.cpp
  Params.cpp
  Reports.cpp
  Training.cpp
  TrainingData.cpp)
target_link_libraries(winnow_frontend PUBLIC winnow_dialect winnow_syntax)
target_precompile_headers(winnow_frontend REUSE_FROM winnow_dialect)
