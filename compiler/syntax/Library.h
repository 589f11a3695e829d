// The standard library. A spec uses little of it, so each file is parsed when it is first needed.
#ifndef WINNOW_COMPILER_SYNTAX_LIBRARY_H
#define WINNOW_COMPILER_SYNTAX_LIBRARY_H

#include "compiler/syntax/Ast.h"

#include <map>

namespace winnow {

class Library {
public:
  Library() = default;
  /// In these files, each declaration starts a line, and no other line starts with a letter.
  explicit Library(std::vector<SourceFile> files);

  [[nodiscard]] const std::vector<SourceFile> &files() const { return texts; }
  /// Each top-level name, with the position of its file.
  [[nodiscard]] const std::map<std::string, std::size_t> &names() const { return index; }

  [[nodiscard]] const ast::Module &module(std::size_t file) const;
  [[nodiscard]] std::vector<const ast::Module *> allModules() const;
  /// Those that every program needs, since they declare its options.
  [[nodiscard]] const std::vector<const ast::Module *> &modulesWithParams() const {
    return withParams;
  }

private:
  std::vector<SourceFile> texts;
  std::map<std::string, std::size_t> index;
  mutable std::map<std::size_t, ast::Module> parsed;
  std::vector<const ast::Module *> withParams;
};

} // namespace winnow

#endif
