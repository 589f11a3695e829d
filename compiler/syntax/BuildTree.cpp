#include "compiler/syntax/BuildTree.h"

#include "compiler/syntax/Literals.h"

#include <format>

namespace winnow::syntax {
namespace {

using antlr4::ParserRuleContext;
using ast::ExprPtr;

// Later stages search these lists from the start, and compare names letter by letter.
constexpr std::size_t maxEntries = 5000;
constexpr std::size_t maxNameLength = 200;

/// Refuses the second use of a name in one list.
class DistinctNames {
public:
  explicit DistinctNames(std::string_view kind) : kind(kind) {}

  ast::Name add(ast::Name name) {
    if (auto [first, isNew] = seen.emplace(name.text, name.span); !isNew)
      throw SpecError(name.span, std::format("the {} `{}` appears twice", kind, name.text),
                      {{first->second, "it first appears here"}});
    return name;
  }

private:
  std::string_view kind;
  std::map<std::string, Span> seen;
};

/// `build` is overloaded on the grammar's rules and labelled alternatives.
class TreeBuilder {
public:
  explicit TreeBuilder(const Tokens &tokens) : tokens(tokens) {}

  std::vector<ast::Statement> build(Grammar::SpecContext *context) {
    return buildAll<ast::Statement>(context->statement());
  }

private:
  using G = Grammar;

  /// Calls `use` with `tree` cast to whichever of the contexts it is.
  template <typename Context, typename... Others, typename Use>
  static auto dispatch(antlr4::tree::ParseTree *tree, Use use) {
    if constexpr (sizeof...(Others) == 0)
      return use(&dynamic_cast<Context &>(*tree));
    else if (auto *context = dynamic_cast<Context *>(tree))
      return use(context);
    else
      return dispatch<Others...>(tree, use);
  }

  template <typename Node = ExprPtr, typename Context>
  std::vector<Node> buildAll(const std::vector<Context *> &contexts) {
    std::vector<Node> built;
    built.reserve(contexts.size());
    for (Context *context : contexts)
      built.push_back(build(context));
    return built;
  }

  Span span(const ParserRuleContext *context) const {
    return tokens.span(context->start, context->stop);
  }
  ast::Name name(const Token *token) const { return {token->getText(), tokens.span(token)}; }
  ast::Name name(const G::NameContext *context) const {
    ast::Name built = name(context->start);
    if (built.text.size() > maxNameLength)
      throw SpecError(built.span,
                      std::format("a name may not have more than {} characters", maxNameLength));
    return built;
  }

  template <typename Context>
  std::vector<Context *> limited(std::vector<Context *> contexts, std::string_view kind) const {
    if (contexts.size() > maxEntries)
      throw SpecError(span(contexts[maxEntries]),
                      std::format("there may not be more than 5,000 {}s in one place", kind));
    return contexts;
  }

  template <typename Node>
  static ExprPtr expr(Node node, Span span) {
    return std::make_unique<ast::Expr>(ast::Expr{std::move(node), span});
  }

  // Statements.

  ast::Statement statement(antlr4::tree::ParseTree *tree) {
    return dispatch<G::LetContext, G::FunctionContext, G::RequireContext, G::ImportFileContext,
                    G::ParamContext, G::ClassesContext, G::BindingContext, G::SourceContext,
                    G::ModelsContext, G::ExternFunctionContext, G::ReportContext, G::WriteContext,
                    G::PrintContext, G::TrainContext, G::ExportKernelContext>(
        tree, [&](auto *context) {
          return ast::Statement{build(context), span(context), tokens.commentOf(context->start)};
        });
  }
  ast::Statement build(G::StatementContext *context) { return statement(context->children[0]); }
  ast::Statement build(G::StepContext *context) { return statement(context->children[0]); }

  ast::Import build(G::ImportFileContext *context) {
    return {textValue(context->stop->getText(), tokens.span(context->stop))};
  }

  ast::Param build(G::ParamContext *context) {
    ast::Parameter parameter = build(context->parameter());
    if (!parameter.type && !parameter.fallback)
      throw SpecError(parameter.name.span,
                      std::format("a param needs a default or a type, as in `param {0} = 0.5` or "
                                  "`param {0}: text`",
                                  parameter.name.text));
    return {std::move(parameter)};
  }

  ast::Classes build(G::ClassesContext *context) {
    std::vector<ExprPtr> items = buildAll(context->expr());
    if (items.size() == 1)
      return {std::move(items.front()), {}};
    ast::Classes built{expr(ast::Integer{static_cast<std::int32_t>(items.size())}, span(context)),
                       {}};
    DistinctNames distinct("class");
    for (const ExprPtr &item : items) {
      if (const auto *word = std::get_if<ast::Name>(&item->node))
        built.names.push_back({distinct.add(*word), false});
      else if (const auto *quoted = std::get_if<ast::Text>(&item->node))
        built.names.push_back({distinct.add({quoted->value, item->span}), true});
      else
        throw SpecError(item->span, "a class is a name, or else text in double quotes");
    }
    return built;
  }

  ast::Binding build(G::LetContext *context) {
    return {ast::Binding::Kind::Let, {name(context->name())}, build(context->expr())};
  }

  ast::Binding build(G::BindingContext *context) {
    using enum ast::Binding::Kind;
    return {context->Data() ? Data : Noise, {name(context->name())}, build(context->expr())};
  }

  ast::Binding build(G::SourceContext *context) {
    return {ast::Binding::Kind::Source, {name(context->name())}, build(context->vote())};
  }

  ExprPtr build(G::VoteContext *context) {
    if (!context->If())
      return build(context->value);
    const Span where = tokens.span(context->If()->getSymbol());
    return expr(
        ast::Conditional{build(context->condition), build(context->value),
                         context->vote() ? build(context->vote()) : expr(ast::Integer{-1}, where)},
        where);
  }

  ast::Binding build(G::ModelsContext *context) {
    return {ast::Binding::Kind::Model, build(context->names()), build(context->expr())};
  }

  std::vector<ast::Name> build(G::NamesContext *context) {
    DistinctNames distinct("model");
    std::vector<ast::Name> names;
    for (const G::NameContext *model : context->name())
      names.push_back(distinct.add(name(model)));
    return names;
  }

  ast::Function build(G::FunctionContext *context) {
    using enum ast::Function::Kind;
    ast::Function::Kind kind = Plain;
    if (!context->Fn())
      kind = context->Loss() ? Loss : Schedule;
    return {kind, name(context->name()), build(context->definition())};
  }

  ast::Extern build(G::ExternFunctionContext *context) {
    return {context->Io() != nullptr, name(context->name()), build(context->parameters()),
            buildAll<ast::Type>(context->type())};
  }

  ast::Report build(G::ReportContext *context) {
    return {context->name() ? std::optional(name(context->name())) : std::nullopt,
            build(context->expr())};
  }

  ast::Write build(G::WriteContext *context) {
    return {build(context->value), build(context->path)};
  }

  ast::Print build(G::PrintContext *context) { return {buildAll(context->expr())}; }

  ast::Require build(G::RequireContext *context) {
    std::vector<ExprPtr> pieces = buildAll(context->expr());
    ExprPtr condition = std::move(pieces.front());
    pieces.erase(pieces.begin());
    return {std::move(condition), std::move(pieces)};
  }

  ast::Train build(G::TrainContext *context) {
    return {build(context->names()), build(context->data), build(context->epochs),
            clauses(context->clauses(), context->start)};
  }

  ast::Export build(G::ExportKernelContext *context) {
    ast::Export kernel{name(context->name()), build(context->parameters()), {}};
    if (context->clauses())
      kernel.body = clauses(context->clauses(), context->start);
    else
      kernel.body = build(context->expr());
    return kernel;
  }

  /// `owner` is the keyword `train` or `export`.
  ast::Clauses clauses(G::ClausesContext *context, const Token *owner) {
    const bool isTraining = isAnyOf(owner, G::Train);
    DistinctNames distinct("clause");
    DistinctNames states("state");
    ast::Clauses built;
    const std::map<std::size_t, ExprPtr *> slots{
        {G::Select, &built.select},       {G::Minimize, &built.minimize},
        {G::Optimizer, &built.optimizer}, {G::Batch, &built.batch},
        {G::Ignore, &built.ignore},       {G::Augment, &built.augment},
        {G::Validate, &built.validate},   {G::Patience, &built.patience}};
    for (G::ClauseContext *clause : context->clause()) {
      const ast::Name keyword = name(clause->start);
      if (!isTraining && !isAnyOf(clause->start, G::Select, G::Minimize, G::Ignore, G::Remember))
        throw SpecError(keyword.span,
                        std::format("`{}` belongs in `train`; an exported kernel takes only "
                                    "`select`, `minimize`, `ignore` and `remember`",
                                    keyword.text));
      if (clause->name()) {
        (clause->Remember() ? built.remembered : built.refreshed)
            .push_back({states.add(name(clause->name())), build(clause->expr())});
      } else if (clause->expr()) {
        distinct.add(keyword);
        *slots.at(clause->start->getType()) = build(clause->expr());
      } else {
        built.afterEpoch.push_back(statement(clause->children[0]));
      }
    }
    if (!built.minimize)
      throw SpecError(tokens.span(owner),
                      std::format("this {} needs a `minimize` clause, as in `minimize "
                                  "cross_entropy`",
                                  isTraining ? "training" : "kernel"));
    if (built.patience && !built.validate)
      throw SpecError(built.patience->span, "`patience` needs a score to watch, as in `validate "
                                            "log_loss(m, held_out)`");
    return built;
  }

  // Functions.

  ast::Lambda build(G::DefinitionContext *context) {
    return {build(context->parameters()),
            context->expr() ? build(context->expr()) : bracketed(context->children.back())};
  }

  std::vector<ast::Parameter> build(G::ParametersContext *context) {
    DistinctNames distinct("parameter");
    std::vector<ast::Parameter> parameters =
        buildAll<ast::Parameter>(limited(context->parameter(), "parameter"));
    for (const ast::Parameter &parameter : parameters)
      distinct.add(parameter.name);
    return parameters;
  }

  ast::Parameter build(G::ParameterContext *context) {
    return {name(context->name()),
            context->type() ? std::optional(build(context->type())) : std::nullopt,
            build(context->expr())};
  }

  ast::Type build(G::TypeContext *context) {
    return {name(context->name()), buildAll(context->size()), span(context)};
  }

  ExprPtr build(G::SizeContext *context) {
    return context->name() ? expr(name(context->name()), span(context)) : literal(context->start);
  }

  // Expressions.

  /// Null where the grammar made it optional and it is absent.
  ExprPtr build(G::ExprContext *tree) {
    if (!tree)
      return nullptr;
    return dispatch<G::ReferenceContext, G::OperationContext, G::CallContext, G::LiteralContext,
                    G::BracketedContext, G::SubscriptedContext, G::MemberContext,
                    G::ComparisonContext, G::ComprehensionContext, G::ConditionalContext,
                    G::PatternMatchContext, G::LambdaContext>(
        tree, [&](auto *context) { return build(context); });
  }

  ExprPtr build(G::ReferenceContext *context) { return expr(name(context->name()), span(context)); }
  ExprPtr build(G::LiteralContext *context) { return literal(context->start); }

  ExprPtr literal(const Token *token) {
    const Span where = tokens.span(token);
    switch (token->getType()) {
    case G::Integer:
      return expr(ast::Integer{integerValue(token->getText(), where)}, where);
    case G::Real:
      return expr(ast::Real{realValue(token->getText(), where)}, where);
    case G::Text:
      return expr(ast::Text{textValue(token->getText(), where)}, where);
    default:
      return expr(ast::Boolean{isAnyOf(token, G::True)}, where);
    }
  }

  ExprPtr operation(const Token *symbol, const std::vector<G::ExprContext *> &operands) {
    return expr(ast::Operation{name(symbol), buildAll(operands)}, tokens.span(symbol));
  }

  ExprPtr build(G::OperationContext *context) {
    return operation(context->symbol, context->expr());
  }

  ExprPtr build(G::ComparisonContext *context) {
    if (dynamic_cast<G::ComparisonContext *>(context->expr(0)))
      throw SpecError(tokens.span(context->symbol),
                      "comparisons do not chain; join them with `and`, as in `a < b and b < c`");
    return operation(context->symbol, context->expr());
  }

  ExprPtr build(G::PatternMatchContext *context) {
    const Span where = tokens.span(context->stop);
    ast::Operation built{{"matches", where}, {}};
    built.operands.push_back(build(context->expr()));
    built.operands.push_back(expr(ast::Text{patternValue(context->stop->getText(), where)}, where));
    return expr(std::move(built), where);
  }

  ExprPtr build(G::ConditionalContext *context) {
    return expr(
        ast::Conditional{build(context->condition), build(context->yes), build(context->no)},
        tokens.span(context->start));
  }

  ExprPtr build(G::CallContext *context) {
    ast::Call call{build(context->expr()), fields(context->arguments()->argument(), "argument")};
    const Span where = call.callee->span;
    return expr(std::move(call), where);
  }

  template <typename Context>
  std::vector<ast::Field> fields(const std::vector<Context *> &contexts, std::string_view kind) {
    DistinctNames distinct(kind);
    std::vector<ast::Field> built;
    built.reserve(contexts.size());
    for (Context *field : limited(contexts, kind))
      built.push_back(
          {field->name() ? distinct.add(name(field->name())) : ast::Name{"", span(field)},
           build(field->expr())});
    return built;
  }

  ExprPtr build(G::SubscriptedContext *context) {
    return expr(
        ast::Subscript{build(context->expr()), buildAll(context->subscripts()->subscript())},
        span(context));
  }
  ExprPtr build(G::SubscriptContext *context) { return build(context->expr()); }

  ExprPtr build(G::MemberContext *context) {
    return expr(ast::Member{build(context->expr()), name(context->name())}, span(context->name()));
  }

  ExprPtr build(G::ComprehensionContext *context) {
    ast::Comprehension built;
    if (context->name()) {
      built.indices.push_back({name(context->name()), nullptr});
    } else {
      DistinctNames distinct("index");
      for (G::IndexContext *index : context->indices()->index())
        built.indices.push_back({distinct.add(name(index->name())), build(index->expr())});
    }
    built.body = build(context->expr());
    return expr(std::move(built), tokens.span(context->start, context->MapsTo()->getSymbol()));
  }

  ExprPtr build(G::LambdaContext *context) {
    return expr(build(context->definition()), tokens.span(context->start));
  }

  ExprPtr bracketed(antlr4::tree::ParseTree *tree) {
    return dispatch<G::GroupContext, G::ListContext, G::RecordContext, G::BlockContext>(
        tree, [&](auto *context) { return build(context); });
  }
  ExprPtr build(G::BracketedContext *context) { return bracketed(context->children[0]); }
  ExprPtr build(G::GroupContext *context) { return build(context->expr()); }

  ExprPtr build(G::ListContext *context) {
    if (!context->For())
      return expr(ast::List{buildAll(context->expr())}, span(context));
    return expr(
        ast::ListMap{build(context->expr(0)), name(context->name()), build(context->expr(1))},
        span(context));
  }

  ExprPtr build(G::RecordContext *context) {
    return expr(ast::Record{fields(context->field(), "field")}, span(context));
  }

  ExprPtr build(G::BlockContext *context) {
    return expr(ast::Block{buildAll<ast::Statement>(limited(context->step(), "statement")),
                           build(context->expr())},
                span(context));
  }

  const Tokens &tokens;
};

} // namespace

std::vector<ast::Statement> buildTree(Grammar::SpecContext &spec, const Tokens &tokens) {
  return TreeBuilder(tokens).build(&spec);
}

} // namespace winnow::syntax
