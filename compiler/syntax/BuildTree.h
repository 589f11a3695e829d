// From ANTLR's parse tree to the syntax tree.
#ifndef WINNOW_COMPILER_SYNTAX_BUILDTREE_H
#define WINNOW_COMPILER_SYNTAX_BUILDTREE_H

#include "compiler/syntax/Ast.h"
#include "compiler/syntax/Tokens.h"

namespace winnow::syntax {

/// Throws a SpecError for what the grammar lets through: repeated names, misplaced clauses, chained
/// comparisons and literals with no value.
std::vector<ast::Statement> buildTree(Grammar::SpecContext &spec, const Tokens &tokens);

} // namespace winnow::syntax

#endif
