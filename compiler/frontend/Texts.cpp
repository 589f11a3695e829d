#include "compiler/frontend/Texts.h"

#include <re2/re2.h>

namespace winnow::frontend {
namespace {

bool areCells(const Object &object) {
  if (const auto *list = object.as<List>())
    return llvm::all_of(list->items, areCells);
  const auto *texts = object.as<Texts>();
  return texts != nullptr && texts->areCells;
}

std::optional<std::string> literalOf(const Object &object) {
  const auto *text = object.as<Text>();
  return text != nullptr ? text->literal() : std::nullopt;
}

Texts stack(Evaluator &e, const List &list) {
  std::vector<std::string> literals;
  for (const Object &item : list.items)
    if (std::optional<std::string> literal = literalOf(item))
      literals.push_back(*literal);
  // One call does for a list of any length, which would otherwise need a kernel.
  if (literals.size() == list.items.size()) {
    auto texts = std::get<Texts>(e.callLibrary("split_texts", {{e.text(joinTexts(literals))}}));
    texts.ids.dims.front()->extent = e.integer(static_cast<int32_t>(literals.size())).term.value;
    return texts;
  }
  List ids;
  for (const Object &item : list.items)
    ids.items.emplace_back(toTexts(e, item).ids);
  return {e.toArray(ids), areCells(list)};
}

Object matches(Evaluator &e, const Object &texts, const Object &pattern) {
  if (!isTextual(texts))
    e.fail("`matches` needs text on its left, not {0}", e.describe(texts));
  Text expression = toText(e, pattern, "a pattern, such as `/https?:/`");
  if (std::optional<std::string> literal = expression.literal())
    if (RE2 compiled(*literal, RE2::Quiet); !compiled.ok())
      e.fail("this pattern is not valid: {0}", compiled.error());
  return e.applyOperator("==",
                         {e.callLibrary("find_pattern", {{texts}, {expression}}), e.integer(1)});
}

Object equality(Evaluator &e, const Object &a, const Object &b) {
  if (literalOf(a) && literalOf(b))
    return e.integer(literalOf(a) == literalOf(b) ? 1 : 0);
  bool areSingle = a.as<Text>() != nullptr && b.as<Text>() != nullptr;
  return e.callLibrary(areSingle ? "text_equal" : "texts_equal", {{a}, {b}});
}

} // namespace

bool isTextual(const Object &object) {
  if (const auto *list = object.as<List>())
    return !list->items.empty() && llvm::all_of(list->items, isTextual);
  return object.as<Text>() != nullptr || object.as<Texts>() != nullptr;
}

Texts toTexts(Evaluator &e, const Object &object) {
  if (const auto *list = object.as<List>())
    return stack(e, *list);
  if (object.as<Text>() == nullptr)
    return e.expect<Texts>(object, "text");
  e.refuseTextsInKernel();
  return {e.toArray(e.callLibrary("text_id", {{object}}))};
}

Text toText(Evaluator &e, const Object &object, const std::string &what) {
  const auto *texts = object.as<Texts>();
  if (texts == nullptr || texts->ids.rank() > 0)
    return e.expect<Text>(object, what);
  e.refuseTextsInKernel();
  return std::get<Text>(e.callLibrary("text_with_id", {{Array(e.toHost(texts->ids, what))}}));
}

Texts numbered(Evaluator &e, mlir::Value count) {
  // The runtime reads the id -1 - n as the number n.
  ir::Axis axis = e.terms.axis(count);
  return {Array(e.terms.sub(e.terms.integer(-1), e.terms.iota(axis)), axis)};
}

std::string joinTexts(llvm::ArrayRef<std::string> texts) {
  std::string joined;
  for (const std::string &text : texts)
    joined += text + '\xFF';
  return joined;
}

Array toElements(Evaluator &e, const Object &object) {
  return isTextual(object) ? toTexts(e, object).ids : e.toArray(object);
}

Object likeElementsOf(const Object &model, Array elements) {
  if (isTextual(model))
    return Texts{std::move(elements), areCells(model)};
  return elements;
}

std::optional<Object> applyToTexts(Evaluator &e, const std::string &symbol,
                                   llvm::ArrayRef<Object> operands) {
  const Object &left = operands.front();
  const Object &right = operands.back();
  if (symbol == "matches")
    return matches(e, left, right);
  if (!isTextual(left) || !isTextual(right))
    return std::nullopt;
  if (symbol == "==" || symbol == "!=")
    return e.applyOperator(symbol, {equality(e, left, right), e.integer(1)});
  if (symbol == "/" && !(areCells(left) && areCells(right)))
    return e.callLibrary("join_path", {{left}, {right}});
  return std::nullopt;
}

void appendToMessage(Evaluator &e, const Object &piece, std::vector<Object> &message) {
  // A check deals only in numbers. The program puts the text in place of an id with these marks.
  if (piece.as<Text>() != nullptr)
    message.push_back(piece);
  else if (isTextual(piece))
    message.insert(message.end(), {e.text("\x02"), toElements(e, piece), e.text("\x03")});
  else
    message.emplace_back(e.toArray(piece));
}

} // namespace winnow::frontend
