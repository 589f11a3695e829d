// How a shared library describes its kernels to a caller that reads no C header.
#ifndef WINNOW_COMPILER_MANIFEST_H
#define WINNOW_COMPILER_MANIFEST_H

#include "compiler/Interface.h"

#include <span>

namespace winnow {

/// JSON, as docs/embedding.md describes it.
std::string libraryManifest(std::span<const ExportedKernel> kernels, Target target);

} // namespace winnow

#endif
