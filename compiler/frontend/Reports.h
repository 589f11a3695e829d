#ifndef WINNOW_COMPILER_FRONTEND_REPORTS_H
#define WINNOW_COMPILER_FRONTEND_REPORTS_H

#include "compiler/frontend/Evaluator.h"

namespace winnow::frontend {

/// Runs a `report` statement.
void report(Evaluator &evaluator, const ast::Report &statement, Scope &scope);
/// Records one figure, whose name must be new.
void reportFigure(Evaluator &evaluator, const std::string &name, const Object &value);

} // namespace winnow::frontend

#endif
