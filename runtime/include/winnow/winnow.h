/* What every library made by `winnow lib` shares: arrays, contexts and statuses. */
#ifndef WINNOW_WINNOW_H
#define WINNOW_WINNOW_H

/* This is C. NOLINTBEGIN(modernize-*, performance-enum-size) */
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum WinnowStatus {
  WINNOW_OK = 0,
  WINNOW_BAD_DATA = 1,      /* a value is wrong: a NaN, a label out of range, a diverged loss */
  WINNOW_BAD_ARGUMENT = 2,  /* the call is wrong: a null pointer, a type, a shape */
  WINNOW_OUT_OF_MEMORY = 3, /* on the host or on the device */
  WINNOW_DEVICE_FAILED = 4  /* there is no usable GPU or driver, or it refused the work */
} WinnowStatus;

typedef enum WinnowType {
  WINNOW_BOOL = 0, /* one byte, 0 or 1 */
  WINNOW_I32 = 1,
  WINNOW_F32 = 2,
  WINNOW_F64 = 3,
  WINNOW_I64 = 4, /* accepted wherever a kernel takes WINNOW_I32 */
  WINNOW_F16 = 5, /* IEEE half precision */
  WINNOW_BF16 = 6 /* bfloat16: the upper half of an f32 */
} WinnowType;

/* Where an array's elements are. */
typedef enum WinnowDevice {
  WINNOW_HOST = 0,
  WINNOW_CUDA = 1,  /* `data` is a device pointer */
  WINNOW_OPENCL = 2 /* `data` is a cl_mem, and the array starts where that does */
} WinnowDevice;

enum { WINNOW_MAX_RANK = 6 };

/* Ranks that mark an array as one that cannot be described. A kernel given it says why. */
enum { WINNOW_UNSUPPORTED_TYPE = -1, WINNOW_UNSUPPORTED_DEVICE = -2 };

/* A view of the caller's memory. Strides count elements, not bytes. */
typedef struct WinnowArray {
  void *data;
  WinnowType type;
  int32_t rank;
  int64_t shape[WINNOW_MAX_RANK];
  int64_t strides[WINNOW_MAX_RANK];
  WinnowDevice device;
} WinnowArray;

/* A row-major array with no gaps. Kernels never write to their inputs, so those may be const. */
static inline WinnowArray winnow_array(const void *data, WinnowType type, int32_t rank,
                                       const int64_t *shape) {
  WinnowArray array = {(void *)data, type, rank, {0}, {0}, WINNOW_HOST};
  uint64_t stride = 1; /* unsigned, so that a shape which kernels refuse may wrap */
  for (int32_t axis = rank <= WINNOW_MAX_RANK ? rank - 1 : -1; axis >= 0; --axis) {
    array.shape[axis] = shape[axis];
    array.strides[axis] = (int64_t)stride;
    stride *= (uint64_t)shape[axis];
  }
  return array;
}

static inline WinnowArray winnow_scalar(const void *data, WinnowType type) {
  const WinnowArray array = {(void *)data, type, 0, {0}, {0}, WINNOW_HOST};
  return array;
}

static inline WinnowArray winnow_vector(const void *data, WinnowType type, int64_t length) {
  return winnow_array(data, type, 1, &length);
}

/* A matrix whose rows start `stride` elements apart. */
static inline WinnowArray winnow_padded_matrix(const void *data, WinnowType type, int64_t rows,
                                               int64_t columns, int64_t stride) {
  const WinnowArray array = {(void *)data, type, 2, {rows, columns}, {stride, 1}, WINNOW_HOST};
  return array;
}

static inline WinnowArray winnow_matrix(const void *data, WinnowType type, int64_t rows,
                                        int64_t columns) {
  return winnow_padded_matrix(data, type, rows, columns, columns);
}

/* Marks an array as being in a device's memory: `winnow_on(WINNOW_CUDA, winnow_vector(...))`. */
static inline WinnowArray winnow_on(WinnowDevice device, WinnowArray array) {
  array.device = device;
  return array;
}

/* Lets kernels run on the caller's threads. `run` calls `task(closure, i)` once for each i in
 * [0, count), in any order and on any threads, and returns when all are done. */
typedef struct WinnowThreadPool {
  void (*run)(void *pool, int32_t count, void (*task)(void *closure, int32_t i), void *closure);
  void *pool;
  int32_t threads;
} WinnowThreadPool;

/* Owns the working memory of kernels and the last error. One thread uses a context at a time.
 * Wherever a context is expected, NULL stands for one that belongs to the calling thread. */
typedef struct WinnowContext WinnowContext;

/* With a null `pool`, kernels use Winnow's own threads. Returns NULL when memory runs out. */
WinnowContext *winnow_context_create(const WinnowThreadPool *pool);
void winnow_context_destroy(WinnowContext *context);

/* Why the last call with this context failed. Valid until the next call with it. */
const char *winnow_context_error(const WinnowContext *context);

/* Makes later calls queue their work on `stream` (a CUstream or cudaStream_t; NULL is the default
 * stream) in `cuContext`. A null `cuContext` stands for the thread's current one; failing that, for
 * the one used so far, or the primary context of device 0. The thread's current context is left as
 * it was, and this is cheap enough to call before every kernel.
 *
 * A context stays with its first CUDA context. Its stream may change, but calls share its working
 * memory, so the caller must order the new stream after the old. */
WinnowStatus winnow_context_use_cuda(WinnowContext *context, void *cuContext, void *stream);

/* The same for an in-order cl_command_queue. NULL keeps the queue used so far, or else makes one on
 * the first GPU, or on any device if there is no GPU. The environment variable WINNOW_OPENCL_DEVICE
 * narrows that choice to devices whose name contains it. */
WinnowStatus winnow_context_use_opencl(WinnowContext *context, void *commandQueue);

/* Waits for the work that calls with this context have queued on a device. Returns the first fault
 * that it found in the data, and then forgets it. */
WinnowStatus winnow_context_finish(WinnowContext *context);

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*, performance-enum-size) */

#endif
