// Matrix products: the right factor is packed into a narrow panel, and blocks of the result are
// accumulated in registers.
#include "compiler/backend/cpu/Passes.h"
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

Expr fetch(const ImageParam &matrix, const Range &rows, const Range &columns, bool isWritten) {
  Expr buffer = bufferNamed(matrix.name(), matrix.parameter());
  return Internal::Call::make(
      Int(32), "winnow_fetch",
      {buffer, rows.min, rows.extent, columns.min, columns.extent, isWritten ? 1 : 0},
      Internal::Call::Extern);
}

/// Gives 0, and fetches what is read after a block is summed: a share of the next panel, and the
/// inputs of the later stages, which often update them. All are short pieces of long rows, which
/// hardware does not foresee, and memory would be idle meanwhile.
Expr fetchAhead(Tile &tile, mlir::Operation *product, const Range &rows, const Range &columns) {
  Algorithm &algorithm = tile.algorithm;
  Expr share = algorithm.loopExtents(product)[2] / max(tile.count(0) / rows.extent, 1) + 1;
  Range depths((rows.min - tile.begin(0)) / rows.extent * share, share);
  Expr zero = 0;
  llvm::DenseSet<mlir::Value> seen;
  for (mlir::Operation *stage : algorithm.stages()) {
    for (const ir::Access &access : ir::accessesOf(stage)) {
      if (!llvm::isa<mlir::BlockArgument>(access.array) || access.loops.size() != 2 ||
          access.loops[1] != 1U || access.loops[0] != (stage == product ? 2U : 0U) ||
          !seen.insert(access.array).second)
        continue;
      const ImageParam &matrix = algorithm.input(access.array);
      zero += stage == product
                  ? fetch(matrix, depths, {columns.min + columns.extent, columns.extent}, false)
                  : fetch(matrix, rows, columns, true);
    }
  }
  return zero;
}

/// Whether the left factor picks a row of some array at each depth.
bool picksAlongDepth(mlir::Operation *stage) {
  return llvm::any_of(ir::accessesOf(stage), [](const ir::Access &access) {
    return access.loops.size() == 2 && !access.loops[0] && access.loops[1] == 0U;
  });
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

  Func left("left");
  left(row, depth) = algorithm.evaluate(stage, factors.left, {row, 0, depth});
  if (picksAlongDepth(stage))
    left.compute_root().align_storage(row, lanes).vectorize(row, lanes, TailStrategy::GuardWithIf);

  Func zero("zero");
  zero(panel, rowBlock) =
      cast(type, fetchAhead(tile, stage, {tile.begin(0) + rowBlock * block.rows, block.rows},
                            {tile.begin(1) + panel * width, width}));

  // A block at the tile's edge repeats the last row and reads padding. Nothing uses those sums.
  Func sums("sums");
  RDom along(0, extents[2], "along");
  sums(column, row) = zero((column - tile.begin(1)) / width, (row - tile.begin(0)) / block.rows);
  sums(column, row) += left(min(row, tile.last(0)), along) *
                       packed(unsafe_promise_clamped(column, tile.begin(1), tile.last(1)), along);

  Func product("product");
  product(column, row) = sums(column, row);
  product.compute_root()
      .tile(column, row, panel, rowBlock, column, row, width, block.rows, TailStrategy::RoundUp)
      .reorder(column, row, rowBlock, panel)
      .vectorize(column, lanes)
      .unroll(column)
      .unroll(row);
  zero.compute_at(product, rowBlock);
  sums.compute_at(product, rowBlock).vectorize(column, lanes).unroll(column).unroll(row);
  sums.update().reorder(column, row, along).vectorize(column, lanes).unroll(column).unroll(row);
  packed.compute_at(product, panel)
      .bound_storage(column, width)
      .vectorize(column, lanes, TailStrategy::GuardWithIf);
  return product;
}

} // namespace winnow::backend
