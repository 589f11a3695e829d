// Source files, places in them, and the error that points at one.
#ifndef WINNOW_COMPILER_SYNTAX_SOURCE_H
#define WINNOW_COMPILER_SYNTAX_SOURCE_H

#include <exception>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace winnow {

struct SourceFile {
  std::filesystem::path path; ///< As messages show it.
  std::string text;
  bool isLibrary = false; ///< Part of the standard library.
};

/// Lines and columns count from 1. Columns and lengths count characters.
struct Span {
  const SourceFile *file = nullptr;
  unsigned line = 0;
  unsigned column = 0;
  unsigned length = 1;

  [[nodiscard]] bool isInLibrary() const { return file != nullptr && file->isLibrary; }
};

struct Note {
  Span span;
  std::string message;
};

/// A mistake in the user's spec.
class SpecError : public std::exception {
public:
  SpecError(Span span, const std::string &message, const std::vector<Note> &notes = {});

  /// `file:line:column: error: message`, the source line and a caret; then each note likewise.
  /// It stays valid after the source file is gone. A span with no file gives `error: message`.
  [[nodiscard]] const char *what() const noexcept override { return rendered.c_str(); }

private:
  std::string rendered;
};

/// The candidate that `name` is most likely a misspelling of, if any is close.
std::optional<std::string> nearestName(std::string_view name,
                                       std::span<const std::string> candidates);

} // namespace winnow

#endif
