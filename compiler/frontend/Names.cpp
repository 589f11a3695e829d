#include "compiler/frontend/Names.h"

#include "compiler/frontend/BuiltinTable.h"

#include "llvm/ADT/ScopeExit.h"
#include "llvm/Support/SaveAndRestore.h"

namespace winnow::frontend {
namespace {

std::vector<ast::Name> namesDeclaredBy(const ast::Statement &statement) {
  using Names = std::vector<ast::Name>;
  return std::visit(llvm::makeVisitor([](const ast::Param &s) { return Names{s.parameter.name}; },
                                      [](const ast::Binding &s) { return s.names; },
                                      [](const ast::Classes &s) {
                                        Names names;
                                        for (const auto &[name, isQuoted] : s.names)
                                          if (!isQuoted)
                                            names.push_back(name);
                                        return names;
                                      },
                                      [](const ast::Function &s) { return Names{s.name}; },
                                      [](const ast::Extern &s) { return Names{s.name}; },
                                      [](const auto &) { return Names(); }),
                    statement.node);
}

class NameChecker {
public:
  explicit NameChecker(const Library &library) {
    for (const std::string &name : builtinNames())
      show(name);
    for (const auto &table : {learningBuiltins(), textBuiltins()})
      for (const BuiltinEntry &builtin : table)
        show(builtin.name);
    for (const auto &[name, file] : library.names())
      show(name);
  }

  /// Checks files that share one set of top-level names, and leaves those names visible.
  void checkFiles(llvm::ArrayRef<const ast::Module *> modules) {
    std::map<std::string, Span> declared;
    auto declare = [&](const std::string &key, const std::string &what, const Span &span) {
      if (auto [first, isNew] = declared.try_emplace(key, span); !isNew)
        throw SpecError(span, what + " is already defined",
                        {{.span = first->second, .message = "the first definition is here"}});
    };
    for (const auto &module : modules) {
      for (const ast::Statement &statement : module->statements) {
        for (const ast::Name &name : namesDeclaredBy(statement)) {
          declare(name.text, "`" + name.text + "`", name.span);
          show(name.text);
          if (std::holds_alternative<ast::Binding>(statement.node))
            later.insert_or_assign(name.text, name.span);
        }
        if (std::holds_alternative<ast::Classes>(statement.node))
          declare("classes", "the number of classes", statement.span);
        if (const auto *kernel = std::get_if<ast::Export>(&statement.node))
          declare("kernel " + kernel->name.text, "the kernel `" + kernel->name.text + "`",
                  kernel->name.span);
      }
    }
    globalCount = visible.size();
    for (const auto &module : modules) {
      for (const ast::Statement &statement : module->statements) {
        if (std::holds_alternative<ast::Extern>(statement.node) && !module->source->isLibrary)
          throw SpecError(statement.span, "only the standard library declares runtime functions");
        check(statement);
        for (const ast::Name &name : namesDeclaredBy(statement))
          later.erase(name.text);
      }
    }
  }

private:
  void show(const std::string &name) {
    positions[name].push_back(visible.size());
    visible.push_back(name);
  }

  /// Forgets the names that are shown while it lives.
  auto nest() {
    return llvm::make_scope_exit([this, size = visible.size()] {
      for (; visible.size() > size; visible.pop_back())
        positions[visible.back()].pop_back();
    });
  }

  static void requireAmong(const ast::Name &name, llvm::ArrayRef<std::string> known,
                           const std::string &problem) {
    if (llvm::is_contained(known, name.text))
      return;
    std::optional<std::string> nearest = nearestName(name.text, known);
    throw SpecError(name.span, "`" + name.text + "` " + problem +
                                   (nearest ? "; did you mean `" + *nearest + "`?" : ""));
  }

  void check(const ast::Name &name) {
    const std::vector<size_t> &found = positions[name.text];
    if (found.empty())
      requireAmong(name, visible, "is not defined");
    auto pending = later.find(name.text);
    bool isLocal = found.back() >= globalCount;
    if (pending != later.end() && !isLocal && !isDeferred)
      throw SpecError(name.span, "`" + name.text + "` is used before it is defined",
                      {{.span = pending->second, .message = "its definition is here"}});
  }

  void check(const ast::ExprPtr &expr) {
    if (expr)
      std::visit([&](const auto &node) { check(node); }, expr->node);
  }

  template <typename T>
  void check(const std::vector<T> &items) {
    for (const T &item : items)
      check(item);
  }

  template <typename... T>
  void checkAll(const T &...parts) {
    (check(parts), ...);
  }

  void check(const ast::Parameter &parameter) {
    static const std::vector<std::string> types{"real",  "f16",  "bf16",  "f32",  "f64",  "i32",
                                                "class", "bool", "noise", "text", "texts"};
    check(parameter.fallback);
    if (parameter.type) {
      requireAmong(parameter.type->element, types, "is not a type");
      for (const ast::ExprPtr &size : parameter.type->sizes)
        if (const auto *symbol = std::get_if<ast::Name>(&size->node))
          show(symbol->text);
    }
    show(parameter.name.text);
  }

  void check(const ast::Lambda &lambda) {
    auto nested = nest();
    llvm::SaveAndRestore deferred(isDeferred, true);
    checkAll(lambda.parameters, lambda.body);
  }

  void check(const ast::Comprehension &comprehension) {
    auto nested = nest();
    for (const auto &index : comprehension.indices)
      check(index.size);
    for (const auto &index : comprehension.indices)
      show(index.name.text);
    check(comprehension.body);
  }

  void check(const ast::ListMap &map) {
    auto nested = nest();
    check(map.list);
    show(map.name.text);
    check(map.item);
  }

  void check(const ast::Block &block) {
    auto nested = nest();
    for (const ast::Statement &statement : block.statements) {
      check(statement);
      for (const ast::Name &name : namesDeclaredBy(statement))
        show(name.text);
    }
    check(block.result);
  }

  void checkMemories(const std::vector<ast::Field> &memories) {
    for (const ast::Field &memory : memories) {
      check(memory);
      show(memory.name.text);
    }
  }

  void check(const ast::Train &train) {
    const ast::Clauses &clauses = train.clauses;
    checkAll(train.models, train.data, train.epochs, clauses.batch, clauses.patience);
    auto nested = nest();
    show("epoch");
    show("step");
    check(clauses.optimizer);
    checkMemories(clauses.remembered);
    checkMemories(clauses.refreshed);
    checkAll(clauses.validate, clauses.afterEpoch);
    show("batch");
    checkAll(clauses.augment, clauses);
  }

  void check(const ast::Export &kernel) {
    auto nested = nest();
    llvm::SaveAndRestore deferred(isDeferred, true);
    check(kernel.parameters);
    if (const auto *clauses = std::get_if<ast::Clauses>(&kernel.body))
      checkMemories(clauses->remembered);
    std::visit([&](const auto &body) { check(body); }, kernel.body);
  }

  void check(const ast::Function &function) {
    const std::vector<ast::Parameter> &parameters = function.definition.parameters;
    if (function.kind == ast::Function::Kind::Loss && parameters.size() < 2)
      throw SpecError(function.name.span, "a loss takes logits and a label first, as in `loss " +
                                              function.name.text + "(z: real[K], y: class)`");
    if (function.kind == ast::Function::Kind::Schedule)
      for (const ast::Parameter &parameter : parameters)
        if (!parameter.fallback)
          requireAmong(parameter.name, {"epoch", "step"},
                       "is neither `epoch` nor `step`, which are what a schedule follows");
    check(function.definition);
  }

  void check(const ast::Statement &statement) {
    std::visit([&](const auto &node) { check(node); }, statement.node);
  }
  void check(const ast::Field &node) { check(node.value); }
  void check(const ast::Operation &node) { check(node.operands); }
  void check(const ast::Conditional &node) { checkAll(node.condition, node.yes, node.no); }
  void check(const ast::Call &node) { checkAll(node.callee, node.arguments); }
  void check(const ast::Subscript &node) { checkAll(node.base, node.indices); }
  void check(const ast::Member &node) { check(node.base); }
  void check(const ast::List &node) { check(node.items); }
  void check(const ast::Record &node) { check(node.fields); }
  void check(const ast::Classes &node) { check(node.count); }
  void check(const ast::Binding &node) { check(node.value); }
  void check(const ast::Report &node) { check(node.value); }
  void check(const ast::Write &node) { checkAll(node.value, node.path); }
  void check(const ast::Print &node) { check(node.pieces); }
  void check(const ast::Require &node) { checkAll(node.condition, node.message); }
  void check(const ast::Clauses &node) { checkAll(node.ignore, node.select, node.minimize); }
  /// Literals, imports, params and runtime functions use no names.
  template <typename Leaf>
  void check(const Leaf & /*leaf*/) {}

  std::vector<std::string> visible;
  llvm::StringMap<std::vector<size_t>> positions; ///< Of each name in `visible`.
  size_t globalCount = 0;
  std::map<std::string, Span> later; ///< Top-level values that are not defined yet.
  bool isDeferred = false;           ///< In code that runs only when it is called.
};

} // namespace

void checkNames(const Sources &sources) {
  NameChecker(sources.library).checkFiles(sources.ownModules());
}

void checkNames(const Library &library) { NameChecker(library).checkFiles(library.allModules()); }

} // namespace winnow::frontend
