// What a kernel computes, as Halide expressions. A schedule turns those into Funcs.
#ifndef WINNOW_COMPILER_BACKEND_ALGORITHM_H
#define WINNOW_COMPILER_BACKEND_ALGORITHM_H

#include "dialect/Support/Stages.h"

#include "Halide.h"

namespace winnow::backend {

/// Coordinates and extents are in the dialect's order, outermost first. Halide's is the reverse.
using Exprs = std::vector<Halide::Expr>;

using Vars = std::vector<Halide::Var>;

/// One variable for each of `rank` axes.
Vars makeVars(size_t rank);

inline Exprs asExprs(const Vars &vars) { return {vars.begin(), vars.end()}; }

template <typename T>
std::vector<T> reversed(std::vector<T> items) {
  std::ranges::reverse(items);
  return items;
}

/// The type of an element in memory, where a bool is a byte and a half-width float its bits.
Halide::Type storageType(mlir::Type element);

class Algorithm {
public:
  /// Gives the element of an array at some coordinates, in its storage type.
  using Reader = std::function<Halide::Expr(const Exprs &)>;

  /// A loop whose last vector may run past its end, but must not read past the end of an array.
  struct Overrun {
    Overrun(const Halide::Expr &position, const Halide::Range &range);

    Halide::Expr position; ///< For the loop: Halide is promised that it stays in range.
    Halide::Expr clamped;
    Halide::Expr isInside;
  };

  /// What a vector that runs past the end of an array may read.
  enum class Padding : uint8_t {
    None,     ///< Nothing: the memory is the caller's.
    LastAxis, ///< Anything along the last axis.
    Rows,     ///< Anything along the first axis.
  };

  /// A Func of zeros, and the update that a schedule adds to it at `target`, over `domain`.
  struct Scatter {
    Halide::Func total;
    Halide::RDom domain;
    Exprs target;
    Halide::Expr update;
  };

  Algorithm(ir::KernelOp kernel, const Halide::Target &target);

  [[nodiscard]] ir::KernelOp kernel() const { return op; }
  [[nodiscard]] std::vector<mlir::Operation *> stages() const;
  /// The pipeline's arguments for the kernel's scalars and input arrays.
  [[nodiscard]] const std::vector<Halide::Argument> &arguments() const { return parameters; }
  [[nodiscard]] const Halide::ImageParam &input(mlir::Value array) const {
    return inputs.at(array);
  }

  Exprs loopExtents(mlir::Operation *stage);
  Exprs extentsOf(mlir::Value array);
  /// The width of a matrix that every stage reads along its rows, and some stage in full.
  std::optional<Halide::Expr> widthIfReadByRows(mlir::Value array);
  /// Tells the compiler the length of an input's rows, which a loop over them gives away.
  void assumeWidth(mlir::Value array, const Halide::Expr &width) { widths[array] = width; }

  /// Has a select compute only the side that it takes. All lanes must share its condition.
  void branchAt(mlir::Operation *select) { branches.insert(select); }

  /// Says where later stages find `array`.
  void place(mlir::Value array, Reader reader, Padding padding) {
    places[array] = {std::move(reader), padding};
  }
  Halide::Expr read(mlir::Value array, const Exprs &coordinates);

  /// A value in the body of `stage` at one position of its loops, in its storage type.
  Halide::Expr evaluate(mlir::linalg::GenericOp stage, mlir::Value value, const Exprs &loops,
                        const std::optional<Overrun> &overrun = std::nullopt);
  /// The domain has the axes that are summed, and with `loopsOverAllAxes` those that stay, too.
  Scatter scatter(ir::ScatterOp stage, bool loopsOverAllAxes);
  Halide::Func scan(ir::ScanOp stage);

private:
  using Known = llvm::DenseMap<mlir::Value, Halide::Expr>;

  Halide::Expr translate(mlir::Value value, const Exprs &loops, Known &known);
  Halide::Expr extract(mlir::tensor::ExtractOp extract, const Exprs &loops, Known &known);
  Halide::Expr scalar(mlir::Value value);
  /// An input of a scatter or a scan at one position of its axes.
  Halide::Expr operand(ir::ArrayOp stage, size_t which, const Exprs &axes);
  [[nodiscard]] Halide::Expr convert(const Halide::Expr &value, mlir::Type from,
                                     mlir::Type to) const;

  ir::KernelOp op;
  bool isCuda;
  bool isOpenCl;
  bool convertsHalves; ///< Whether the target has instructions for f16.
  std::vector<Halide::Argument> parameters;
  Known scalars;
  Known widths;
  llvm::DenseSet<mlir::Operation *> branches;
  std::optional<Overrun> currentOverrun;
  llvm::DenseMap<mlir::Value, Halide::ImageParam> inputs;
  llvm::DenseMap<mlir::Value, std::pair<Reader, Padding>> places;
};

/// Whether `stage` makes a matrix of which one other stage reads each element once. Such a stage
/// has come over from an earlier kernel, and is best computed where it is read.
bool feedsOneMap(mlir::Operation *stage);

Halide::Expr identityOf(ir::Reduction kind, Halide::Type type);
/// The variables of a domain, innermost first.
std::vector<Halide::VarOrRVar> loopsOf(const Halide::RDom &domain);
/// Makes a domain over the ranges of the undefined `positions`, and puts its variables there.
Halide::RDom fillWithDomain(Exprs &positions, const Halide::Region &ranges);
/// `element`, tied to `domain`: Halide would not loop over a domain that a definition never
/// mentions.
Halide::Expr over(const Halide::RDom &domain, const Halide::Expr &element);
/// One step of a reduction. It keeps IEEE meaning, so Halide cannot reorder it.
Halide::Expr combine(ir::Reduction kind, const Halide::Expr &total, const Halide::Expr &element);

} // namespace winnow::backend

#endif
