// The headers that `winnow lib` writes.
#ifndef WINNOW_COMPILER_DRIVER_HEADERS_H
#define WINNOW_COMPILER_DRIVER_HEADERS_H

#include "compiler/Interface.h"

#include <span>

namespace winnow::driver {

struct LibraryInterface {
  std::string name; ///< A C identifier.
  std::string fileName;
  std::string specName;
  std::string comment;
  Target target;
  std::span<const ExportedKernel> kernels;
};

/// `<name>.h`: a documented declaration of each kernel.
std::string cHeader(const LibraryInterface &library);

/// `<name>.hpp`: a wrapper around each kernel that takes references and throws.
std::string cxxHeader(const LibraryInterface &library);

} // namespace winnow::driver

#endif
