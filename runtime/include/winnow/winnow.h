/* What every library made by `winnow lib` shares: arrays, contexts and statuses. */
#ifndef WINNOW_WINNOW_H
#define WINNOW_WINNOW_H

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
  WINNOW_I64 = 4 /* accepted wherever a kernel takes WINNOW_I32 */
} WinnowType;

enum { WINNOW_MAX_RANK = 6 };

/* A view of the caller's memory. Strides count elements, not bytes. */
typedef struct WinnowArray {
  void *data;
  WinnowType type;
  int32_t rank;
  int64_t shape[WINNOW_MAX_RANK];
  int64_t strides[WINNOW_MAX_RANK];
} WinnowArray;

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

#endif
