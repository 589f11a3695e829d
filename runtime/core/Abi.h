// What generated code calls, in executables and in libraries alike.
//
// Every function takes the context first. One that returns a WinnowStatus has, when it fails, left
// its message in the context, and generated code returns that status at once. Results come last, as
// pointers: a scalar result is stored through its pointer, an array result is a slot to resize.
#ifndef WINNOW_RUNTIME_CORE_ABI_H
#define WINNOW_RUNTIME_CORE_ABI_H

#include "winnow/winnow.h"

#include <cstdint>

namespace winnow::runtime {

/// A slot: an array whose memory grows as needed and is kept from call to call. Its last axis is
/// contiguous. So are the others, unless it borrows the caller's padded rows.
struct Tensor;

/// The instruction sets that each kernel is compiled for, best last. The last, of Zen 4 and
/// Sapphire Rapids, is only for kernels that count bits.
enum class Isa : std::uint8_t { Baseline, Avx2, Avx512, Avx512Popcount };
inline constexpr int isaCount = 4;

/// A Halide pipeline that computes one tile, through its argv entry point. Its arguments are the
/// scratch handle, the tile (begin and extent along axis 0, then along axis 1; four i32), the
/// scalars, the inputs (whole) and the outputs (cropped to the tile).
using Pipeline = int (*)(void **arguments);

/// A fused kernel. Its outputs are cut into tiles along their first `tiledAxes` (0 to 2) axes.
struct Kernel {
  Pipeline variants[isaCount]; ///< Null where it was not compiled.
  std::int32_t tiledAxes;
  std::int32_t tilesPerThread; ///< Fewer tiles than this are not worth another thread.
  std::int32_t scalarCount;
  std::int32_t inputCount;
  std::int32_t outputCount;
  std::int32_t partialCount; ///< This many last outputs have one entry per tile along axis 0.
};

/// What a launch covers. Tiles depend on shapes alone, so results ignore the thread count.
struct Grid {
  std::int32_t extent[2];
  std::int32_t tile[2];
};

extern "C" {

/// Starts a call of the generated function that `key` (any address) stands for. Resolves a null
/// context, clears its error, and gives that function's `slotCount` slots in this context.
WinnowStatus winnow_enter(WinnowContext *given, const void *key, std::int32_t slotCount,
                          WinnowContext **context, Tensor ***slots);

/// Gives `tensor` a type and shape, and leaves its contents undefined.
WinnowStatus winnow_resize(WinnowContext *, Tensor *tensor, WinnowType type, std::int32_t rank,
                           const std::int32_t *extents);
WinnowStatus winnow_copy(WinnowContext *, const Tensor *from, Tensor *to);
/// A copy of `from`, with row `positions[n]` replaced by row n of `rows`. If `to` is `from`, no
/// other row is touched. The positions must be in range.
WinnowStatus winnow_replace_rows(WinnowContext *, const Tensor *from, const Tensor *positions,
                                 const Tensor *rows, Tensor *to);
/// Likewise for a matrix of floats, but each row is added. `positions` has the shape of `rows`
/// without its last axis. They may repeat, and are clamped.
WinnowStatus winnow_add_rows(WinnowContext *, const Tensor *from, const Tensor *positions,
                             const Tensor *rows, Tensor *to);
/// Exchanges the memory and shapes of two slots that borrow nothing.
WinnowStatus winnow_swap(WinnowContext *, Tensor *a, Tensor *b);
/// Frees a slot's memory, once a program has no more use for it.
WinnowStatus winnow_release(WinnowContext *, Tensor *tensor);
std::int32_t winnow_extent(const Tensor *tensor, std::int32_t axis);
/// The address of one element. Indices are clamped, and an empty tensor reads as zero.
const void *winnow_element(const Tensor *tensor, const std::int32_t *indices);

/// Runs `kernel` on every tile of `grid`. `arguments` points to the scalars, then holds the input
/// and output tensors, which are already resized. With partial outputs there is at least one tile.
WinnowStatus winnow_launch(WinnowContext *, const Kernel *kernel, const Grid *grid,
                           void *const *arguments);

/// A message is built piece by piece, then raised: `winnow_raise` returns `status`.
WinnowStatus winnow_say_text(WinnowContext *, const char *text);
WinnowStatus winnow_say_number(WinnowContext *, double number);
WinnowStatus winnow_raise(WinnowContext *, WinnowStatus status);

/// Makes `tensor` show the caller's array, which is copied only if kernels cannot read it in place.
WinnowStatus winnow_bind_input(WinnowContext *, const WinnowArray *array, const char *name,
                               WinnowType type, std::int32_t rank, Tensor *tensor);
/// Makes the next resize of `tensor` check the caller's array and, where it can, borrow it. With a
/// null `array` the tensor uses its own memory. Follows every `winnow_bind_input` of the call.
WinnowStatus winnow_bind_output(WinnowContext *, const WinnowArray *array, const char *name,
                                Tensor *tensor);
/// Copies `tensor` to the array that it is bound to, unless it borrowed it.
WinnowStatus winnow_deliver(WinnowContext *, Tensor *tensor);

/// The position of the value that a stable ascending sort of `values` (f32 or f64, one axis) puts
/// at `place`, which is clamped; 0 if there are none. NaN sorts last, and -0 equals 0. O(n).
WinnowStatus winnow_nth_smallest_on_host(WinnowContext *, const Tensor *values, std::int32_t place,
                                         std::int32_t *position);
/// All the positions, as i32, in that order.
WinnowStatus winnow_sorted_positions(WinnowContext *, const Tensor *values, Tensor *positions);
/// For each row n, as i32: 1 if, for some column k, `values[n, k] - offsets[n]` is among the
/// `counts[groups[n], k]` largest of its group, and otherwise 0. Ties go to the earlier row, and a
/// group out of range has no top. It reads each row once.
WinnowStatus winnow_in_top_of_group(WinnowContext *, const Tensor *values, const Tensor *offsets,
                                    const Tensor *groups, const Tensor *counts, Tensor *chosen);
/// The positions, as i32 and in order, at which `mask` holds.
WinnowStatus winnow_positions(WinnowContext *, const Tensor *mask, Tensor *positions);
/// The inverse of a square f32 or f64 matrix, in its type but computed in f64, and an estimate of
/// its reciprocal condition number: 0, with an inverse of zeros, if it is singular or not finite.
/// A matrix that is unchanged since the last call with this result slot is not factored again.
WinnowStatus winnow_invert(WinnowContext *, const Tensor *matrix, Tensor *inverse,
                           double *conditioning);
}

} // namespace winnow::runtime

#endif
