#include "runtime/graphs/Graph.h"

#include "runtime/support/Failure.h"

#include <boost/graph/breadth_first_search.hpp>
#include <boost/graph/compressed_sparse_row_graph.hpp>
#include <boost/graph/dijkstra_shortest_paths_no_color_map.hpp>

#include <algorithm>
#include <cmath>
#include <limits>

namespace winnow::runtime {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();

using Node = std::uint32_t;
using Arcs = boost::compressed_sparse_row_graph<boost::directedS, boost::no_property, double,
                                                boost::no_property, Node, std::size_t>;

/// Reaches the nodes that `colors` does not show as seen.
template <typename Event>
void search(const Arcs &arcs, Node source, std::vector<boost::default_color_type> &colors,
            Event onArrival) {
  boost::queue<Node> waiting;
  boost::breadth_first_visit(arcs, source, waiting, boost::make_bfs_visitor(onArrival),
                             colors.data());
}

template <typename Parents>
void dijkstra(const Arcs &arcs, Node source, std::span<double> lengths, const Parents &parents) {
  boost::dijkstra_shortest_paths_no_color_map(
      arcs, source, parents, lengths.data(), get(boost::edge_bundle, arcs),
      get(boost::vertex_index, arcs), std::less<>(), std::plus<>(), infinity, 0.0,
      boost::default_dijkstra_visitor());
}

} // namespace

std::vector<Edge> distinctEdges(std::vector<Edge> edges) {
  std::erase_if(edges, [](const Edge &edge) { return edge.src == edge.dst; });
  for (Edge &edge : edges)
    if (edge.src > edge.dst)
      std::swap(edge.src, edge.dst);
  std::ranges::sort(edges);
  const auto ends = [](const Edge &edge) { return std::pair(edge.src, edge.dst); };
  edges.erase(std::ranges::unique(edges, {}, ends).begin(), edges.end());
  return edges;
}

struct Graph::Adjacency : Arcs {
  using Arcs::Arcs;
};

Graph::Graph(std::span<const Edge> edges, std::int32_t nodes) : nodes(nodes) {
  if (nodes < 0)
    fail("a graph cannot have {} nodes", nodes);
  std::vector<std::pair<Node, Node>> ends;
  std::vector<double> weights;
  for (const auto &[src, dst, weight] : edges) {
    requireNode(src);
    requireNode(dst);
    if (!std::isfinite(weight) || weight <= 0)
      fail("an edge's weight must be finite and above 0, not {}", weight);
    isUnweighted &= weight == 1;
    ends.emplace_back(src, dst);
    ends.emplace_back(dst, src);
    weights.insert(weights.end(), 2, weight);
  }
  adjacency = std::make_unique<Adjacency>(boost::edges_are_unsorted_multi_pass, ends.begin(),
                                          ends.end(), weights.begin(), nodes);
}

Graph::~Graph() = default;

void Graph::requireNode(std::int32_t node) const {
  if (node < 0 || node >= nodes)
    fail("the graph has {} nodes, so none is number {}", nodes, node);
}

void Graph::measureFrom(std::int32_t source, std::span<double> lengths) const {
  requireNode(source);
  if (!isUnweighted) {
    dijkstra(*adjacency, source, lengths, boost::dummy_property_map());
    return;
  }
  std::ranges::fill(lengths, infinity);
  lengths[source] = 0;
  std::vector<boost::default_color_type> colors(nodes);
  search(*adjacency, source, colors, record_distances(lengths.data(), boost::on_tree_edge()));
}

std::vector<std::int32_t> Graph::parentsTowards(std::int32_t root) const {
  requireNode(root);
  std::vector<double> lengths(nodes);
  std::vector<Node> parents(nodes);
  dijkstra(*adjacency, root, lengths, parents.data());
  return {parents.begin(), parents.end()};
}

std::vector<std::int32_t> Graph::components() const {
  std::vector<std::int32_t> parts(nodes);
  std::vector<boost::default_color_type> colors(nodes);
  std::int32_t count = 0;
  for (std::int32_t node = 0; node < nodes; ++node)
    if (colors[node] == boost::white_color)
      search(*adjacency, node, colors,
             put_property(parts.data(), count++, boost::on_discover_vertex()));
  return parts;
}

} // namespace winnow::runtime
