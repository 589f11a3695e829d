#include "runtime/modules/Eigenpairs.h"

#include <cblas.h>
#include <lapacke.h>

#include <new>
#include <vector>

namespace winnow::runtime {
namespace {

bool largest(double *matrix, int size, int count, double *values, double *vectors) noexcept try {
  // With more, the result would depend on their number.
  openblas_set_num_threads(1);
  std::vector<lapack_int> supports(2 * static_cast<std::size_t>(size));
  lapack_int found = 0;
  return LAPACKE_dsyevr(LAPACK_COL_MAJOR, 'V', 'I', 'L', size, matrix, size, 0, 0, size - count + 1,
                        size, 0, &found, values, vectors, size, supports.data()) == 0 &&
         found == count;
} catch (const std::bad_alloc &) {
  return false;
}

} // namespace

const EigenpairModule winnow_eigenpairs{largest};

} // namespace winnow::runtime
