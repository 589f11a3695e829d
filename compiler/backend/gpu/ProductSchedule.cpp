// Matrix products: a block loads a slab of each factor into shared memory, and each thread
// accumulates a small square of the result in registers, over its own slice of the slab's depth.
#include "compiler/backend/gpu/Block.h"

using namespace Halide;

namespace winnow::backend {
namespace {

constexpr int square = 4;
constexpr unsigned depthLoop = 2;

/// Whether the factor that varies along the loop `side` lies in memory along that loop.
bool liesAlong(mlir::Operation *stage, unsigned side) {
  return llvm::any_of(ir::accessesOf(stage), [&](const ir::Access &access) {
    return access.loops.size() > 1 && access.loops.back() == side;
  });
}

} // namespace

Func scheduleProduct(Block &block, mlir::linalg::GenericOp stage, const ir::Factors &factors) {
  Exprs extents = block.localExtents(stage);
  Type type = storageType(factors.left.getType());
  int squaresAcross = static_cast<int>(sizeOf(extents[1])) / square;
  int squares = static_cast<int>(sizeOf(extents[0])) / square * squaresAcross;
  int slices = ir::gpuBlockThreads / squares;
  // Deep slabs wait for memory less often, but an OpenCL device may have little shared memory.
  int slabRowBytes = block.isCuda() ? 512 : 128;
  int sliceDepth = static_cast<int>(std::clamp<int64_t>(sizeOf(ceilDiv(extents[depthLoop], slices)),
                                                        1, slabRowBytes / type.bytes() / slices));
  int slabDepth = slices * sliceDepth;

  Var row("row");
  Var column("column");
  Var depth("depth");
  Var slab("slab");
  Var owner("owner");
  RDom slabs(0, ceilDiv(extents[depthLoop], slabDepth), "slabs");
  LoopLevel eachSlab;
  auto inSlab = [&](const Exprs &local, const Expr &which) {
    Exprs coordinates = block.at(local);
    coordinates.push_back(which);
    return coordinates;
  };

  // A slab keeps its factor's layout, so that neighbouring threads load neighbouring elements. The
  // last one is filled up with zeros.
  Expr position = slab * slabDepth + depth;
  Exprs loops = block.toGlobal({row, column, max(min(position, extents[depthLoop] - 1), 0)});
  RDom along(0, sliceDepth, "along");
  auto read = [&](mlir::Value factor, unsigned side, const Var &across, const Expr &wanted) {
    auto laidOut = [&](const Expr &ofSide, const Expr &ofDepth) {
      return liesAlong(stage, side) ? Exprs{ofDepth, ofSide} : Exprs{ofSide, ofDepth};
    };
    Func loaded("loaded");
    loaded(inSlab(laidOut(across, depth), slab)) =
        select(position < extents[depthLoop], block.algorithm.evaluate(stage, factor, loops),
               cast(type, 0));
    block.share(loaded, laidOut(extents[side], slabDepth), eachSlab);
    return Expr(loaded(inSlab(laidOut(wanted, owner / squares * sliceDepth + along), slab)));
  };

  // Here a row and a column are those within the thread's square.
  Exprs own{row, column, owner};
  Func sums("sums");
  Func partial("partial");
  sums(inSlab(own, slab)) = cast(type, 0);
  sums(inSlab(own, slab)) +=
      read(factors.left, 0, row, owner % squares / squaresAcross * square + row) *
      read(factors.right, 1, column, owner % squaresAcross * square + column);
  partial(block.at(own)) = cast(type, 0);
  partial(block.at(own)) += sums(inSlab(own, slabs));

  block.share(partial, {square, square, ir::gpuBlockThreads});
  partial.update()
      .reorder(column, row, owner, slabs.x)
      .unroll(column)
      .unroll(row)
      .gpu_threads(owner);
  eachSlab.set(LoopLevel(partial, slabs.x));
  sums.compute_at(partial, owner)
      .bound(column, 0, square)
      .bound(row, 0, square)
      .unroll(column)
      .unroll(row);
  sums.update().reorder(column, row, along).unroll(column).unroll(row);
  // The assembler turns reads of neighbours along the depth into one.
  block.unrollIfShort(sums.update(), along, sliceDepth);

  Expr sum = cast(type, 0);
  for (int slice = 0; slice < slices; ++slice)
    sum += partial(block.at({row % square, column % square,
                             slice * squares + row / square * squaresAcross + column / square}));
  Func product("product");
  product(block.at({row, column})) = sum;
  block.share(product, {extents[0], extents[1]});
  return product;
}

} // namespace winnow::backend
