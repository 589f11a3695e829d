// Paths in an undirected graph.
#ifndef WINNOW_RUNTIME_GRAPHS_GRAPH_H
#define WINNOW_RUNTIME_GRAPHS_GRAPH_H

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

namespace winnow::runtime {

struct Edge {
  std::int32_t src, dst;
  double weight;

  auto operator<=>(const Edge &) const = default;
};

/// The shortest edge between any two different nodes, from the lower node, in order.
std::vector<Edge> distinctEdges(std::vector<Edge> edges);

class Graph {
public:
  /// Refuses an edge that leaves the nodes, or whose weight is not finite and above 0.
  Graph(std::span<const Edge> edges, std::int32_t nodes);
  Graph(const Graph &) = delete;
  Graph &operator=(const Graph &) = delete;
  ~Graph();

  /// The length of the shortest path to each node, or infinity. Threads may share the graph.
  void measureFrom(std::int32_t source, std::span<double> lengths) const;
  /// The node before each on its shortest path, or else the node itself.
  [[nodiscard]] std::vector<std::int32_t> parentsTowards(std::int32_t root) const;
  /// Numbered from 0, in the order of their first nodes.
  [[nodiscard]] std::vector<std::int32_t> components() const;

private:
  struct Adjacency;

  void requireNode(std::int32_t node) const;

  std::int32_t nodes;
  bool isUnweighted = true;
  std::unique_ptr<Adjacency> adjacency;
};

} // namespace winnow::runtime

#endif
