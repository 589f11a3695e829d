// Replays a step of training as one graph, in which independent launches run side by side.
#ifndef WINNOW_RUNTIME_GPU_CUDAGRAPH_H
#define WINNOW_RUNTIME_GPU_CUDAGRAPH_H

#include "runtime/gpu/CudaWork.h"

namespace winnow::runtime {

/// Its functions need the graph's CUDA context to be current.
class CudaGraph {
public:
  explicit CudaGraph(const CudaDriver &driver) : driver(driver) {}

  /// Queues `work`, and keeps it for comparison with the next; `work` gets an older list in return.
  CUresult launch(CudaWork &work, CUcontext context, CUstream stream);
  /// A launch that is in flight still completes.
  void destroy();

private:
  CUresult build(CudaWork &work, CUcontext context);
  CUresult update(CudaWork &work, CUcontext context);

  const CudaDriver &driver;
  CudaWork current;        ///< What `executable` does.
  CUgraph graph = nullptr; ///< Kept because its nodes name those of `executable`.
  CUgraphExec executable = nullptr;
  List<CUgraphNode> nodes;
};

} // namespace winnow::runtime

#endif
