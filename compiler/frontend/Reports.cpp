#include "compiler/frontend/Reports.h"

#include "compiler/frontend/Texts.h"

namespace winnow::frontend {
namespace {

/// `report accuracy(m, test)` and `report data.size` name themselves.
std::string impliedName(const ast::Expr &expr) {
  if (const auto *name = std::get_if<ast::Name>(&expr.node))
    return name->text;
  if (const auto *member = std::get_if<ast::Member>(&expr.node))
    return member->name.text;
  const auto *call = std::get_if<ast::Call>(&expr.node);
  return call != nullptr ? impliedName(*call->callee) : "";
}

void claimName(Evaluator &e, const std::string &name) {
  if (name.empty())
    e.fail("this figure needs a name, as in `report total = ...`");
  if (name == "curves" || !e.figures.insert(name).second)
    e.fail("there is already a figure called `{0}`; give this one its own name, as in "
           "`report {0}_2 = ...`",
           name);
}

/// What `as_view` gives.
bool isView(const Record &record) {
  const Object *show = record.find("show");
  return show != nullptr && show->as<Function>() != nullptr;
}

void reportView(Evaluator &e, const std::string &name, const Record &view) {
  if (const Object *figure = view.find("figure"))
    reportFigure(e, name, *figure);
  else
    claimName(e, name);
  if (e.product != Product::GradientCheck)
    e.call(*view.find("show"), {{e.text(name)}});
}

} // namespace

void report(Evaluator &e, const ast::Report &statement, Scope &scope) {
  const std::optional<ast::Name> &given = statement.name;
  Object value = e.evaluate(*statement.value, scope);
  e.moveTo(given ? given->span : statement.value->span);
  const std::string name = given ? given->text : impliedName(*statement.value);
  const auto *record = value.as<Record>();
  if (record == nullptr || record->column) {
    reportFigure(e, name, value);
  } else if (isView(*record)) {
    reportView(e, name, *record);
  } else {
    for (auto [part, field] : llvm::zip(record->names, record->values))
      reportFigure(e, given ? given->text + "_" + part : part, field);
  }
}

void reportFigure(Evaluator &e, const std::string &name, const Object &value) {
  claimName(e, name);
  Array figure = toElements(e, value);
  if (e.product == Product::GradientCheck)
    return;
  if (isTextual(value) || figure.rank() > 0) {
    e.callRuntime(isTextual(value) ? "report_texts" : "report_array",
                  {e.text(name).value, e.materialize(figure)});
    return;
  }
  Array number = e.convert(Array(e.toHost(figure, name)), e.builder.getF64Type());
  e.callRuntime("report_scalar", {e.text(name).value, number.term.value,
                                  e.integer(figure.element().isF32() ? 1 : 0).term.value,
                                  e.integer(figure.mayBeMissing ? 1 : 0).term.value});
}

} // namespace winnow::frontend
