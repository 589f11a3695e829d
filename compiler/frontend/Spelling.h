// Types as a spec writes them.
#ifndef WINNOW_COMPILER_FRONTEND_SPELLING_H
#define WINNOW_COMPILER_FRONTEND_SPELLING_H

#include "compiler/syntax/Ast.h"

#include "llvm/ADT/StringExtras.h"

namespace winnow::frontend {

/// Each is a name, `_`, or digits.
inline std::vector<std::string> spellSizes(const ast::Type &type) {
  std::vector<std::string> sizes;
  for (const ast::ExprPtr &size : type.sizes) {
    const auto *name = std::get_if<ast::Name>(&size->node);
    sizes.push_back(name != nullptr ? name->text
                                    : std::to_string(std::get<ast::Integer>(size->node).value));
  }
  return sizes;
}

inline std::string spell(const ast::Type &type) {
  return type.element.text +
         (type.sizes.empty() ? "" : "[" + llvm::join(spellSizes(type), ", ") + "]");
}

} // namespace winnow::frontend

#endif
