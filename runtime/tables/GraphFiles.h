// Reads edge lists, matrices of distances, and triples.
#ifndef WINNOW_RUNTIME_TABLES_GRAPHFILES_H
#define WINNOW_RUNTIME_TABLES_GRAPHFILES_H

#include "runtime/support/TextStore.h"

namespace winnow::runtime {

struct EdgeFile {
  std::vector<std::int32_t> src, dst;
  std::vector<double> weights;
  std::vector<TextId> names;
};

/// The nodes are `known`, unless there are none of those. An empty path gives no nodes.
EdgeFile readEdges(const std::string &path, std::span<const TextId> known, TextStore &store);

struct DistanceFile {
  std::vector<double> distances; ///< Row after row.
  std::vector<TextId> names;
};

/// An empty path gives no nodes.
DistanceFile readDistances(const std::string &path, TextStore &store);

struct TripleFiles {
  std::vector<std::int32_t> triples; ///< Head, relation and tail, file after file.
  std::vector<std::int32_t> counts;  ///< Of each file's triples.
  std::vector<TextId> entities, relations;
};

TripleFiles readTriples(std::span<const std::string> paths, TextStore &store);

} // namespace winnow::runtime

#endif
