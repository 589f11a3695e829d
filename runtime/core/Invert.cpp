// The inverse of a noise matrix, remembered for as long as the matrix stays the same.
#include "runtime/core/Context.h"

#include <Eigen/Core>

#include <cstdint>
#include <limits>
#include <memory>

namespace winnow::runtime {
namespace {

template <typename Real>
using Matrix = Eigen::Matrix<Real, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
using MatrixView = Eigen::Map<Matrix<double>>;

template <typename Real>
auto viewOf(const Tensor &tensor) {
  return Eigen::Map<Matrix<Real>, Eigen::Unaligned, Eigen::OuterStride<>>(
      tensor.data<Real>(), tensor.extent(0), tensor.extent(1), tensor.rowStride());
}

double infinityNorm(const MatrixView &matrix) {
  return matrix.cwiseAbs().rowwise().sum().maxCoeff();
}

/// Gauss-Jordan elimination with partial pivoting; false if a pivot is zero. Eigen's own
/// decompositions allocate as they go, and abort when they cannot.
bool invertInPlace(MatrixView &matrix, Eigen::Index *pivots) {
  const Eigen::Index size = matrix.rows();
  for (Eigen::Index step = 0; step < size; ++step) {
    if (matrix.col(step).tail(size - step).cwiseAbs().maxCoeff(&pivots[step]) == 0)
      return false;
    pivots[step] += step;
    matrix.row(step).swap(matrix.row(pivots[step]));
    const double pivot = std::exchange(matrix(step, step), 1);
    matrix.row(step) /= pivot;
    for (Eigen::Index row = 0; row < size; ++row) {
      if (row == step || matrix(row, step) == 0)
        continue;
      const double factor = std::exchange(matrix(row, step), 0);
      matrix.row(row) -= factor * matrix.row(step);
    }
  }
  for (Eigen::Index step = size - 1; step >= 0; --step)
    matrix.col(step).swap(matrix.col(pivots[step]));
  return true;
}

/// The head of a result slot's memo. The matrix, its inverse and the pivots follow it.
struct Memo {
  static std::size_t bytesFor(Eigen::Index size) {
    return sizeof(Memo) + size * (2 * size * sizeof(double) + sizeof(Eigen::Index));
  }

  double *numbers() { return reinterpret_cast<double *>(this + 1); }
  MatrixView matrix() { return {numbers(), size, size}; }
  MatrixView inverse() { return {numbers() + size * size, size, size}; }
  Eigen::Index *pivots() { return reinterpret_cast<Eigen::Index *>(numbers() + 2 * size * size); }

  void factor() {
    MatrixView result = inverse();
    result = matrix();
    conditioning = 0;
    if (result.allFinite() && invertInPlace(result, pivots()) && result.allFinite())
      conditioning = 1 / (infinityNorm(matrix()) * infinityNorm(result));
  }

  Eigen::Index size = 0;
  double conditioning = 0;
};

template <typename Real>
WinnowStatus invert(WinnowContext &context, const Tensor &matrix, Tensor &inverse,
                    double &conditioning) {
  const auto given = viewOf<Real>(matrix);
  auto *memo = inverse.memo.data<Memo>();
  if (!memo || memo->size != given.rows() || memo->matrix() != given.template cast<double>()) {
    if (!inverse.memo.reserve(Memo::bytesFor(given.rows())))
      return context.failToAllocate();
    memo = std::construct_at(inverse.memo.data<Memo>(), Memo{.size = given.rows()});
    memo->matrix() = given.template cast<double>();
    memo->factor();
  }

  // Rounding can leave a tiny pivot where a singular matrix should have had a zero.
  auto result = viewOf<Real>(inverse);
  result = memo->inverse().cast<Real>();
  const bool isUsable =
      memo->conditioning >= std::numeric_limits<double>::epsilon() && result.allFinite();
  conditioning = isUsable ? memo->conditioning : 0;
  if (!isUsable)
    result.setZero();
  return WINNOW_OK;
}

} // namespace

WinnowStatus winnow_invert(WinnowContext *context, const Tensor *matrix, Tensor *inverse,
                           double *conditioning) {
  if (matrix->rank() != 2 || matrix->extent(0) != matrix->extent(1))
    return context->fail(WINNOW_BAD_DATA, "only a square matrix has an inverse, not one of shape ",
                         matrix->shape());
  if (const WinnowStatus status =
          winnow_resize(context, inverse, matrix->type(), 2, matrix->shape().data()))
    return status;
  *conditioning = 1;
  if (matrix->size() == 0)
    return WINNOW_OK;
  return matrix->type() == WINNOW_F32 ? invert<float>(*context, *matrix, *inverse, *conditioning)
                                      : invert<double>(*context, *matrix, *inverse, *conditioning);
}

} // namespace winnow::runtime
