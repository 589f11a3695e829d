// What code generated for a GPU calls, besides core/Abi.h, whose conventions it shares.
//
// A device slot is a Tensor whose elements live on the device. It is made, copied and freed only by
// the functions here; `winnow_swap` and `winnow_extent` work on it too. Work is queued in order on
// one stream, and nothing waits for the device unless it says so.
#ifndef WINNOW_RUNTIME_GPU_ABI_H
#define WINNOW_RUNTIME_GPU_ABI_H

#include "runtime/core/Abi.h"

#include <cstddef>

namespace winnow::runtime {

/// The fault log holds this many f64: the kind of the first fault, then the numbers in its message.
inline constexpr int faultLogSize = 8;
/// What each element of the log holds until there is a fault.
inline constexpr double noFault = -1e300;
/// In the message of a fault, it stands for the next of the log's numbers.
inline constexpr char numberMark = 1;

extern "C" {

/// Follows `winnow_enter`. Opens the device the first time, or says why it cannot.
WinnowStatus winnow_gpu_begin(WinnowContext *, WinnowDevice kind);
/// Ends a call that has gone well. It waits, and reports a logged fault, only in an executable or
/// if some array is in host memory.
WinnowStatus winnow_gpu_end(WinnowContext *);

/// Like their namesakes in core/Abi.h. Even a tensor with no rows has one that may be read.
WinnowStatus winnow_gpu_resize(WinnowContext *, Tensor *tensor, WinnowType type, std::int32_t rank,
                               const std::int32_t *extents);
WinnowStatus winnow_gpu_copy(WinnowContext *, const Tensor *from, Tensor *to);
WinnowStatus winnow_gpu_release(WinnowContext *, Tensor *tensor);

/// Copies between a host slot and a device slot. A download waits for the device, and fails with
/// the logged fault if there is one.
WinnowStatus winnow_gpu_upload(WinnowContext *, const Tensor *host, Tensor *device);
WinnowStatus winnow_gpu_download(WinnowContext *, const Tensor *device, Tensor *host);

/// Runs `kernel.variants[0]` once, for the whole grid; a tile is a block of threads. The pipeline's
/// arguments are a handle for `winnow_gpu_run`; the extent and the number of tiles along axis 0,
/// then along axis 1 (four i32); the scalars; the inputs; and the outputs. In an output each tiled
/// axis is split in two, the tile's number and then the position in the tile; the pipeline writes
/// nothing past the extent. A partial output is left as it is. An empty grid is treated as by
/// `winnow_launch`.
WinnowStatus winnow_gpu_launch(WinnowContext *, const Kernel *kernel, const Grid *grid,
                               void *const *arguments);
/// Called by a pipeline for each device function, with Halide's conventions: `sizes` ends with 0,
/// and an argument that is a buffer is a halide_buffer_t whose `device` is set. `source` is PTX or
/// OpenCL C, ends with a zero byte, and keeps its address, as does `name`. Returns 0, or else fails
/// the launch.
int winnow_gpu_run(void *handle, const char *source, const char *name, int blocksX, int blocksY,
                   int blocksZ, int threadsX, int threadsY, int threadsZ, int sharedBytes,
                   const std::size_t *sizes, void *const *arguments, const std::int8_t *isBuffer);

/// The launches and copies between these are one step of training, which may be held back and
/// replayed as a graph. Scalars, grids and addresses may differ from one step to the next, and now
/// and then so may the list of launches.
WinnowStatus winnow_gpu_begin_step(WinnowContext *);
WinnowStatus winnow_gpu_end_step(WinnowContext *);

/// The number that stands for `message`, which keeps its address, in the fault log.
WinnowStatus winnow_gpu_fault_kind(WinnowContext *, const char *message, std::int32_t *kind);
/// Makes `log` show the context's fault log, which a kernel then updates in place.
WinnowStatus winnow_gpu_fault_log(WinnowContext *, Tensor *log);
/// Copies `log` to the context's fault log, unless it shows it.
WinnowStatus winnow_gpu_keep_fault_log(WinnowContext *, const Tensor *log);

/// Like their namesakes in core/Abi.h. An array on the device is used in place or refused, and one
/// in host memory is copied. An input of type WINNOW_I32 gains a last axis for the 32-bit words of
/// each element, low word first: 1 for i32, and 2 for an i64 array on the device.
WinnowStatus winnow_gpu_bind_input(WinnowContext *, const WinnowArray *array, const char *name,
                                   WinnowType type, std::int32_t rank, Tensor *tensor);
WinnowStatus winnow_gpu_bind_output(WinnowContext *, const WinnowArray *array, const char *name,
                                    Tensor *tensor);
WinnowStatus winnow_gpu_deliver(WinnowContext *, Tensor *tensor);
}

} // namespace winnow::runtime

#endif
