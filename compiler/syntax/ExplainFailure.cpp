#include "compiler/syntax/ExplainFailure.h"

#include <support/Utf8.h>

#include <array>
#include <format>

namespace winnow::syntax {
namespace {

using G = Grammar;
using Message = std::optional<std::string>;

/// What a rule of the grammar wanted, when it wanted `token` (0 for anything else).
struct Expectation {
  std::size_t rule;
  std::size_t token;
  std::string_view phrase;
};

// The first row that fits is used.
constexpr auto expectations = std::to_array<Expectation>({
    {G::RuleSpec, 0, "a new line or `;` after this statement"},
    {G::RuleImportFile, 0, "a path in double quotes after `import`"},
    {G::RuleLet, 0, "`=` and a value after the name"},
    {G::RuleBinding, 0, "`=` and a value after the name"},
    {G::RuleSource, 0, "`=` and a vote after the name, as in `spam if condition`"},
    {G::RuleModels, 0, "`=` and a model after the name"},
    {G::RuleExternFunction, 0, "`fn` or `io fn` after `extern`"},
    {G::RuleWrite, 0, "`to` and a path after the value to write"},
    {G::RuleTrain, G::On, "`on` and the data after the models to train"},
    {G::RuleTrain, G::For, "`for` and a number of epochs after the data"},
    {G::RuleTrain, 0, "the word `epochs` after their number"},
    {G::RuleExportKernel, G::Kernel, "`kernel` after `export`"},
    {G::RuleExportKernel, 0, "`{` and clauses, or `=` and a value, after the kernel's parameters"},
    {G::RuleClauses, G::CloseBrace, "a new line, `;` or `}` after this clause"},
    {G::RuleClauses, 0, "`{` and the clauses of the training"},
    {G::RuleDefinition, 0, "`=` or `{` and the function's body after its parameters"},
    {G::RuleParameters, G::OpenParen, "`(` and the parameters"},
    {G::RuleParameters, 0, "`,` or `)` after this parameter"},
    {G::RuleType, 0, "`,` or `]` after this size"},
    {G::RuleSize, 0, "a size: a whole number, a name or `_`"},
    {G::RuleExpr, G::Then, "`then` after the condition of `if`"},
    {G::RuleExpr, G::Else, "`else`, since an `if` gives a value either way"},
    {G::RuleArguments, 0, "`,` or `)` after this argument"},
    {G::RuleSubscripts, 0, "`,` or `]` after this index"},
    {G::RuleIndices, 0, "`<` and a size, `,` or `)` after the name of an index"},
    {G::RuleGroup, 0, "`)` after this value"},
    {G::RuleList, G::In, "`in` and a list after the name"},
    {G::RuleList, 0, "`,` or `]` after this item"},
    {G::RuleRecord, 0, "`,`, a new line or `}` after this field"},
    {G::RuleField, 0, "`:` and a value after the field's name"},
    {G::RuleBlock, G::End, "a new line or `;` after this statement"},
    {G::RuleBlock, 0, "`}` after the value of the block"},
});

/// What a name stands for, in each rule that takes one.
constexpr auto nameRoles = std::to_array<std::pair<std::size_t, std::string_view>>({
    {G::RuleFunction, "the function's name"},
    {G::RuleExternFunction, "the function's name"},
    {G::RuleExportKernel, "the kernel's name"},
    {G::RuleNames, "a model's name"},
    {G::RuleParameter, "a parameter's name"},
    {G::RuleParameters, "a parameter's name"},
    {G::RuleType, "a type, such as `f32[N]` or `class`"},
    {G::RuleExpr, "a field's name after `.`"},
    {G::RuleField, "a field's name"},
    {G::RuleRecord, "a field's name"},
    {G::RuleIndex, "the name of an index"},
    {G::RuleIndices, "the name of an index"},
});

/// Spellings that other languages have, and Winnow's.
constexpr auto foreignSpellings = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"**", "a power is written `^`"},
    {"&&", "write `and`"},
    {"&", "write `and`"},
    {"||", "write `or`"},
    {"|", "write `or`"},
    {"!", "write `not`"},
    {"?", "write `if condition then a else b`"},
    {"\\", "a line continues after an operator or a comma, and inside brackets"},
    {"−", "write the plain minus sign, `-`"},
    {"×", "write `*`"},
});

constexpr auto curlyQuotes = std::to_array<std::string_view>({"“", "”", "„", "‘", "’"});

std::vector<std::string> statementKeywords() {
  return {"import", "param", "classes", "let",      "data",   "noise",
          "model",  "fn",    "loss",    "schedule", "extern", "report",
          "write",  "print", "require", "train",    "export", "source"};
}

std::vector<std::string> clauseKeywords() {
  return {"select",   "minimize", "optimizer", "batch",    "ignore", "augment",
          "remember", "refresh",  "validate",  "patience", "report", "print"};
}

template <typename Range, typename Value>
bool contains(const Range &range, const Value &value) {
  return std::ranges::find(range, value) != range.end();
}

std::string describe(const Token *token) {
  if (isAnyOf(token, Token::EOF))
    return "the end of the file";
  if (isAnyOf(token, G::Text))
    return "text";
  return token->getText() == "\n" ? "the end of the line" : std::format("`{}`", token->getText());
}

class Explainer {
public:
  Explainer(const Failure &failure, const Tokens &tokens)
      : tokens(tokens), context(failure.context), found(failure.found),
        previous(tokens.before(found)), rule(context->getRuleIndex()), expected(failure.expected) {}

  [[nodiscard]] SpecError explain() const {
    if (const Message message = badToken())
      return {place(), *message};
    if (const Token *opener = bracketToBlame())
      return {place(),
              std::format("expected `{}` before {}", closerOf(opener), describe(found)),
              {{tokens.span(opener), std::format("to close this `{}`", opener->getText())}}};
    for (const auto diagnose :
         {&Explainer::strayBracket, &Explainer::badStartOfLine, &Explainer::wrongSign,
          &Explainer::reservedWord, &Explainer::badBlock})
      if (const Message message = (this->*diagnose)())
        return {place(), *message};
    return {place(), std::format("expected {}, but found {}", expectation(), describe(found))};
  }

private:
  /// The end of the file is shown just after its last token, not on an empty line.
  [[nodiscard]] Span place() const {
    if (!isAnyOf(found, Token::EOF))
      return tokens.span(found);
    const Span last = tokens.span(previous);
    return {last.file, last.line, last.column + (isAnyOf(previous, G::End) ? 0 : last.length), 1};
  }

  [[nodiscard]] std::size_t parentRule() const {
    const auto *parent = dynamic_cast<const antlr4::RuleContext *>(context->parent);
    return parent ? parent->getRuleIndex() : rule;
  }

  [[nodiscard]] bool startsLine() const {
    return !previous || isAnyOf(previous, G::End, G::OpenBrace);
  }

  [[nodiscard]] Message badToken() const {
    if (isAnyOf(found, G::UnterminatedText))
      return "this text has no closing `\"` on its line";
    if (isAnyOf(found, G::UnterminatedPattern))
      return "this pattern has no closing `/` on its line";
    if (isAnyOf(found, G::MalformedNumber))
      return std::format("{} is not a number; numbers look like 10, 60_000, 0.5 and 1e-3",
                         describe(found));
    if (!isAnyOf(found, G::Foreign))
      return std::nullopt;

    const std::string spelling = found->getText();
    if (spelling == "'" || contains(curlyQuotes, spelling))
      return std::format("text goes between straight double quotes (\"), not {}", describe(found));
    for (const auto &[foreign, advice] : foreignSpellings)
      if (spelling == foreign)
        return std::format("there is no {} in Winnow; {}", describe(found), advice);
    const char32_t character = antlrcpp::Utf8::decode(spelling).first;
    if (character > U' ' && character <= U'~')
      return std::format("there is no {} in Winnow", describe(found));
    return std::format("the character U+{:04X} may appear only in text and in comments",
                       static_cast<std::uint32_t>(character));
  }

  /// A bracket that is never closed swallows what follows, until a later line makes no sense.
  [[nodiscard]] const Token *bracketToBlame() const {
    const Token *opener = tokens.unclosedBracket();
    if (!opener || opener->getStartIndex() >= found->getStartIndex())
      return nullptr;
    const bool isOnNewLine = found->getLine() > previous->getLine();
    const bool followsValueOfBlock = rule == G::RuleBlock && isAnyOf(found, G::End);
    return isOnNewLine || followsValueOfBlock || found == tokens.strayBracket() ? opener : nullptr;
  }

  [[nodiscard]] Message strayBracket() const {
    if (found != tokens.strayBracket())
      return std::nullopt;
    return std::format("this {} closes nothing", describe(found));
  }

  [[nodiscard]] Message badStartOfLine() const {
    if (!startsLine())
      return std::nullopt;
    if (isAnyOf(found, G::FloorDivide))
      return "a comment starts with `#`";
    if (previous && isAnyOf(previous, G::End) && isBinaryOperator(found))
      return std::format("a line cannot start with {}; to continue the line above, end that line "
                         "with it",
                         describe(found));
    if (rule == G::RuleSpec)
      return badStatement();
    if (rule == G::RuleClause || rule == G::RuleClauses)
      return badClause();
    return std::nullopt;
  }

  [[nodiscard]] std::string badStatement() const {
    const std::string word = found->getText();
    if (contains(clauseKeywords(), word))
      return std::format("`{}` is a clause, and belongs between the braces of `train`", word);
    if (isName(found) && isAnyOf(tokens.after(found), G::Assign))
      return std::format("a name is defined with `let`, as in `let {} = ...`", word);
    if (const std::optional<std::string> nearest = nearestName(word, statementKeywords());
        nearest && isName(found))
      return std::format("unknown statement `{}`; did you mean `{}`?", word, *nearest);
    return std::format("expected a statement, such as `param`, `data`, `let`, `fn`, `train` or "
                       "`report`, but found {}",
                       describe(found));
  }

  [[nodiscard]] std::string badClause() const {
    const std::string word = found->getText();
    if (contains(statementKeywords(), word))
      return std::format("`{}` starts a statement, and belongs outside these braces", word);
    if (const std::optional<std::string> nearest = nearestName(word, clauseKeywords()))
      return std::format("unknown clause `{}`; did you mean `{}`?", word, *nearest);
    return std::format("expected a clause, such as `minimize`, `select`, `optimizer` or `batch`, "
                       "but found {}",
                       describe(found));
  }

  /// `=`, `:` or `,` where the habits of another language would put one.
  [[nodiscard]] Message wrongSign() const {
    if (isAnyOf(found, G::Comma) && (rule == G::RuleLet || rule == G::RuleBinding))
      return "only `model` defines several names at once";
    if (isAnyOf(found, G::Assign, G::Colon) && rule == G::RuleExpr && found == context->start &&
        isAnyOf(previous, G::Select, G::Minimize, G::Optimizer, G::Batch, G::Ignore, G::Augment,
                G::Validate, G::Patience, G::Classes))
      return std::format("{} is followed directly by its value, with no {}", describe(previous),
                         describe(found));
    if (!isAnyOf(found, G::Assign) || wantsItem() || rule == G::RuleName)
      return std::nullopt;

    const Token *lead = tokens.before(previous);
    const bool followsLoneName =
        isName(previous) && lead && isAnyOf(lead, G::OpenParen, G::OpenBrace, G::Comma, G::End);
    if (followsLoneName && rule == G::RuleArguments)
      return std::format("an argument is named with `:`, as in `{}: ...`", previous->getText());
    if (followsLoneName && rule == G::RuleBlock)
      return std::format("write `let {0} = ...` to define a name, or `{0}: ...` for a field of a "
                         "record",
                         previous->getText());
    if (followsValue())
      return "`=` defines a name; to compare two values, write `==`";
    return std::nullopt;
  }

  [[nodiscard]] bool followsValue() const {
    for (antlr4::tree::ParseTree *tree = context; !tree->children.empty();) {
      tree = tree->children.back();
      if (dynamic_cast<G::ExprContext *>(tree))
        return true;
    }
    return false;
  }

  [[nodiscard]] Message reservedWord() const {
    if (!isReserved(found) || found->getLine() != previous->getLine())
      return std::nullopt;
    const bool standsForName = rule == G::RuleName || isAnyOf(tokens.after(found), G::Colon) ||
                               (rule == G::RuleParameters && wantsItem());
    if (!standsForName)
      return std::nullopt;
    return std::format("{} is a reserved word, and cannot be a name", describe(found));
  }

  [[nodiscard]] Message badBlock() const {
    if (rule == G::RuleParameters && isAnyOf(previous, G::Fn) && isName(found))
      return std::format(
          "a function in a block is defined with `let`, as in `let {} = fn(x) = ...`",
          found->getText());
    if (rule != G::RuleBlock)
      return std::nullopt;
    if (isAnyOf(found, G::CloseBrace))
      return "a block ends with the value that it gives, but this one has only statements";
    if (previous->getText() == "return")
      return "there is no `return`; a block gives the value on its last line";
    if (isAnyOf(found, G::End))
      return "only the last line of a block is a value; name this one with `let`";
    return std::nullopt;
  }

  /// Whether a list stopped at the start of an item, not after one.
  [[nodiscard]] bool wantsItem() const {
    return isAnyOf(previous, G::Comma) || !closerOf(previous).empty();
  }

  [[nodiscard]] std::string expectation() const {
    if (rule == G::RuleName || (wantsItem() && rule != G::RuleExpr && rule != G::RuleType)) {
      const std::size_t owner = rule == G::RuleName ? parentRule() : rule;
      for (const auto &[roleRule, role] : nameRoles)
        if (roleRule == owner)
          return std::string(role);
      if (rule == G::RuleName)
        return std::format("a name after {}", describe(previous));
    }
    const std::size_t wanting =
        rule == G::RuleType && wantsItem() ? std::size_t{G::RuleSize} : rule;
    if (!wantsItem() || wanting == G::RuleSize)
      for (const Expectation &row : expectations)
        if (row.rule == wanting && (row.token == 0 || row.token == expected))
          return std::string(row.phrase);
    return startsLine() ? "a value" : std::format("a value after {}", describe(previous));
  }

  const Tokens &tokens;
  antlr4::ParserRuleContext *context;
  const Token *found;
  const Token *previous; ///< Null only at the start of the first statement.
  std::size_t rule;
  std::size_t expected;
};

} // namespace

SpecError explainFailure(const Failure &failure, const Tokens &tokens) {
  return Explainer(failure, tokens).explain();
}

} // namespace winnow::syntax
