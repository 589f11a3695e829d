// Runs several turns of an innermost loop side by side.
//
// A processor looks only some dozens of instructions ahead. Where each step of a turn waits for the
// one before, as in a polynomial or a running sum, its vector units would mostly be idle.
#ifndef WINNOW_COMPILER_BACKEND_CPU_INTERLEAVE_H
#define WINNOW_COMPILER_BACKEND_CPU_INTERLEAVE_H

#include "Halide.h"

namespace winnow::backend {

/// It takes loops of one vector store. Only the order of a running sum's additions changes.
std::unique_ptr<Halide::Internal::IRMutator> interleavingPass();

} // namespace winnow::backend

#endif
