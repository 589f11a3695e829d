// Evaluates a spec at compile time. Calls are inlined as they are met, and what cannot be known
// until the program runs is left behind as IR.
#ifndef WINNOW_COMPILER_FRONTEND_EVALUATOR_H
#define WINNOW_COMPILER_FRONTEND_EVALUATOR_H

#include "compiler/Interface.h"
#include "compiler/frontend/Budget.h"
#include "compiler/frontend/Emitter.h"
#include "compiler/frontend/Params.h"

#include <deque>
#include <set>

namespace winnow::frontend {

struct Scope {
  /// Computed on first use, so that a kernel evaluates only the declarations that it needs.
  using Deferred = std::function<Object()>;
  struct InProgress {};

  Scope *parent = nullptr;
  std::map<std::string, std::variant<Object, Deferred, InProgress>, std::less<>> names;

  void define(const std::string &name, Object value) { names[name] = std::move(value); }
};

/// One evaluator builds one function: the program, or an exported kernel.
class Evaluator : public Emitter {
public:
  Evaluator(const Sources &sources, Product product, mlir::Block &body, Places &places,
            Budget &budget);

  Scope &newScope(Scope &parent) {
    return scopes.emplace_back(Scope{.parent = &parent, .names = {}});
  }
  Object lookUp(const std::string &name, Scope &scope);
  Object evaluate(const ast::Expr &expr, Scope &scope);
  Array evaluateArray(const ast::Expr &expr, Scope &scope) {
    return toArray(evaluate(expr, scope));
  }
  /// Runs a statement that may stand in a block.
  void execute(const ast::Statement &statement, Scope &scope);
  Object evaluate(const ast::Binding &binding, Scope &scope);

  Object call(const Object &callee, const Arguments &arguments);
  Object callLibrary(const std::string &name, const Arguments &arguments);
  Function makeFunction(const std::string &name, Function::Kind kind, const ast::Lambda &definition,
                        Scope &scope);
  Function makeExtern(const ast::Extern &declaration);
  Object applyOperator(const std::string &symbol, llvm::ArrayRef<Object> operands);

  /// Numbers stay as they are; a noise model gives its matrix, a schedule its current value, and a
  /// list of arrays their stack. A table's cells are read as numbers.
  Array toArray(const Object &object);
  Noise toNoise(const Object &object);
  template <typename T>
  const T &expect(const Object &object, const std::string &what) {
    if (const auto *value = object.as<T>())
      return *value;
    fail("expected {0}, not {1}", what, describe(object));
  }
  Object field(const Object &object, const std::string &name);
  /// The element type that a type's name stands for; null for `real`, which is any float.
  mlir::Type elementNamed(const std::string &name);

  [[nodiscard]] bool isOnGpu() const { return ir::targetsGpu(body.getParentOp()); }
  mlir::Value classCount();
  void setClasses(const ast::Classes &declaration);
  [[nodiscard]] bool knowsClasses() const { return classes || classesDeclaration != nullptr; }
  /// Whether the classes can be known without reading data that may come later.
  [[nodiscard]] bool hasClasses() const;
  void refuseTextsInKernel() const;
  /// 23 random bits for each position of the enclosing axes, keyed by the seed, step and call.
  Array randomBits();
  /// `array` as something that gradients can be taken with respect to.
  Array makeVariable(const Array &array);
  std::vector<Array> gradients(const Array &objective, llvm::ArrayRef<Array> variables);
  void callRuntime(llvm::StringRef name, mlir::ValueRange arguments);

  const Product product;
  Scope *globals = nullptr; ///< The spec's own names.
  mlir::Value classes;
  std::optional<Array> seed; ///< A kernel's own; a program's is a param.
  int32_t randomCalls = 0;
  int32_t trainings = 0;         ///< Keeps the shuffles of each apart from those of the others.
  std::set<std::string> figures; ///< The names that have been reported.

private:
  void declare(const ast::Module &module, Scope &scope);
  void declare(const ast::Statement &statement, Scope &scope);
  /// What a scope holds under `name`, without a copy; null if none does.
  const Object *find(const std::string &name, Scope &scope);
  /// Evaluates `expr` into `storage`, unless it names something that is already stored.
  const Object &borrow(const ast::Expr &expr, Scope &scope, Object &storage);
  Object evaluateNode(const ast::Expr &expr, Scope &scope);
  void requireWithinBudget() const;
  Object classNames();
  Array asSource(const Object &value, const std::string &name);
  Object evaluateParam(const Param &param);
  Object atTopLevel(llvm::function_ref<Object()> compute);
  Array evaluateSchedule(const Function &schedule);
  void print(const ast::Print &statement, Scope &scope);

  Object evaluate(const ast::Conditional &conditional, const Span &span, Scope &scope);
  Object evaluate(const ast::Call &expr, const Span &span, Scope &scope);
  Object evaluate(const ast::Subscript &expr, const Span &span, Scope &scope);
  Object evaluate(const ast::ListMap &expr, const Span &span, Scope &scope);
  Object evaluate(const ast::Comprehension &expr, const Span &span, Scope &scope);
  Object evaluate(const ast::Operation &expr, const Span &span, Scope &scope);

  mlir::Block &body;
  Budget &budget;
  const Library &standard;
  std::deque<Scope> scopes;
  Scope *library = nullptr;
  const ast::Classes *classesDeclaration = nullptr;
  const ast::Classes *namedClasses = nullptr;
  int32_t variableCount = 0;
};

/// The functions and constants that the compiler supplies.
void defineBuiltins(Evaluator &evaluator, Scope &scope);
std::vector<std::string> builtinNames();

} // namespace winnow::frontend

#endif
