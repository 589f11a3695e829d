// Array ops seen as formulas over named axes. The front end and every rewrite build IR this way,
// so that only this file deals with subscripts and the order of dimensions.
#ifndef WINNOW_DIALECT_SUPPORT_TERMS_H
#define WINNOW_DIALECT_SUPPORT_TERMS_H

#include "dialect/Support/Scalars.h"

#include <deque>

namespace winnow::ir {

struct AxisInfo {
  unsigned age; ///< A result's dimensions are ordered by it, oldest outermost.
  mlir::Value extent;
};
using Axis = AxisInfo *;
using Axes = llvm::SmallVector<Axis, 4>;

/// A tensor with an axis for each dimension, or a host scalar. It is constant along other axes.
struct Term {
  mlir::Value value;
  Axes axes;

  Term() = default;
  Term(mlir::Value value, llvm::ArrayRef<Axis> axes = {}) : value(value), axes(axes) {}

  [[nodiscard]] mlir::Type element() const { return mlir::getElementTypeOrSelf(value); }
  [[nodiscard]] bool has(Axis axis) const { return llvm::is_contained(axes, axis); }
  [[nodiscard]] bool hasAny(llvm::ArrayRef<Axis> some) const {
    return llvm::any_of(some, [&](Axis axis) { return has(axis); });
  }
  [[nodiscard]] bool is(double constant) const { return constantValue(value) == constant; }
  [[nodiscard]] Term renamed(llvm::ArrayRef<Axis> from, llvm::ArrayRef<Axis> to) const;
  bool operator==(const Term &other) const { return value == other.value && axes == other.axes; }
};

/// An axis and the position to take along it.
struct Binding {
  Axis axis;
  Term index;
};

/// An array op with names for its axes.
struct Node {
  mlir::Operation *op;
  Axes axes;
  Axes indexed;
  llvm::SmallVector<Term, 3> inputs;
  Term result;

  /// The function of a `winnow.map`.
  [[nodiscard]] std::optional<Fn> fn() const;
  [[nodiscard]] bool isSum() const;
  /// The axes that a reduction or a scatter runs over.
  [[nodiscard]] Axes dropped() const;
  /// The positions that a gather reads or a scatter writes.
  [[nodiscard]] llvm::SmallVector<Binding> bindings() const;
};

/// The axes of some terms, each once, oldest first.
Axes axesOf(llvm::ArrayRef<Term> terms);
Axes without(llvm::ArrayRef<Axis> axes, llvm::ArrayRef<Axis> unwanted);

/// Whether `op` is a matrix product: a sum, along one axis, of the product of two matrices.
bool isContraction(mlir::Operation *op);

/// Builds array ops at an OpBuilder's insertion point, simplifying as it goes.
class TermBuilder {
public:
  TermBuilder(mlir::OpBuilder &builder, mlir::Location loc) : builder(builder), loc(loc) {}

  /// Builds just before `op`, with its location.
  void moveTo(mlir::Operation *op);

  Axis axis(mlir::Value extent);
  Axes axes(mlir::ValueRange extents);
  /// New axes with the extents of `others`.
  Axes axesLike(llvm::ArrayRef<Axis> others);

  /// Constants go at the start of the function, so any op may use them.
  Term constant(mlir::Type type, double value);
  Term like(const Term &term, double value) { return constant(term.element(), value); }
  Term integer(int32_t value) { return constant(builder.getI32Type(), value); }
  Term text(llvm::StringRef value);
  Term iota(Axis axis);

  Term map(Fn fn, llvm::ArrayRef<Term> inputs);
  Term cast(const Term &term, mlir::Type element);
  Term add(const Term &a, const Term &b) { return map(Fn::Add, {a, b}); }
  Term sub(const Term &a, const Term &b) { return map(Fn::Sub, {a, b}); }
  Term mul(const Term &a, const Term &b) { return map(Fn::Mul, {a, b}); }
  Term div(const Term &a, const Term &b) { return map(Fn::Div, {a, b}); }
  Term select(const Term &condition, const Term &yes, const Term &no) {
    return map(Fn::Select, {condition, yes, no});
  }
  Term ceilDiv(const Term &a, const Term &b);
  Term inRange(const Term &index, mlir::Value extent);
  Term isFinite(const Term &term);

  /// The axes that stay keep their order in `term`, unless `layout` lists them in another.
  Term reduce(Reduction kind, const Term &term, llvm::ArrayRef<Axis> over,
              llvm::ArrayRef<Axis> layout = {});
  Term gather(const Term &source, llvm::ArrayRef<Binding> bindings);
  /// Sums `updates` along `over`, into the new axes of `bindings`.
  Term scatter(const Term &updates, llvm::ArrayRef<Axis> over, llvm::ArrayRef<Binding> bindings);
  Term scan(const Term &term, Axis along, bool reverse);
  void require(const Term &condition, llvm::ArrayRef<Term> message, bool ofCall = false);

  /// The op of `node` again, on other inputs.
  Term rebuild(const Node &node, llvm::ArrayRef<Term> inputs);

  /// A tensor whose dimensions are exactly `dimensions`.
  mlir::Value materialize(const Term &term, llvm::ArrayRef<Axis> dimensions);
  /// A term with no axes, as a host scalar.
  mlir::Value toHost(const Term &term);

  /// Names the axes of `op` afresh. Inputs that are mere copies are replaced by their sources.
  Node open(ArrayOp op);
  /// The array op that defines `term`, in the term's own axes.
  std::optional<Node> open(const Term &term);
  /// Points the uses of a node's result at `term`, and returns the value that they now use.
  mlir::Value replace(const Node &node, const Term &term);

  mlir::OpBuilder &builder;
  mlir::Location loc;

private:
  std::optional<Term> simplify(Fn fn, llvm::ArrayRef<Term> inputs);
  Term buildMap(Fn fn, llvm::ArrayRef<Term> inputs, mlir::Type element);
  Node open(ArrayOp op, Axes axes);

  template <typename Op, typename... Attributes>
  Term create(mlir::Type element, llvm::ArrayRef<Term> inputs, llvm::ArrayRef<Axis> all,
              llvm::ArrayRef<Axis> result, llvm::ArrayRef<Axis> indexed, Attributes... attributes);

  std::deque<AxisInfo> storage;
};

} // namespace winnow::ir

#endif
