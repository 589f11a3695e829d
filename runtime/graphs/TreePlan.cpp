#include "runtime/graphs/TreePlan.h"

#include "runtime/support/Failure.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace winnow::runtime {
namespace {

/// Beyond what the depth needs: an f64's worth for distances, and more for rounding on the way.
constexpr double guardBits = 96;
constexpr double mostBytes = 4e9;

/// The node whose furthest node is nearest, and how far that is.
std::pair<std::int32_t, double> centreOf(const Graph &tree, std::int32_t nodes) {
  std::vector<double> fromOneEnd(nodes);
  std::vector<double> reach(nodes);
  const auto furthest = [](const std::vector<double> &lengths) {
    return static_cast<std::int32_t>(std::ranges::max_element(lengths) - lengths.begin());
  };
  tree.measureFrom(0, reach);
  tree.measureFrom(furthest(reach), fromOneEnd);
  tree.measureFrom(furthest(fromOneEnd), reach);
  std::ranges::transform(reach, fromOneEnd, reach.begin(), std::ranges::max);
  const auto centre = std::ranges::min_element(reach);
  return {centre - reach.begin(), *centre};
}

/// Sarkar's bound on the length of the shortest edge, for edges that meet at `angle` or more.
double shortestEdge(double angle, double epsilon) {
  const double cone = angle / 2.4;
  const double between = angle - 2 * cone;
  return -2 * std::min((1 + epsilon) / epsilon * std::log(std::tan(cone / 2)),
                       std::log(std::tan(between / 2)));
}

} // namespace

TreePlan::TreePlan(std::span<const Edge> edges, std::int32_t nodes, std::size_t dimensions,
                   double epsilon) {
  const Graph tree(edges, nodes);
  if (edges.empty() || std::ssize(edges) != nodes - 1 || std::ranges::max(tree.components()) > 0)
    fail("these {} nodes and {} edges are not a tree; embed their `spanning_tree`", nodes,
         edges.size());
  const auto [root, depth] = centreOf(tree, nodes);

  std::vector<std::vector<Edge>> outwards(nodes);
  for (const Edge &edge : edges) {
    outwards[edge.src].push_back(edge);
    outwards[edge.dst].push_back({edge.dst, edge.src, edge.weight});
  }
  double angle = std::numbers::pi;
  for (const std::vector<Edge> &around : outwards)
    if (!byDegree.contains(around.size()))
      angle = std::min(
          angle,
          (byDegree[around.size()] = spreadDirections(around.size(), dimensions)).leastAngle);
  scale = shortestEdge(angle, epsilon) / std::ranges::min(edges, {}, &Edge::weight).weight;

  const double bits = scale * depth / std::numbers::ln2 + guardBits;
  if (const double bytes = bits / 8 * nodes * static_cast<double>(dimensions); !(bytes < mostBytes))
    fail("the tree needs {:.3g} bits for each coordinate, and {:.3g} GB in all; allow a larger "
         "epsilon, or lengthen its shortest edges",
         bits, bytes / 1e9);
  words = 1 + static_cast<std::size_t>(std::ceil(bits / wordBits));

  const auto branchOut = [&](std::int32_t node, std::int32_t parent) {
    const double *first = byDegree.at(outwards[node].size()).coordinates.data();
    for (std::size_t place = parent < 0 ? 0 : 1; const Edge &edge : outwards[node])
      if (edge.dst != parent)
        branches.push_back({.behind = parent,
                            .from = node,
                            .to = edge.dst,
                            .length = scale * edge.weight,
                            .back = first,
                            .onward = first + dimensions * place++});
  };
  branchOut(root, -1);
  for (std::size_t next = 0; next < edges.size(); ++next)
    branchOut(branches[next].to, branches[next].from);
}

} // namespace winnow::runtime
