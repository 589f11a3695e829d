// Changes to Halide's lowered loops that no schedule can ask for.
#ifndef WINNOW_COMPILER_BACKEND_CPU_PASSES_H
#define WINNOW_COMPILER_BACKEND_CPU_PASSES_H

#include "Halide.h"

namespace winnow::backend {

/// `scratch` is the handle that the pipeline passes to `winnow_scratch`.
void addCpuPasses(Halide::Pipeline &pipeline, const Halide::Expr &scratch, bool interleaves);

/// The `halide_buffer_t *` of a pipeline's input or output.
Halide::Expr bufferNamed(const std::string &name, const Halide::Parameter &input = {});

/// Makes the pipeline, whose `inputs` these are, call the function `other` in its place if
/// `condition` holds.
void divertWhen(const Halide::Expr &condition, Halide::Pipeline &pipeline,
                const std::vector<Halide::Argument> &inputs, const std::string &other);

} // namespace winnow::backend

#endif
