#include "runtime/gpu/CudaGraph.h"

#include <utility>

namespace winnow::runtime {

CUresult CudaGraph::launch(CudaWork &work, CUcontext context, CUstream stream) {
  // The driver refuses some updates, such as those of a copy with padded rows.
  if (!executable || !work.hasSameOutline(current) || update(work, context) != CUDA_SUCCESS) {
    destroy();
    if (const CUresult error = build(work, context))
      return error;
  }
  current.swap(work);
  return driver.cuGraphLaunch(executable, stream);
}

void CudaGraph::destroy() {
  if (executable)
    driver.cuGraphExecDestroy(std::exchange(executable, nullptr));
  if (graph)
    driver.cuGraphDestroy(std::exchange(graph, nullptr));
  nodes.clear();
}

CUresult CudaGraph::build(CudaWork &work, CUcontext context) {
  if (!nodes.makeRoom(work.size()))
    return CUDA_ERROR_OUT_OF_MEMORY;
  if (const CUresult error = driver.cuGraphCreate(&graph, 0))
    return error;
  for (std::size_t index = 0; index < work.size(); ++index) {
    // Each node follows the one before, as it would on a stream.
    const CUgraphNode *previous = index > 0 ? &nodes[index - 1] : nullptr;
    const std::size_t dependencies = previous ? 1 : 0;
    CUgraphNode *node = &nodes.add(nullptr);
    CUresult error = CUDA_SUCCESS;
    if (work.isLaunch(index)) {
      const CUDA_KERNEL_NODE_PARAMS launch = work.launchAt(index);
      error = driver.cuGraphAddKernelNode(node, graph, previous, dependencies, &launch);
    } else {
      const CUDA_MEMCPY3D copy = work.copyAt(index);
      error = driver.cuGraphAddMemcpyNode(node, graph, previous, dependencies, &copy, context);
    }
    if (error)
      return error;
  }
  return driver.cuGraphInstantiateWithFlags(&executable, graph, 0);
}

/// Launches that are already queued keep the values that they had.
CUresult CudaGraph::update(CudaWork &work, CUcontext context) {
  CUresult error = CUDA_SUCCESS;
  for (std::size_t index = 0; index < work.size() && !error; ++index) {
    if (!work.differsAt(index, current))
      continue;
    if (work.isLaunch(index)) {
      const CUDA_KERNEL_NODE_PARAMS launch = work.launchAt(index);
      error = driver.cuGraphExecKernelNodeSetParams(executable, nodes[index], &launch);
    } else {
      const CUDA_MEMCPY3D copy = work.copyAt(index);
      error = driver.cuGraphExecMemcpyNodeSetParams(executable, nodes[index], &copy, context);
    }
  }
  return error;
}

} // namespace winnow::runtime
