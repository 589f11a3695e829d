#include "test/runtime/gpu/GpuFixture.h"

bool winnow::runtime::areDriversHidden = false;

// The linker chooses these names.
// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming)
extern "C" {
void *__real_dlopen(const char *file, int flags);

void *__wrap_dlopen(const char *file, int flags) {
  return winnow::runtime::areDriversHidden ? nullptr : __real_dlopen(file, flags);
}
}
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)
