// All that the core knows of GPUs, so that code for the CPU links none of their runtime.
#ifndef WINNOW_RUNTIME_CORE_ACCELERATOR_H
#define WINNOW_RUNTIME_CORE_ACCELERATOR_H

#include "runtime/core/Memory.h"
#include "winnow/winnow.h"

namespace winnow::runtime {

class Accelerator : public Polymorphic {
public:
  /// Waits for the queued work, then reports and forgets the first fault that it logged.
  virtual WinnowStatus finish() = 0;
};

} // namespace winnow::runtime

#endif
