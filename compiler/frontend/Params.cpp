#include "compiler/frontend/Params.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/xxhash.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <map>

namespace winnow::frontend {
namespace {

Param::Literal literalOf(const ast::Expr &expr, int sign = 1) {
  if (const auto *integer = std::get_if<ast::Integer>(&expr.node))
    return sign * integer->value;
  if (const auto *real = std::get_if<ast::Real>(&expr.node))
    return sign * real->value;
  if (const auto *boolean = std::get_if<ast::Boolean>(&expr.node); boolean && sign > 0)
    return boolean->value;
  if (const auto *text = std::get_if<ast::Text>(&expr.node); text && sign > 0)
    return text->value;
  const auto *negation = std::get_if<ast::Operation>(&expr.node);
  if (negation == nullptr || negation->symbol.text != "-" || negation->operands.size() != 1)
    throw SpecError(expr.span, "the default of a param must be a plain number, text, true or "
                               "false; use `let` for a value that is computed");
  return literalOf(*negation->operands.front(), -sign);
}

Param::Type typeOf(const ast::Type &type) {
  using enum Param::Type;
  static const std::map<std::string, Param::Type> types{{"i32", Integer}, {"real", Real},
                                                        {"f32", Real},    {"f64", Real},
                                                        {"bool", Bool},   {"text", Text}};
  auto found = types.find(type.element.text);
  if (found == types.end() || !type.sizes.empty())
    throw SpecError(type.span, "a param must be i32, real, bool or text");
  return found->second;
}

Param describe(const ast::Parameter &declared, const std::string &help) {
  if (declared.name.text == "help" || declared.name.text == "version" ||
      declared.name.text == "target")
    throw SpecError(declared.name.span,
                    "`--" + declared.name.text + "` is taken; give this param another name");
  Param param{.name = declared.name.text, .type = {}, .fallback = {}, .help = help};
  if (declared.fallback) {
    param.fallback = literalOf(*declared.fallback);
    param.type = static_cast<Param::Type>(param.fallback->index());
  }
  if (!declared.type)
    return param;
  Param::Type stated = typeOf(*declared.type);
  if (param.fallback && stated == Param::Type::Real && param.type == Param::Type::Integer)
    param.fallback = static_cast<double>(std::get<std::int32_t>(*param.fallback));
  else if (param.fallback && stated != param.type)
    throw SpecError(declared.fallback->span, "this default is not " + declared.type->element.text);
  param.type = stated;
  return param;
}

/// Paths do not count, so a spec can be moved.
std::string digestOf(const Sources &sources) {
  std::string text;
  for (const auto &module : sources.files)
    text += module->source->text + '\0';
  for (const SourceFile &file : sources.library.files())
    text += file.text + '\0';
  return llvm::utohexstr(llvm::xxh3_64bits(text));
}

} // namespace

std::vector<Param> paramsOf(const Sources &sources) {
  std::vector<Param> params;
  std::vector<Span> places;
  std::map<std::string, size_t> positions;
  for (const auto &modules : {sources.ownModules(), sources.library.modulesWithParams()}) {
    for (const ast::Module *module : modules) {
      for (const ast::Statement &statement : module->statements) {
        const auto *declared = std::get_if<ast::Param>(&statement.node);
        if (declared == nullptr)
          continue;
        Param param = describe(declared->parameter, statement.comment);
        auto own = params.begin() + static_cast<std::ptrdiff_t>(
                                        positions.emplace(param.name, params.size()).first->second);
        if (own == params.end()) {
          params.push_back(param);
          places.push_back(declared->parameter.name.span);
        } else if (own->type != param.type) {
          throw SpecError(places[own - params.begin()],
                          "every program has the param `" + param.name +
                              "`; a spec may change its default but not its type");
        } else if (own->help.empty()) {
          own->help = param.help;
        }
      }
    }
  }
  return params;
}

std::string manifestOf(const Sources &sources) {
  static constexpr std::array typeNames{"i32", "f64", "bool", "text"};
  auto params = nlohmann::json::array();
  for (const Param &param : paramsOf(sources)) {
    nlohmann::json entry{{"name", param.name},
                         {"type", typeNames[static_cast<size_t>(param.type)]},
                         {"help", param.help}};
    if (param.fallback)
      std::visit([&](const auto &value) { entry["default"] = value; }, *param.fallback);
    params.push_back(entry);
  }
  const ast::Module &spec = sources.spec();
  return nlohmann::json{{"name", spec.source->path.stem().string()},
                        {"help", spec.comment},
                        {"params", params},
                        {"digest", digestOf(sources)}}
      .dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

} // namespace winnow::frontend
