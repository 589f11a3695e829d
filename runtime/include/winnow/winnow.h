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
  WINNOW_BAD_DATA = 1,     /* a value is wrong: a NaN, a label out of range, a diverged loss */
  WINNOW_BAD_ARGUMENT = 2, /* the call is wrong: a null pointer, a type, a shape */
  WINNOW_OUT_OF_MEMORY = 3
} WinnowStatus;

typedef enum WinnowType {
  WINNOW_BOOL = 0, /* one byte, 0 or 1 */
  WINNOW_I32 = 1,
  WINNOW_F32 = 2,
  WINNOW_F64 = 3,
  WINNOW_I64 = 4, /* accepted wherever a kernel takes WINNOW_I32 */
  WINNOW_F16 = 5,
  WINNOW_BF16 = 6
} WinnowType;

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
} WinnowArray;

/* A row-major array with no gaps. Kernels never write to their inputs, so those may be const. */
static inline WinnowArray winnow_array(const void *data, WinnowType type, int32_t rank,
                                       const int64_t *shape) {
  WinnowArray array = {(void *)data, type, rank, {0}, {0}};
  uint64_t stride = 1; /* unsigned, so that a shape which kernels refuse may wrap */
  for (int32_t axis = rank <= WINNOW_MAX_RANK ? rank - 1 : -1; axis >= 0; --axis) {
    array.shape[axis] = shape[axis];
    array.strides[axis] = (int64_t)stride;
    stride *= (uint64_t)shape[axis];
  }
  return array;
}

static inline WinnowArray winnow_scalar(const void *data, WinnowType type) {
  const WinnowArray array = {(void *)data, type, 0, {0}, {0}};
  return array;
}

static inline WinnowArray winnow_vector(const void *data, WinnowType type, int64_t length) {
  return winnow_array(data, type, 1, &length);
}

/* A matrix whose rows start `stride` elements apart. */
static inline WinnowArray winnow_padded_matrix(const void *data, WinnowType type, int64_t rows,
                                               int64_t columns, int64_t stride) {
  const WinnowArray array = {(void *)data, type, 2, {rows, columns}, {stride, 1}};
  return array;
}

static inline WinnowArray winnow_matrix(const void *data, WinnowType type, int64_t rows,
                                        int64_t columns) {
  return winnow_padded_matrix(data, type, rows, columns, columns);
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

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*, performance-enum-size) */

#endif
