// The headers of NPY and IDX files, which both come before a plain run of numbers.
#ifndef WINNOW_RUNTIME_FILES_ARRAYHEADER_H
#define WINNOW_RUNTIME_FILES_ARRAYHEADER_H

#include "runtime/core/Tensor.h"
#include "runtime/files/InputFile.h"

#include <bit>
#include <cstdint>
#include <string>
#include <vector>

namespace winnow::runtime {

struct ArrayHeader {
  std::string type; ///< As NumPy names it, by kind and bytes: `f4`, `u1`.
  std::endian byteOrder = std::endian::little;
  bool isColumnMajor = false;
  std::vector<std::int64_t> shape;
};

/// Whether a file that has not been read from is NPY.
inline bool isNpy(InputFile &file) { return file.continuesWith('\x93'); }
/// Likewise for NPY or IDX.
inline bool isArray(InputFile &file) { return isNpy(file) || file.continuesWith('\0'); }

/// Tells the format from the first bytes, and leaves `file` at the first number.
ArrayHeader readArrayHeader(InputFile &file);

/// What an NPY file holds before the elements of `tensor`.
std::string npyHeaderFor(const Tensor &tensor);

} // namespace winnow::runtime

#endif
