// Matrix products: a block loads a slab of each factor into shared memory, and each thread
// accumulates a small square of the result in registers.
#include "compiler/backend/gpu/Block.h"

using namespace Halide;

namespace winnow::backend {

Func scheduleProduct(Block &block, mlir::linalg::GenericOp stage, const ir::Factors &factors) {
  constexpr int slabDepth = 32;
  constexpr int square = 2;
  Exprs extents = block.localExtents(stage);
  Var row("row");
  Var column("column");
  Var depth("depth");
  Var slab("slab");
  auto inSlab = [&](const Exprs &local, const Expr &which) {
    Exprs coordinates = block.at(local);
    coordinates.push_back(which);
    return coordinates;
  };

  // The last slab is filled up with zeros.
  Expr position = slab * slabDepth + depth;
  Exprs loops = block.toGlobal({row, column, max(min(position, extents[2] - 1), 0)});
  auto factor = [&](mlir::Value value) {
    Expr element = block.algorithm.evaluate(stage, value, loops);
    return select(position < extents[2], element, cast(element.type(), 0));
  };
  Func left("left");
  Func right("right");
  left(inSlab({row, depth}, slab)) = factor(factors.left);
  right(inSlab({depth, column}, slab)) = factor(factors.right);

  RDom along(0, slabDepth, "along");
  Func sums("sums");
  sums(inSlab({row, column}, slab)) = cast(left.type(), 0);
  sums(inSlab({row, column}, slab)) +=
      left(inSlab({row, along}, slab)) * right(inSlab({along, column}, slab));

  RDom slabs(0, (extents[2] + slabDepth - 1) / slabDepth, "slabs");
  Func product("product");
  product(block.at({row, column})) = cast(left.type(), 0);
  product(block.at({row, column})) += sums(inSlab({row, column}, slabs));

  block.share(product, {extents[0], extents[1]}, false);
  Var thread("thread");
  Var rowOfSquare("rowOfSquare");
  Var columnOfSquare("columnOfSquare");
  product.update()
      .tile(column, row, columnOfSquare, rowOfSquare, square, square)
      .fuse(column, row, thread)
      .reorder(columnOfSquare, rowOfSquare, thread, slabs.x)
      .unroll(columnOfSquare)
      .unroll(rowOfSquare)
      .gpu_threads(thread);
  sums.compute_at(product, thread)
      .bound_extent(column, square)
      .bound_extent(row, square)
      .unroll(column)
      .unroll(row);
  sums.update().reorder(column, row, along).unroll(column).unroll(row);
  LoopLevel eachSlab(product, slabs.x);
  block.share(left, {extents[0], slabDepth}, false, eachSlab);
  block.share(right, {slabDepth, extents[1]}, false, eachSlab);
  return product;
}

} // namespace winnow::backend
