// Changes to Halide's lowered GPU code that no schedule can ask for.
#ifndef WINNOW_COMPILER_BACKEND_GPU_PASSES_H
#define WINNOW_COMPILER_BACKEND_GPU_PASSES_H

#include "Halide.h"

namespace winnow::backend {

/// `blockCounts` has the number of blocks along each axis of the grid.
void addGpuPasses(Halide::Pipeline &pipeline, const std::vector<Halide::Expr> &blockCounts);

/// Makes a lowered pipeline launch its device functions through `winnow_gpu_run`, with `handle`,
/// and need nothing from Halide's runtime, which keeps a context and memory of its own.
void launchThroughRuntime(Halide::Module &module, const Halide::Expr &handle);

} // namespace winnow::backend

#endif
