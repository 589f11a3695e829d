#include "runtime/graphs/Abi.h"

#include "runtime/graphs/TreePlan.h"
#include "runtime/modules/Eigenpairs.h"
#include "runtime/modules/Load.h"
#include "runtime/program/Guarded.h"
#include "runtime/support/Elements.h"
#include "runtime/support/Parallel.h"

#include <algorithm>
#include <cmath>

namespace winnow::runtime {
namespace {

constexpr std::size_t sourcesPerTask = 8;
constexpr std::size_t bigPointsPerTask = 512;

std::vector<Edge> edgesOf(const Tensor *src, const Tensor *dst, const Tensor *weight) {
  std::vector<Edge> edges(src->size());
  for (std::size_t edge = 0; edge < edges.size(); ++edge)
    edges[edge] = {elementsOf(*src)[edge], elementsOf(*dst)[edge],
                   elementsOf<double>(*weight)[edge]};
  return edges;
}

const BigFloatModule &bigFloats() {
  static const auto &module = loadModule<BigFloatModule>("big_floats", "big floats");
  return module;
}

BigPoints bigPointsOf(const Tensor &points) {
  const auto extent = [&](int axis) { return static_cast<std::size_t>(points.extent(axis)); };
  if (extent(2) < 2)
    fail("a big coordinate has a sign and at least one word of digits");
  return {points.data<std::uint32_t>(), extent(0), extent(1), extent(2)};
}

void requireMemory(bool sufficed) {
  if (!sufficed)
    throw std::bad_alloc();
}

} // namespace

WinnowStatus winnow_distinct_edges(WinnowContext *context, const Tensor *src, const Tensor *dst,
                                   const Tensor *weight, Tensor *newSrc, Tensor *newDst,
                                   Tensor *newWeight) {
  return guarded(context, [&](const Program &) {
    const std::vector<Edge> edges = distinctEdges(edgesOf(src, dst, weight));
    const std::vector shape{edges.size()};
    std::ranges::transform(edges, resize(*context, *newSrc, shape).begin(), &Edge::src);
    std::ranges::transform(edges, resize(*context, *newDst, shape).begin(), &Edge::dst);
    std::ranges::transform(edges, resize<double>(*context, *newWeight, shape).begin(),
                           &Edge::weight);
  });
}

WinnowStatus winnow_path_lengths(WinnowContext *context, const Tensor *src, const Tensor *dst,
                                 const Tensor *weight, std::int32_t nodes, const Tensor *sources,
                                 Tensor *lengths) {
  return guarded(context, [&](const Program &) {
    const Graph graph(edgesOf(src, dst, weight), nodes);
    const auto width = static_cast<std::size_t>(nodes);
    const std::span<double> rows = resize<double>(*context, *lengths, {sources->size(), width});
    inParallel(sources->size(), sourcesPerTask, [&](Range range) {
      for (std::size_t row = range.first; row < range.end(); ++row)
        graph.measureFrom(elementsOf(*sources)[row], rows.subspan(row * width, width));
    });
  });
}

WinnowStatus winnow_path_parents(WinnowContext *context, const Tensor *src, const Tensor *dst,
                                 const Tensor *weight, std::int32_t nodes, std::int32_t root,
                                 Tensor *parents) {
  return guarded(context, [&](const Program &) {
    assign(*context, *parents, Graph(edgesOf(src, dst, weight), nodes).parentsTowards(root));
  });
}

WinnowStatus winnow_connected_parts(WinnowContext *context, const Tensor *src, const Tensor *dst,
                                    const Tensor *weight, std::int32_t nodes, Tensor *parts) {
  return guarded(context, [&](const Program &) {
    assign(*context, *parts, Graph(edgesOf(src, dst, weight), nodes).components());
  });
}

WinnowStatus winnow_lay_out_tree(WinnowContext *context, const Tensor *src, const Tensor *dst,
                                 const Tensor *weight, std::int32_t nodes, std::int32_t dimensions,
                                 double epsilon, Tensor *points, double *scale) {
  return guarded(context, [&](const Program &) {
    if (dimensions < 2)
      fail("a tree needs at least 2 dimensions, not {}", dimensions);
    if (!std::isfinite(epsilon) || epsilon <= 0)
      fail("epsilon must be finite and above 0, not {}", epsilon);
    const auto width = static_cast<std::size_t>(dimensions);
    const TreePlan plan(edgesOf(src, dst, weight), nodes, width, epsilon);
    resize(*context, *points, {static_cast<std::size_t>(nodes), width, plan.words});
    requireMemory(bigFloats().layDown(plan.branches, bigPointsOf(*points)));
    *scale = plan.scale;
  });
}

WinnowStatus winnow_big_distances(WinnowContext *context, const Tensor *points, const Tensor *rows,
                                  Tensor *distances) {
  return guarded(context, [&](const Program &) {
    const BigPoints big = bigPointsOf(*points);
    for (const std::int32_t row : elementsOf(*rows))
      if (row < 0 || std::cmp_greater_equal(row, big.count))
        fail("there are {} points, so none is number {}", big.count, row);
    double *result = resize<double>(*context, *distances, {rows->size(), big.count}).data();
    const BigFloatModule &module = bigFloats();
    inParallel(big.count, bigPointsPerTask, [&](Range columns) {
      requireMemory(module.measure(big, elementsOf(*rows), columns.first, columns.end(), result));
    });
  });
}

WinnowStatus winnow_big_digits(WinnowContext *context, const Tensor *points, Tensor *digits) {
  return guarded(context, [&](Program &program) {
    const BigPoints big = bigPointsOf(*points);
    const std::size_t room = big.words * bytesToSpellWord;
    std::vector<std::string_view> texts(big.count * big.dimensions);
    std::string bytes(texts.size() * room, '\0');
    const BigFloatModule &module = bigFloats();
    inParallel(texts.size(), bigPointsPerTask, [&](Range range) {
      for (std::size_t position = range.first; position < range.end(); ++position) {
        requireMemory(module.spell(big.coordinate(position), &bytes[position * room]));
        texts[position] = &bytes[position * room];
      }
    });
    std::ranges::copy(program.texts.copy(texts),
                      resize(*context, *digits, {big.count, big.dimensions}).begin());
  });
}

WinnowStatus winnow_largest_eigenpairs(WinnowContext *context, const Tensor *matrix,
                                       std::int32_t count, Tensor *values, Tensor *vectors) {
  return guarded(context, [&](const Program &) {
    const std::int32_t size = matrix->extent(0);
    if (count < 1 || count > size)
      fail("a matrix of {} rows does not have {} eigenpairs", size, count);
    std::vector<double> spoilt(matrix->data<double>(), matrix->data<double>() + matrix->size());
    if (!std::ranges::all_of(spoilt, [](double x) { return std::isfinite(x); }))
      fail("a matrix that holds NaN or infinity has no eigenpairs");
    std::vector<double> found(size);
    const auto rows = static_cast<std::size_t>(count);
    static const auto &module = loadModule<EigenpairModule>("eigenpairs", "eigenpairs");
    if (!module.largest(spoilt.data(), size, count, found.data(),
                        resize<double>(*context, *vectors, {rows, found.size()}).data()))
      fail("the eigenpairs could not be found");
    std::ranges::copy_n(found.begin(), count, resize<double>(*context, *values, {rows}).begin());
  });
}

} // namespace winnow::runtime
