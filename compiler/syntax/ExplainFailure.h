// The wording of syntax errors.
#ifndef WINNOW_COMPILER_SYNTAX_EXPLAINFAILURE_H
#define WINNOW_COMPILER_SYNTAX_EXPLAINFAILURE_H

#include "compiler/syntax/Tokens.h"

namespace winnow::syntax {

/// Where the parser stopped.
struct Failure {
  antlr4::ParserRuleContext *context;
  const Token *found;
  /// The token that had to come next, or 0 if the parser was choosing between alternatives.
  std::size_t expected;
};

SpecError explainFailure(const Failure &failure, const Tokens &tokens);

} // namespace winnow::syntax

#endif
