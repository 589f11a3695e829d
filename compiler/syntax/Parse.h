// From text to syntax trees.
#ifndef WINNOW_COMPILER_SYNTAX_PARSE_H
#define WINNOW_COMPILER_SYNTAX_PARSE_H

#include "compiler/syntax/Library.h"

namespace winnow {

inline constexpr std::size_t maxSourceBytes = std::size_t{1024} * 1024;

/// Throws a SpecError at the first syntax error.
ast::Module parse(SourceFile source);

/// A spec with everything that it can use.
struct Sources {
  Library library;
  std::vector<std::unique_ptr<ast::Module>> files; ///< Imports before importers; the spec last.
  std::map<const ast::Import *, const ast::Module *> imports;

  [[nodiscard]] const ast::Module &spec() const { return *files.back(); }
  /// Each of `files`.
  [[nodiscard]] std::vector<const ast::Module *> ownModules() const;
};

/// Parses `spec`, what it imports (relative to the importing file, each file once; a cycle is an
/// error), and reads the library. Throws a SpecError.
Sources loadSources(const std::filesystem::path &spec, const std::filesystem::path &libraryFolder);

// The two halves of `loadSources`, for callers that need only the text of the library.

Sources loadSpec(const std::filesystem::path &spec);
/// In order of their names.
std::vector<SourceFile> readLibrary(const std::filesystem::path &libraryFolder);

} // namespace winnow

#endif
