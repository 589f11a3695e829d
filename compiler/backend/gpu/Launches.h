#ifndef WINNOW_COMPILER_BACKEND_GPU_LAUNCHES_H
#define WINNOW_COMPILER_BACKEND_GPU_LAUNCHES_H

#include "Halide.h"

namespace winnow::backend {

/// Makes a lowered pipeline launch its device functions through `winnow_gpu_run`, with `handle`,
/// and need nothing from Halide's runtime, which keeps a context and memory of its own.
void launchThroughRuntime(Halide::Module &module, const Halide::Expr &handle);

} // namespace winnow::backend

#endif
