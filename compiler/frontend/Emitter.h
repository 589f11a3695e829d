// Where the front end is in the spec and in the IR, and the checks of types, shapes and values.
#ifndef WINNOW_COMPILER_FRONTEND_EMITTER_H
#define WINNOW_COMPILER_FRONTEND_EMITTER_H

#include "compiler/frontend/Bounds.h"
#include "compiler/frontend/Object.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

#include <map>

namespace winnow::frontend {

/// Turns the locations of IR back into places in the spec.
using Places = llvm::DenseMap<mlir::Location, Span>;

/// What encloses the expression being evaluated.
struct Surroundings {
  ir::Axes axes;                    ///< Of comprehensions and batched calls, outermost first.
  std::vector<ir::Term> branches;   ///< The conditions under which its value is used.
  std::vector<ir::Term> turns;      ///< The count of each `iterate`, and the part of a stream.
  std::optional<Array> epoch, step; ///< What schedules follow.
  std::optional<Array> batchRows;   ///< The position in the data of each row of the batch.
  bool isLearning = false;          ///< In a model's `apply`, during a step of training.
  bool isInPart = false;            ///< In what is done for each part of a stream.
};

/// Builds the body of one function.
class Emitter {
public:
  Emitter(mlir::Block &body, Places &places);

  // Places and errors. A fault inside the library is reported at the user's call.

  void moveTo(const Span &span);
  [[nodiscard]] const Span &here() const { return current; }
  [[noreturn]] void fail(const std::string &message) const;
  template <typename... Values>
  [[noreturn]] void fail(const char *format, const Values &...values) const {
    fail(llvm::formatv(format, values...).str());
  }
  /// "`name` is not ...", with the nearest of `known` as a suggestion.
  [[noreturn]] void failUnknown(const std::string &message, const std::string &name,
                                llvm::ArrayRef<std::string> known) const;
  [[nodiscard]] std::string describe(const Object &object) const;

  // Sizes.

  /// Gives a size a name for messages. Two sizes with names are never taken to be equal.
  void nameSize(mlir::Value size, const std::string &name) { sizeNames[size] = name; }
  /// The one size that both must be, checked now or when the program runs. `context` is the start
  /// of a sentence about the mismatch.
  mlir::Value unify(mlir::Value a, mlir::Value b, llvm::function_ref<std::string()> context);
  /// Axes for combining arrays element by element. One of lower rank lines up with the last axes.
  ir::Axes commonAxes(llvm::ArrayRef<Array> arrays);
  /// An axis of a comprehension. Without a size, the first subscript that uses it gives it one.
  ir::Axis indexAxis(const std::string &name, mlir::Value size);
  [[nodiscard]] bool hasSize(ir::Axis axis) const { return !unsized.contains(axis); }
  mlir::Value toSize(const Array &array);

  // Arrays.

  Array number(double value) { return terms.constant(builder.getF64Type(), value); }
  Array integer(int32_t value) { return terms.integer(value); }
  Array boolean(bool value) { return terms.constant(builder.getI1Type(), value ? 1 : 0); }
  Array convert(const Array &array, mlir::Type element);
  /// Whole numbers become floats, and floats keep their type.
  Array toFloat(const Array &array);
  /// Applies `fn` element by element, after bringing the operands to one type.
  Array apply(ir::Fn fn, llvm::ArrayRef<Array> operands);
  Array reduce(ir::Reduction kind, const Array &array);
  /// Applies `addUp`, which sums along some of `axes`, so that whole numbers cannot wrap round.
  ir::Term sums(const ir::Term &term, llvm::ArrayRef<ir::Axis> axes,
                llvm::function_ref<ir::Term(const ir::Term &)> addUp);
  /// An array with a row for each of `items`.
  Array stack(llvm::ArrayRef<Array> items);
  /// A missing index keeps its dimension.
  Array subscript(const Array &array, llvm::ArrayRef<std::optional<Array>> indices);
  /// A tensor for the runtime, with the enclosing axes that it varies along as first dimensions.
  mlir::Value materialize(const Array &array);
  /// The same array as a tensor in memory, with axes of its own.
  Array stored(const Array &array);
  /// The value of a single number on the host.
  mlir::Value toHost(const Array &array, const std::string &what);

  // Run-time checks.

  /// Stops the program, naming the row, wherever `condition` is false and its branch is taken.
  void require(const Array &condition, llvm::ArrayRef<Object> message);
  Text text(llvm::StringRef value) { return {terms.text(value).value}; }
  /// `labels`, checked to be classes.
  Array checkLabels(const Array &labels, mlir::Value classes);

  mlir::OpBuilder builder;
  ir::TermBuilder terms;
  mlir::Type real;              ///< The type of a float that nothing else gives a type.
  bool checksArguments = false; ///< A mismatch of sizes is then the caller's fault.
  Surroundings around;
  std::vector<Span> calls;

private:
  [[nodiscard]] std::string describeSize(mlir::Value size) const;
  mlir::Type commonType(llvm::ArrayRef<Array> arrays, bool needsFloat);
  ir::Term position(const Array &index, llvm::ArrayRef<ir::Axis> axes, ir::Axis dim,
                    const Array &array);
  /// `items[position]`, by a comparison for each item.
  Array choose(const Array &position, llvm::ArrayRef<Array> items);
  ir::Term wholeMap(ir::Fn fn, llvm::ArrayRef<ir::Term> inputs);
  void requireToFit(const ir::Term &exact, llvm::StringRef message);
  void giveSize(ir::Axis axis, mlir::Value size);
  void appendPlace(const ir::Term &condition, llvm::SmallVectorImpl<ir::Term> &message);

  Places &places;
  Span current;
  KnownBounds bounds;
  llvm::DenseMap<mlir::Value, std::string> sizeNames;
  llvm::DenseMap<ir::Axis, std::string> indexNames;
  llvm::DenseSet<ir::Axis> unsized;
  llvm::DenseSet<ir::Axis> inferred; ///< Index axes whose size the spec does not state.
};

} // namespace winnow::frontend

#endif
