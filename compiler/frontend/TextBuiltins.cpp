// The primitives for text, tables and sources. docs/language.md describes them.
#include "compiler/frontend/BuiltinTable.h"
#include "compiler/frontend/Texts.h"

namespace winnow::frontend {
namespace {

using Inputs = llvm::ArrayRef<Object>;

/// The call that reads a table comes before its columns are used, so each new name is added to that
/// call's argument. The runtime numbers the cells of those columns one after another.
Object readTable(Evaluator &e, Inputs inputs) {
  Text wanted = e.text("");
  Object read = e.callLibrary("read_columns", {{toText(e, inputs[0], "the path of a file")},
                                               {e.callLibrary("split_texts", {{wanted}})}});
  ir::Term first = e.toArray(std::get<List>(read).items[0]).term;
  ir::Term rows = e.toArray(std::get<List>(read).items[1]).term;

  auto names = std::make_shared<std::vector<std::string>>();
  Record table;
  table.column = [&e, wanted, first, rows, names](const std::string &name) -> Object {
    auto position = static_cast<int32_t>(llvm::find(*names, name) - names->begin());
    if (position == std::ssize(*names))
      names->push_back(name);
    wanted.value.getDefiningOp<ir::TextOp>().setValue(joinTexts(*names));
    ir::TermBuilder &terms = e.terms;
    ir::Axis row = terms.axis(rows.value);
    ir::Term top = terms.add(first, terms.mul(terms.integer(position), rows));
    return Texts{Array(terms.add(top, terms.iota(row)), row), true};
  };
  return table;
}

Object column(Evaluator &e, Inputs inputs) {
  std::optional<std::string> name = e.expect<Text>(inputs[1], "the name of a column").literal();
  if (!name)
    e.fail("the name of a column must be known when the spec is compiled");
  return e.field(inputs[0], *name);
}

Object sourceNames(Evaluator &e, Inputs inputs) {
  const auto &sources = e.expect<List>(inputs[0], "a list of sources").items;
  if (sources.empty())
    e.fail("there must be at least one source");
  if (e.product == Product::Library)
    return numbered(e, e.integer(static_cast<int32_t>(sources.size())).term.value);
  List names;
  for (auto [position, source] : llvm::enumerate(sources)) {
    const auto *votes = source.as<Array>();
    bool isNamed = votes != nullptr && !votes->source.empty();
    names.items.emplace_back(e.text(isNamed ? votes->source : std::to_string(position)));
  }
  return toTexts(e, names);
}

constexpr auto builtins = std::to_array<BuiltinEntry>({
    {"is_text", 1, 1, [](Evaluator &e, Inputs x) -> Object { return e.boolean(isTextual(x[0])); }},
    {"numbered", 1, 1,
     [](Evaluator &e, Inputs x) -> Object { return numbered(e, e.toSize(e.toArray(x[0]))); }},
    {"has_classes", 0, 0, [](Evaluator &e, Inputs) -> Object { return e.boolean(e.hasClasses()); }},
    {"read_table", 1, 1, readTable},
    {"column", 2, 2, column},
    {"source_names", 1, 1, sourceNames},
});

} // namespace

llvm::ArrayRef<BuiltinEntry> textBuiltins() { return builtins; }

} // namespace winnow::frontend
