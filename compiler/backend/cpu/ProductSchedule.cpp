// Matrix products: the right factor is packed into a narrow panel, and blocks of the result are
// accumulated in registers.
#include "compiler/backend/cpu/Tile.h"

using namespace Halide;

namespace winnow::backend {
namespace {

struct Block {
  int rows;
  int vectors;
};

/// The largest block that leaves registers for one row of the panel and one left element.
Block blockFor(const Halide::Target &target, const Expr &columns, int lanes) {
  Block block{.rows = 6, .vectors = target.has_feature(Halide::Target::AVX512_Skylake) ? 4 : 2};
  if (std::optional<int64_t> known = Internal::as_const_int(columns))
    block.vectors = std::clamp(static_cast<int>((*known + lanes - 1) / lanes), 1, block.vectors);
  if (block.vectors == 1)
    block.rows = 8;
  return block;
}

} // namespace

Func scheduleProduct(Tile &tile, mlir::linalg::GenericOp stage, const ir::Factors &factors) {
  Algorithm &algorithm = tile.algorithm;
  Exprs extents = algorithm.loopExtents(stage);
  Var row("row"), column("column"), depth("depth"), panel("panel"), rowBlock("rowBlock");
  Type type = storageType(factors.left.getType());
  int lanes = tile.target.natural_vector_size(type);
  Block block = blockFor(tile.target, extents[1], lanes);
  int width = block.vectors * lanes;

  Func packed("packed");
  packed(column, depth) = algorithm.evaluate(stage, factors.right, {0, column, depth});

  // A block at the tile's edge repeats the last row and reads padding. Nothing uses those sums.
  Func sums("sums");
  RDom along(0, extents[2], "along");
  sums(column, row) = cast(type, 0);
  sums(column, row) += algorithm.evaluate(stage, factors.left, {min(row, tile.last(0)), 0, along}) *
                       packed(unsafe_promise_clamped(column, tile.begin(1), tile.last(1)), along);

  Func product("product");
  product(column, row) = sums(column, row);
  product.compute_root()
      .tile(column, row, panel, rowBlock, column, row, width, block.rows, TailStrategy::RoundUp)
      .reorder(column, row, rowBlock, panel)
      .vectorize(column, lanes)
      .unroll(column)
      .unroll(row);
  sums.compute_at(product, rowBlock).vectorize(column, lanes).unroll(column).unroll(row);
  sums.update().reorder(column, row, along).vectorize(column, lanes).unroll(column).unroll(row);
  packed.compute_at(product, panel)
      .bound_storage(column, width)
      .vectorize(column, lanes, TailStrategy::GuardWithIf);
  return product;
}

} // namespace winnow::backend
