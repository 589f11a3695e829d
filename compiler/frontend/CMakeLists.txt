find_package(re2 REQUIRED CONFIG)

add_library(winnow_frontend STATIC
  Arrays.cpp
  Bounds.cpp
  Budget.cpp
  Builtins.cpp
  BuiltinTable.cpp
  Calls.cpp
  ControlFlow.cpp
  Declarations.cpp
  EarlyStopping.cpp
  Emitter.cpp
  Exports.cpp
  Expressions.cpp
  Externs.cpp
  Generate.cpp
  GradientChecks.cpp
  Learner.cpp
  LearningBuiltins.cpp
  Names.cpp
  Object.cpp
  Objective.cpp
  Params.cpp
  Reports.cpp
  Signature.cpp
  Streams.cpp
  TextBuiltins.cpp
  Texts.cpp
  Training.cpp
  TrainingData.cpp
  WholeNumbers.cpp
  Writes.cpp)
target_link_libraries(winnow_frontend PUBLIC winnow_dialect winnow_syntax)
# Its compile flags would rule out the precompiled header.
target_link_libraries(winnow_frontend PRIVATE $<LINK_ONLY:re2::re2>)
target_precompile_headers(winnow_frontend REUSE_FROM winnow_dialect)
