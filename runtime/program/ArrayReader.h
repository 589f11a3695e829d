// Loads an NPY or IDX file into a tensor, converting and checking its numbers on the way.
#ifndef WINNOW_RUNTIME_PROGRAM_ARRAYREADER_H
#define WINNOW_RUNTIME_PROGRAM_ARRAYREADER_H

#include "runtime/core/Abi.h"

namespace winnow::runtime {

/// Gives `tensor` one row per entry along the file's first axis. `rank` is 1, for one number per
/// row, or 2. `type` is f32, f64, or i32 for whole numbers.
void readArray(WinnowContext &context, const char *path, WinnowType type, int rank, Tensor &tensor);

} // namespace winnow::runtime

#endif
