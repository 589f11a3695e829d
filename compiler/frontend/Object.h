// What an expression evaluates to at compile time. Only arrays and text exist at run time;
// functions, records and lists are gone by then.
#ifndef WINNOW_COMPILER_FRONTEND_OBJECT_H
#define WINNOW_COMPILER_FRONTEND_OBJECT_H

#include "compiler/syntax/Ast.h"
#include "dialect/Support/Terms.h"

#include <functional>

namespace winnow::frontend {

struct Object;

/// Its copies share what it captures, which may be other closures, and so on.
template <typename Input>
class Closure {
public:
  Closure() = default;
  template <typename Callable>
    requires(!std::same_as<Callable, Closure>)
  Closure(Callable callable) : shared(std::make_shared<Body>(std::move(callable))) {}

  explicit operator bool() const { return shared != nullptr; }
  auto operator()(const Input &input) const { return (*shared)(input); }

private:
  using Body = std::function<Object(const Input &)>;
  std::shared_ptr<const Body> shared;
};

/// A number is an array with no dimensions. Besides `dims`, the term may vary along the axes of the
/// comprehensions and batched calls around it, which is how code for one example runs on many.
struct Array {
  ir::Term term;
  ir::Axes dims;
  mlir::Value bound;         ///< If set, every element is known to lie in [0, bound).
  std::string source;        ///< The name of the `source` statement whose votes these are, if any.
  bool mayBeMissing = false; ///< NaN then stands for no value, and is not a fault.

  Array() = default;
  Array(ir::Term term, llvm::ArrayRef<ir::Axis> dims = {}, mlir::Value bound = nullptr)
      : term(std::move(term)), dims(dims), bound(bound) {}

  [[nodiscard]] mlir::Type element() const { return term.element(); }
  [[nodiscard]] size_t rank() const { return dims.size(); }
  [[nodiscard]] bool isFloat() const { return !element().isInteger(); }
  [[nodiscard]] bool isInteger() const { return element().isInteger(32); }
  [[nodiscard]] bool isBool() const { return element().isInteger(1); }
  /// Literals, params and what follows from them alone. Such a float is computed in f64 and takes
  /// the type of the array that it meets.
  [[nodiscard]] bool isOnHost() const { return !ir::isTensor(term.value); }
  /// The term with the last of `axes` for its dimensions.
  [[nodiscard]] ir::Term along(llvm::ArrayRef<ir::Axis> axes) const {
    return term.renamed(dims, axes.take_back(rank()));
  }
};

struct Text {
  mlir::Value value;

  [[nodiscard]] std::optional<std::string> literal() const;
};

/// An array of text, as the ids that the runtime knows its elements by.
struct Texts {
  Array ids;
  bool areCells = false; ///< From a table, and so read as numbers where numbers are needed.
};

struct List {
  std::vector<Object> items;
};

struct Record {
  std::vector<std::string> names;
  std::vector<Object> values;
  /// Set in a table, which has whatever other columns the spec asks for.
  Closure<std::string> column = {};

  [[nodiscard]] const Object *find(std::string_view name) const;
  void set(const std::string &name, Object value);
};

/// A matrix that is known to be a noise model, and what else the library knows of it.
struct Noise {
  Array matrix;
  Record extras;
};

struct Argument;
using Arguments = std::vector<Argument>;

struct Function {
  using Kind = ast::Function::Kind;
  std::string name;
  Kind kind = Kind::Plain;
  Closure<Arguments> apply;
  const ast::Lambda *definition = nullptr; ///< Null if the compiler supplies it.
};

struct Object : std::variant<Array, Text, Texts, List, Record, Noise, Function> {
  using variant::variant;

  template <typename T>
  [[nodiscard]] const T *as() const {
    return std::get_if<T>(this);
  }
};

struct Argument {
  Object value;
  ast::Name name = {}; ///< Empty if it is given by position.
};

/// Applies `change` to whatever nested lists and records hold, in order.
Object mapLeaves(Object object, llvm::function_ref<Object(const Object &)> change);
/// Likewise, to the arrays only.
Object mapArrays(const Object &object, llvm::function_ref<Object(const Array &)> change);
/// Like `mapArrays`, for a change that only moves elements, and so suits the ids of text too.
Object mapElements(const Object &object, llvm::function_ref<Array(const Array &)> change);
std::vector<Array> arraysIn(const Object &object);
/// `object` with its arrays replaced, in order.
Object withArrays(const Object &object, llvm::ArrayRef<Array> arrays);

} // namespace winnow::frontend

#endif
