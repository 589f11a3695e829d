// The syntax tree of a spec.
#ifndef WINNOW_COMPILER_SYNTAX_AST_H
#define WINNOW_COMPILER_SYNTAX_AST_H

#include "compiler/syntax/Source.h"

#include <cstdint>
#include <memory>
#include <variant>

namespace winnow::ast {

struct Expr;
struct Statement;
using ExprPtr = std::unique_ptr<Expr>;

struct Name {
  std::string text;
  Span span;
};

/// `f32[N, 10]`. Each size is a Name (`_` for any size) or an Integer.
struct Type {
  Name element;
  std::vector<ExprPtr> sizes;
  Span span;
};

/// `name: type = fallback`
struct Parameter {
  Name name;
  std::optional<Type> type;
  ExprPtr fallback;
};

/// `name: value` in a record or a call; an argument by position has an empty name.
struct Field {
  Name name;
  ExprPtr value;
};

// Expressions.

struct Integer {
  std::int32_t value;
};
struct Real {
  double value;
};
struct Boolean {
  bool value;
};
struct Text {
  std::string value;
};
/// `a + b`, `-a`, `not a`. The operator is as spelled: + - * / // % ^ == != < <= > >= and or not
/// matches. A pattern between slashes is a Text.
struct Operation {
  Name symbol;
  std::vector<ExprPtr> operands;
};
/// `if condition then yes else no`
struct Conditional {
  ExprPtr condition, yes, no;
};
struct Call {
  ExprPtr callee;
  std::vector<Field> arguments;
};
/// `base[i, j]`. A null index is `:`, which keeps its axis.
struct Subscript {
  ExprPtr base;
  std::vector<ExprPtr> indices;
};
/// `base.name`
struct Member {
  ExprPtr base;
  Name name;
};
/// `[a, b]`
struct List {
  std::vector<ExprPtr> items;
};
/// `[item for name in list]`
struct ListMap {
  ExprPtr item;
  Name name;
  ExprPtr list;
};
/// `{ x: a, y: b }`
struct Record {
  std::vector<Field> fields;
};
/// `i => body` or `(i < 3, j) => body`: an array, element by element. A size may be null.
struct Comprehension {
  struct Index {
    Name name;
    ExprPtr size;
  };
  std::vector<Index> indices;
  ExprPtr body;
};
/// `fn(x, y) = body` or `fn(x, y) { ... }`
struct Lambda {
  std::vector<Parameter> parameters;
  ExprPtr body;
};
/// `{ statements; result }`, where each statement is a `let`, a Require, a Print or a Train.
struct Block {
  std::vector<Statement> statements;
  ExprPtr result;
};

struct Expr {
  std::variant<Integer, Real, Boolean, Text, Name, Operation, Conditional, Call, Subscript, Member,
               List, ListMap, Record, Comprehension, Lambda, Block>
      node;
  Span span;
};

// Statements.

/// `import "file.wn"`
struct Import {
  std::string path;
};
/// `param name: type = fallback`, with at least one of the two.
struct Param {
  Parameter parameter;
};
/// `classes count` or `classes ham, spam`
struct Classes {
  struct Class {
    Name name;
    bool isQuoted; ///< It is then only text, and defines no name.
  };
  ExprPtr count;
  std::vector<Class> names;
};
/// `let name = value`, and likewise `data`, `noise`, `source` and `model`. Only `model` takes
/// several names. A source's `class if condition` is a Conditional that otherwise gives -1.
struct Binding {
  enum class Kind : std::uint8_t { Let, Data, Noise, Source, Model };
  Kind kind;
  std::vector<Name> names;
  ExprPtr value;
};
/// `fn name(parameters) = body`, and likewise `loss` and `schedule`.
struct Function {
  enum class Kind : std::uint8_t { Plain, Loss, Schedule };
  Kind kind;
  Name name;
  Lambda definition;
};
/// `extern fn name(parameters) -> type, type`: a function of the runtime. `extern io fn` has
/// effects and exists only in executables.
struct Extern {
  bool hasEffects;
  Name name;
  std::vector<Parameter> parameters;
  std::vector<Type> results;
};
/// `report value` or `report name = value`
struct Report {
  std::optional<Name> name;
  ExprPtr value;
};
/// `write value to path`
struct Write {
  ExprPtr value, path;
};
/// `print a, b`
struct Print {
  std::vector<ExprPtr> pieces;
};
/// `require condition, "message", value`
struct Require {
  ExprPtr condition;
  std::vector<ExprPtr> message;
};
/// The lines between the braces of `train` or `export kernel`. Only `minimize` is required.
struct Clauses {
  ExprPtr select, minimize, ignore;
  std::vector<Field> remembered;

  // Only `train` has the rest.
  ExprPtr optimizer, batch, augment, validate, patience;
  std::vector<Field> refreshed;
  std::vector<Statement> afterEpoch; ///< Report and Print statements.
};
/// `train a, b on data for count epochs { clauses }`
struct Train {
  std::vector<Name> models;
  ExprPtr data, epochs;
  Clauses clauses;
};
/// `export kernel name(parameters) { clauses }` or `export kernel name(parameters) = value`
struct Export {
  Name name;
  std::vector<Parameter> parameters;
  std::variant<Clauses, ExprPtr> body;
};

struct Statement {
  std::variant<Import, Param, Classes, Binding, Function, Extern, Report, Write, Print, Require,
               Train, Export>
      node;
  Span span;
  /// The comment lines directly above it, or else the comment that ends its first line, without
  /// their `# `.
  std::string comment;
};

struct Module {
  std::unique_ptr<SourceFile> source;
  std::string comment; ///< The comment that opens the file.
  std::vector<Statement> statements;
};

} // namespace winnow::ast

#endif
