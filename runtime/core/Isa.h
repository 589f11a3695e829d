// Which instruction set to use on this machine.
#ifndef WINNOW_RUNTIME_CORE_ISA_H
#define WINNOW_RUNTIME_CORE_ISA_H

#include "runtime/core/Abi.h"

namespace winnow::runtime {

/// The best instruction set that the processor supports: x86-64-v3 for Avx2, v4 for Avx512. The
/// environment variable WINNOW_ISA (`baseline`, `avx2` or `avx512`), read once, caps it.
Isa hostIsa();

} // namespace winnow::runtime

#endif
