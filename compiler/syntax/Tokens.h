// The tokens of a file, as the grammar expects them.
#ifndef WINNOW_COMPILER_SYNTAX_TOKENS_H
#define WINNOW_COMPILER_SYNTAX_TOKENS_H

#include "compiler/syntax/Source.h"

#include <WinnowLexer.h>
#include <WinnowParser.h>

#include <map>

namespace winnow::syntax {

using Grammar = WinnowParser;
using antlr4::Token;

inline bool isBetween(const Token *token, std::size_t first, std::size_t last) {
  return token->getType() >= first && token->getType() <= last;
}
template <typename... Types>
bool isAnyOf(const Token *token, Types... types) {
  return ((token->getType() == static_cast<std::size_t>(types)) || ...);
}
inline bool isReserved(const Token *token) {
  return isBetween(token, Grammar::And, Grammar::Require);
}
inline bool isName(const Token *token) {
  return isBetween(token, Grammar::Augment, Grammar::Identifier);
}
inline bool isWord(const Token *token) { return isReserved(token) || isName(token); }
inline bool isBinaryOperator(const Token *token) {
  return isBetween(token, Grammar::Plus, Grammar::GreaterEqual) ||
         isAnyOf(token, Grammar::And, Grammar::Or, Grammar::Matches);
}
inline bool isCloser(const Token *token) {
  return isAnyOf(token, Grammar::CloseParen, Grammar::CloseBracket, Grammar::CloseBrace);
}

/// The bracket that closes `opener`, or nothing if it is no opening bracket.
std::string_view closerOf(const Token *opener);

/// Lexes a file, sets its comments aside, and keeps only the line breaks that end something. Bad
/// tokens and brackets are left for the parser to meet, so that the first mistake is the one shown.
class Tokens {
public:
  /// `file` must be valid UTF-8.
  explicit Tokens(const SourceFile &file);

  antlr4::TokenStream &stream() { return *kept; }

  /// Null for the first token.
  [[nodiscard]] const Token *before(const Token *token) const;
  /// The end of the file comes after itself.
  [[nodiscard]] const Token *after(const Token *token) const;
  /// The bracket left open where the brackets first fail to pair up, or null.
  [[nodiscard]] const Token *unclosedBracket() const { return unclosed; }
  /// The closing bracket at which they first fail to pair up, or null.
  [[nodiscard]] const Token *strayBracket() const { return stray; }

  [[nodiscard]] Span span(const Token *token) const { return span(token, token); }
  /// From `first` to `last` if they share a line, or else `first` alone.
  [[nodiscard]] Span span(const Token *first, const Token *last) const;

  [[nodiscard]] const std::string &openingComment() const { return opening; }
  /// The comment that documents the statement which starts at `first`.
  [[nodiscard]] std::string commentOf(const Token *first) const;

private:
  using List = std::vector<std::unique_ptr<Token>>;

  List setCommentsAside(List all);
  void pairBrackets(const List &all);

  const SourceFile &file;
  antlr4::ANTLRInputStream input;
  WinnowLexer lexer;
  std::unique_ptr<antlr4::ListTokenSource> source;
  std::unique_ptr<antlr4::CommonTokenStream> kept;

  const Token *unclosed = nullptr;
  const Token *stray = nullptr;

  std::string opening;
  std::size_t openingEnd = 0;                    ///< The last line of the opening comment.
  std::map<std::size_t, std::string> paragraphs; ///< Runs of comment lines, by their last line.
  std::map<std::size_t, std::string> trailing;   ///< Comments that follow code, by line.
};

} // namespace winnow::syntax

#endif
