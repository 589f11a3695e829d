#include "runtime/gpu/CudaGraph.h"

#include <algorithm>
#include <functional>
#include <utility>

namespace winnow::runtime {
namespace {

/// Finds the fewest edges that order a list of work, so that the rest of it runs side by side.
class Order {
public:
  [[nodiscard]] bool makeRoom(std::size_t items) {
    return follows.makeRoom(items * items) && direct.makeRoom(items);
  }

  /// Adds the next item, and gives the earlier ones that it must wait for directly.
  const List<std::size_t> &add(const CudaWork &work, std::size_t index) {
    const auto rowOf = [&](std::size_t item) { return follows.begin() + item * work.size(); };
    for (std::size_t item = 0; item < work.size(); ++item)
      follows.add(false);
    bool *row = rowOf(index);
    direct.clear();
    for (std::size_t earlier = index; earlier-- > 0;) {
      if (row[earlier] || !work.mustKeepOrder(earlier, index))
        continue;
      direct.add(earlier);
      std::transform(row, row + earlier, rowOf(earlier), row, std::logical_or());
      row[earlier] = true;
    }
    return direct;
  }

private:
  List<bool> follows; ///< A row for each item, of those that it waits for in any way.
  List<std::size_t> direct;
};

} // namespace

CUresult CudaGraph::launch(CudaWork &work, CUcontext context, CUstream stream) {
  // The driver refuses some updates, such as those of a copy with padded rows.
  if (!executable || !work.fitsGraphOf(current) || update(work, context) != CUDA_SUCCESS) {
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
  Order order;
  List<CUgraphNode> before;
  if (!order.makeRoom(work.size()) || !before.makeRoom(work.size()) || !nodes.makeRoom(work.size()))
    return CUDA_ERROR_OUT_OF_MEMORY;
  if (const CUresult error = driver.cuGraphCreate(&graph, 0))
    return error;
  for (std::size_t index = 0; index < work.size(); ++index) {
    before.clear();
    for (const std::size_t earlier : order.add(work, index))
      before.add(nodes[earlier]);
    CUgraphNode *node = &nodes.add(nullptr);
    CUresult error = CUDA_SUCCESS;
    if (work.isLaunch(index)) {
      const CUDA_KERNEL_NODE_PARAMS launch = work.launchAt(index);
      error = driver.cuGraphAddKernelNode(node, graph, before.begin(), before.size(), &launch);
    } else {
      const CUDA_MEMCPY3D copy = work.copyAt(index);
      error =
          driver.cuGraphAddMemcpyNode(node, graph, before.begin(), before.size(), &copy, context);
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
