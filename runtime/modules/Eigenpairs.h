// The interface of the module that wraps LAPACK.
#ifndef WINNOW_RUNTIME_MODULES_EIGENPAIRS_H
#define WINNOW_RUNTIME_MODULES_EIGENPAIRS_H

namespace winnow::runtime {

struct EigenpairModule {
  /// The `count` largest eigenvalues of a symmetric matrix, rising, and a row of `vectors` for
  /// each. It spoils the matrix, needs room for `size` values, and says whether it succeeded.
  bool (*largest)(double *matrix, int size, int count, double *values, double *vectors) noexcept;
};

extern "C" [[gnu::visibility("default")]] const EigenpairModule winnow_eigenpairs;

} // namespace winnow::runtime

#endif
