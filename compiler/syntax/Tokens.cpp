#include "compiler/syntax/Tokens.h"

namespace winnow::syntax {
namespace {

using TokenSpan = std::span<const std::unique_ptr<Token>>;

bool isLineBreak(const Token *token) {
  return token->getType() == Grammar::End && token->getText() == "\n";
}

void retype(Token *token, std::size_t type) {
  dynamic_cast<antlr4::WritableToken &>(*token).setType(type);
}

/// `tokens` ends with the end of the file, so the result is never empty.
TokenSpan skipLineBreaks(TokenSpan tokens) {
  while (isLineBreak(tokens.front().get()))
    tokens = tokens.subspan(1);
  return tokens;
}

bool startsField(TokenSpan tokens) {
  return isWord(tokens[0].get()) && tokens[1]->getType() == Grammar::Colon;
}

bool needsContinuation(const Token *token) {
  return isBinaryOperator(token) ||
         isAnyOf(token, Grammar::Assign, Grammar::MapsTo, Grammar::Returns, Grammar::Comma,
                 Grammar::Then, Grammar::Else);
}

/// Whether a run of line breaks and semicolons, between `previous` and `rest`, ends a statement, a
/// clause or a field. `bracket` is the innermost one around it, or null.
bool endsSomething(const Token *previous, bool hasSemicolon, TokenSpan rest, const Token *bracket) {
  const Token *next = rest.front().get();
  if (isAnyOf(previous, Grammar::OpenBrace, Grammar::OpenRecord) ||
      isAnyOf(next, Grammar::CloseBrace))
    return false;
  if (hasSemicolon)
    return true;
  if (needsContinuation(previous) || isAnyOf(next, Grammar::Then, Grammar::Else))
    return false;
  if (!bracket || isAnyOf(bracket, Grammar::OpenBrace))
    return true;
  return isAnyOf(bracket, Grammar::OpenRecord) && startsField(rest);
}

/// Leaves one End token for each run of them that ends something.
std::vector<std::unique_ptr<Token>> dropIdleEnds(std::vector<std::unique_ptr<Token>> all) {
  std::vector<std::unique_ptr<Token>> kept;
  std::vector<const Token *> open;
  for (std::size_t i = 0; i < all.size(); ++i) {
    const std::size_t first = i;
    bool hasSemicolon = false;
    for (; all[i]->getType() == Grammar::End; ++i)
      hasSemicolon |= !isLineBreak(all[i].get());
    if (i > first && !kept.empty() &&
        endsSomething(kept.back().get(), hasSemicolon, TokenSpan(all).subspan(i),
                      open.empty() ? nullptr : open.back()))
      kept.push_back(std::move(all[first]));

    if (!closerOf(all[i].get()).empty())
      open.push_back(all[i].get());
    else if (isCloser(all[i].get()) && !open.empty())
      open.pop_back();
    kept.push_back(std::move(all[i]));
  }
  return kept;
}

std::string commentText(const Token *comment) {
  const std::string text = comment->getText();
  return text.substr(text.starts_with("# ") ? 2 : 1);
}

} // namespace

std::string_view closerOf(const Token *opener) {
  if (isAnyOf(opener, Grammar::OpenParen, Grammar::OpenIndices))
    return ")";
  if (isAnyOf(opener, Grammar::OpenBrace, Grammar::OpenRecord))
    return "}";
  return isAnyOf(opener, Grammar::OpenBracket) ? "]" : "";
}

// The added line break ends the last statement.
Tokens::Tokens(const SourceFile &file) : file(file), input(file.text + '\n'), lexer(&input) {
  List all = lexer.getAllTokens();
  all.push_back(lexer.nextToken());
  all = setCommentsAside(std::move(all));
  pairBrackets(all);
  source = std::make_unique<antlr4::ListTokenSource>(dropIdleEnds(std::move(all)));
  kept = std::make_unique<antlr4::CommonTokenStream>(source.get());
  kept->fill();
}

Tokens::List Tokens::setCommentsAside(List all) {
  List code;
  std::size_t lastLineOfCode = 0;
  for (std::unique_ptr<Token> &token : all) {
    const std::size_t line = token->getLine();
    if (token->getType() != Grammar::Comment) {
      if (token->getType() != Grammar::End)
        lastLineOfCode = line;
      code.push_back(std::move(token));
    } else if (line == lastLineOfCode) {
      trailing[line] = commentText(token.get());
    } else {
      auto above = paragraphs.extract(line - 1);
      paragraphs[line] =
          (above ? std::move(above.mapped()) + '\n' : std::string()) + commentText(token.get());
      if (lastLineOfCode == 0 && paragraphs.size() == 1)
        openingEnd = line;
    }
  }
  if (auto first = paragraphs.extract(openingEnd))
    opening = std::move(first.mapped());
  return code;
}

void Tokens::pairBrackets(const List &all) {
  std::vector<Token *> open;
  for (std::size_t i = 0; i < all.size() && !stray; ++i) {
    Token *token = all[i].get();
    if (isAnyOf(token, Grammar::OpenBrace)) {
      const TokenSpan inside = skipLineBreaks(TokenSpan(all).subspan(i + 1));
      if (startsField(inside) || isAnyOf(inside.front().get(), Grammar::CloseBrace))
        retype(token, Grammar::OpenRecord);
    }
    if (!closerOf(token).empty()) {
      open.push_back(token);
    } else if (isCloser(token) && (open.empty() || closerOf(open.back()) != token->getText())) {
      stray = token;
    } else if (isCloser(token)) {
      if (isAnyOf(token, Grammar::CloseParen) && isAnyOf(all[i + 1].get(), Grammar::MapsTo))
        retype(open.back(), Grammar::OpenIndices);
      open.pop_back();
    }
  }
  unclosed = open.empty() ? nullptr : open.back();
}

const Token *Tokens::before(const Token *token) const {
  return token->getTokenIndex() == 0 ? nullptr : kept->get(token->getTokenIndex() - 1);
}

const Token *Tokens::after(const Token *token) const {
  return isAnyOf(token, Token::EOF) ? token : kept->get(token->getTokenIndex() + 1);
}

Span Tokens::span(const Token *first, const Token *last) const {
  if (last->getLine() != first->getLine())
    last = first;
  return {&file, static_cast<unsigned>(first->getLine()),
          static_cast<unsigned>(first->getCharPositionInLine() + 1),
          static_cast<unsigned>(last->getStopIndex() + 1 - first->getStartIndex())};
}

std::string Tokens::commentOf(const Token *first) const {
  const std::size_t line = first->getLine();
  if (const Token *previous = before(first); previous && previous->getLine() == line)
    return "";
  if (auto above = paragraphs.find(line - 1); above != paragraphs.end())
    return above->second;
  if (auto beside = trailing.find(line); beside != trailing.end())
    return beside->second;
  // The opening comment describes the file, so it is the first statement's only as a last resort.
  return line - 1 == openingEnd ? opening : "";
}

} // namespace winnow::syntax
