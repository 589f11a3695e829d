// From text to syntax trees.
#ifndef WINNOW_COMPILER_SYNTAX_PARSE_H
#define WINNOW_COMPILER_SYNTAX_PARSE_H

#include "compiler/syntax/Ast.h"

#include <map>

namespace winnow {

inline constexpr std::size_t maxSourceBytes = std::size_t{1024} * 1024;

/// Throws a SpecError at the first syntax error.
ast::Module parse(SourceFile source);

/// A spec with everything that it can use.
struct Sources {
  std::vector<std::unique_ptr<ast::Module>> library; ///< Every file of the standard library.
  std::vector<std::unique_ptr<ast::Module>> files;   ///< Imports before importers; the spec last.
  std::map<const ast::Import *, const ast::Module *> imports;

  [[nodiscard]] const ast::Module &spec() const { return *files.back(); }
};

/// Parses `spec`, what it imports (relative to the importing file, each file once; a cycle is an
/// error) and the `.wn` files in `libraryFolder`. Throws a SpecError.
Sources loadSources(const std::filesystem::path &spec, const std::filesystem::path &libraryFolder);

// The two halves of `loadSources`, for callers that need not parse the library.

Sources loadSpec(const std::filesystem::path &spec);
/// In order of their names.
std::vector<SourceFile> readLibrary(const std::filesystem::path &libraryFolder);

} // namespace winnow

#endif
