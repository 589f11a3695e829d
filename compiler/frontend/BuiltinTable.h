// Tables of the functions that the compiler supplies.
#ifndef WINNOW_COMPILER_FRONTEND_BUILTINTABLE_H
#define WINNOW_COMPILER_FRONTEND_BUILTINTABLE_H

#include "compiler/frontend/Evaluator.h"

namespace winnow::frontend {

struct BuiltinEntry {
  const char *name;
  size_t fewest, most;
  Object (*apply)(Evaluator &, llvm::ArrayRef<Object>);
};

/// Those for records, losses and models.
llvm::ArrayRef<BuiltinEntry> learningBuiltins();
/// Those for text, tables and sources.
llvm::ArrayRef<BuiltinEntry> textBuiltins();

void defineBuiltins(Evaluator &evaluator, Scope &scope, llvm::ArrayRef<BuiltinEntry> table);

} // namespace winnow::frontend

#endif
