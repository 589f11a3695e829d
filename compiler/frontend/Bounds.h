// What is known at compile time about the size of whole numbers, so that most need no check.
#ifndef WINNOW_COMPILER_FRONTEND_BOUNDS_H
#define WINNOW_COMPILER_FRONTEND_BOUNDS_H

#include "dialect/Support/Terms.h"

namespace winnow::frontend {

/// The least and the greatest value, as if nothing overflowed. The default is any i32.
struct Bounds {
  double low = std::numeric_limits<int32_t>::min();
  double high = std::numeric_limits<int32_t>::max();

  [[nodiscard]] bool fitsI32() const { return low >= Bounds().low && high <= Bounds().high; }
};

class KnownBounds {
public:
  [[nodiscard]] Bounds of(mlir::Value whole) const;
  [[nodiscard]] Bounds ofMap(ir::Fn fn, llvm::ArrayRef<ir::Term> inputs) const;
  /// Of the sum of any of a term's elements along some axes.
  [[nodiscard]] Bounds ofSums(const ir::Term &term, llvm::ArrayRef<ir::Axis> axes) const;
  /// Takes it that `whole` did not overflow.
  void record(mlir::Value whole, Bounds bounds);

private:
  llvm::DenseMap<mlir::Value, Bounds> recorded;
};

} // namespace winnow::frontend

#endif
