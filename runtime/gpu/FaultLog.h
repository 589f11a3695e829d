// Where kernels note the first fault in the data, for the host to put into words later.
#ifndef WINNOW_RUNTIME_GPU_FAULTLOG_H
#define WINNOW_RUNTIME_GPU_FAULTLOG_H

#include "runtime/core/Context.h"
#include "runtime/gpu/Abi.h"
#include "runtime/gpu/List.h"

#include <array>

namespace winnow::runtime {

class FaultLog {
public:
  FaultLog() { onHost.show(WINNOW_F64, std::array{faultLogSize}, entries.data()); }

  /// Numbers the messages from 1, in the order in which they are first seen.
  WinnowStatus kindOf(WinnowContext &context, const char *message, std::int32_t &kind);
  /// Until it has, no kernel can have logged a fault.
  [[nodiscard]] bool hasKinds() const { return !messages.empty(); }

  void clearHost() { entries.fill(noFault); }
  /// Fails with the fault that the host's copy holds, if any.
  WinnowStatus report(WinnowContext &context) const;

  Tensor onDevice;
  Tensor onHost;

private:
  std::array<double, faultLogSize> entries{};
  List<const char *> messages;
};

} // namespace winnow::runtime

#endif
