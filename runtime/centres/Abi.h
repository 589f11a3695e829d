// The searches for the centre of rankings and of trees. Exported kernels may call them, so they
// need only the C library. The standard library describes each, and core/Abi.h the conventions.
#ifndef WINNOW_RUNTIME_CENTRES_ABI_H
#define WINNOW_RUNTIME_CENTRES_ABI_H

#include "runtime/core/Abi.h"

namespace winnow::runtime {
extern "C" {

WinnowStatus winnow_first_bad_ranking(WinnowContext *, const Tensor *orders, std::int32_t *vote);
WinnowStatus winnow_kemeny(WinnowContext *, const Tensor *orders, const Tensor *weights,
                           std::int32_t isTop, Tensor *centres);

WinnowStatus winnow_first_bad_head(WinnowContext *, const Tensor *heads, const Tensor *offsets,
                                   std::int32_t *vote);
WinnowStatus winnow_best_trees(WinnowContext *, const Tensor *heads, const Tensor *offsets,
                               const Tensor *weights, Tensor *centres);
}
} // namespace winnow::runtime

#endif
