#include "compiler/syntax/Parse.h"

#include "compiler/syntax/BuildTree.h"
#include "compiler/syntax/ExplainFailure.h"

#include <support/Utf8.h>

#include <format>

namespace winnow {
namespace {

using namespace syntax;

/// Every later stage recurses over expressions, and relies on this bound.
constexpr std::size_t maxNesting = 200;

/// Stops at the first mistake, where ANTLR would try to recover.
class ExplainFirstFailure : public antlr4::DefaultErrorStrategy {
public:
  explicit ExplainFirstFailure(const Tokens &tokens) : tokens(tokens) {}

  void sync(antlr4::Parser * /*parser*/) override {}

  void reportError(antlr4::Parser *parser, const antlr4::RecognitionException &error) override {
    throw explainFailure({parser->getContext(), error.getOffendingToken(), 0}, tokens);
  }

  Token *recoverInline(antlr4::Parser *parser) override {
    const auto expected = static_cast<std::size_t>(parser->getExpectedTokens().getMinElement());
    throw explainFailure({parser->getContext(), parser->getCurrentToken(), expected}, tokens);
  }

private:
  const Tokens &tokens;
};

/// Refuses deep expressions as they are read. `a + b + c` deepens the tree without recursing, so
/// this tracks the height that each unfinished expression has reached.
class BoundedParser : public Grammar {
public:
  explicit BoundedParser(Tokens &tokens) : Grammar(&tokens.stream()), tokens(tokens) {}

  using Grammar::enterRecursionRule;
  void enterRecursionRule(antlr4::ParserRuleContext *context, std::size_t state, std::size_t rule,
                          int precedence) override {
    heights.push_back(0);
    checkNesting();
    Grammar::enterRecursionRule(context, state, rule, precedence);
  }

  void pushNewRecursionContext(antlr4::ParserRuleContext *context, std::size_t state,
                               std::size_t rule) override {
    ++heights.back();
    checkNesting();
    Grammar::pushNewRecursionContext(context, state, rule);
  }

  void unrollRecursionContexts(antlr4::ParserRuleContext *parent) override {
    const std::size_t height = heights.back();
    heights.pop_back();
    if (!heights.empty())
      heights.back() = std::max(heights.back(), height + 1);
    Grammar::unrollRecursionContexts(parent);
  }

  // A source's `else` nests as well.
  void enterRule(antlr4::ParserRuleContext *context, std::size_t state, std::size_t rule) override {
    if (rule == RuleVote && context->depth() > static_cast<int>(maxNesting))
      refuseNesting();
    Grammar::enterRule(context, state, rule);
  }

private:
  void checkNesting() {
    if (heights.size() - 1 + heights.back() > maxNesting)
      refuseNesting();
  }

  [[noreturn]] void refuseNesting() {
    throw SpecError(tokens.span(getCurrentToken()),
                    std::format("this expression is nested more than {} deep; name its parts "
                                "with `let`",
                                maxNesting));
  }

  const Tokens &tokens;
  std::vector<std::size_t> heights;
};

/// Removes a byte-order mark, and refuses a file that is too large or is not UTF-8.
void prepareText(SourceFile &file) {
  if (constexpr std::string_view mark = "\xEF\xBB\xBF"; file.text.starts_with(mark))
    file.text.erase(0, mark.size());
  Span place{&file, 1, 1};
  for (std::size_t offset = 0; offset < file.text.size();) {
    if (offset >= maxSourceBytes)
      throw SpecError(place, "a spec may not be larger than 1 MiB; keep data in files of its own");
    const auto [character, size] =
        antlrcpp::Utf8::decode(std::string_view(file.text).substr(offset));
    if (character == U'\uFFFD' && size == 1) {
      file.text = antlrcpp::Utf8::lenientEncode(antlrcpp::Utf8::lenientDecode(file.text));
      throw SpecError(place, "this is not valid UTF-8; save the file with that encoding");
    }
    offset += size;
    place = character == U'\n' ? Span{&file, place.line + 1, 1}
                               : Span{&file, place.line, place.column + 1};
  }
}

} // namespace

ast::Module parse(SourceFile source) {
  auto file = std::make_unique<SourceFile>(std::move(source));
  prepareText(*file);

  Tokens tokens(*file);
  BoundedParser parser(tokens);
  parser.setErrorHandler(std::make_shared<ExplainFirstFailure>(tokens));
  // The only ambiguity is how far an expression extends, and SLL settles it as the language does.
  parser.getInterpreter<antlr4::atn::ParserATNSimulator>()->setPredictionMode(
      antlr4::atn::PredictionMode::SLL);
  std::vector<ast::Statement> statements = buildTree(*parser.spec(), tokens);
  return {std::move(file), tokens.openingComment(), std::move(statements)};
}

} // namespace winnow
