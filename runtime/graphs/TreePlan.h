// Settles all of Sarkar's construction that needs no big floats: order, directions, scale and bits.
#ifndef WINNOW_RUNTIME_GRAPHS_TREEPLAN_H
#define WINNOW_RUNTIME_GRAPHS_TREEPLAN_H

#include "runtime/graphs/Directions.h"
#include "runtime/graphs/Graph.h"
#include "runtime/modules/BigFloats.h"

#include <map>

namespace winnow::runtime {

class TreePlan {
public:
  /// Refuses edges that are not a tree. The root is the tree's centre, which needs fewest bits.
  TreePlan(std::span<const Edge> edges, std::int32_t nodes, std::size_t dimensions, double epsilon);

  double scale = 0;      ///< The length in the ball of an edge of weight 1.
  std::size_t words = 0; ///< Of each coordinate.
  std::vector<Branch> branches;

private:
  std::map<std::size_t, Directions> byDegree; ///< What `branches` point into.
};

} // namespace winnow::runtime

#endif
