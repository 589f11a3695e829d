// What executables call for graphs and their embeddings. The standard library describes each
// function, and core/Abi.h the conventions.
#ifndef WINNOW_RUNTIME_GRAPHS_ABI_H
#define WINNOW_RUNTIME_GRAPHS_ABI_H

#include "runtime/core/Abi.h"

namespace winnow::runtime {
extern "C" {

WinnowStatus winnow_distinct_edges(WinnowContext *, const Tensor *src, const Tensor *dst,
                                   const Tensor *weight, Tensor *newSrc, Tensor *newDst,
                                   Tensor *newWeight);
WinnowStatus winnow_path_lengths(WinnowContext *, const Tensor *src, const Tensor *dst,
                                 const Tensor *weight, std::int32_t nodes, const Tensor *sources,
                                 Tensor *lengths);
WinnowStatus winnow_path_parents(WinnowContext *, const Tensor *src, const Tensor *dst,
                                 const Tensor *weight, std::int32_t nodes, std::int32_t root,
                                 Tensor *parents);
WinnowStatus winnow_connected_parts(WinnowContext *, const Tensor *src, const Tensor *dst,
                                    const Tensor *weight, std::int32_t nodes, Tensor *parts);

WinnowStatus winnow_lay_out_tree(WinnowContext *, const Tensor *src, const Tensor *dst,
                                 const Tensor *weight, std::int32_t nodes, std::int32_t dimensions,
                                 double epsilon, Tensor *points, double *scale);
WinnowStatus winnow_big_distances(WinnowContext *, const Tensor *points, const Tensor *rows,
                                  Tensor *distances);
WinnowStatus winnow_big_digits(WinnowContext *, const Tensor *points, Tensor *digits);

WinnowStatus winnow_largest_eigenpairs(WinnowContext *, const Tensor *matrix, std::int32_t count,
                                       Tensor *values, Tensor *vectors);
}
} // namespace winnow::runtime

#endif
