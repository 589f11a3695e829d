#include "compiler/backend/cpu/Tile.h"

#include "dialect/Fusion/Tiling.h"

namespace winnow::backend {

namespace {

Halide::Type widestElement(const Algorithm &algorithm) {
  bool hasDoubles = llvm::any_of(algorithm.stages(), [](mlir::Operation *stage) {
    return ir::rankOf(stage->getResult(0)) > 0 &&
           mlir::getElementTypeOrSelf(stage->getResult(0)).isF64();
  });
  return Halide::Float(hasDoubles ? 64 : 32);
}

} // namespace

Tile::Tile(ir::KernelOp kernel, const Halide::Target &target, bool takesRowsAsShort)
    : algorithm(kernel, target), target(target),
      laneCount(target.natural_vector_size(widestElement(algorithm))),
      isShort(takesRowsAsShort || ir::hasShortRows(kernel.getKind(), algorithm.stages())) {}

std::optional<Halide::Expr> Tile::rowsTurnOutShort() {
  if (isShort || !isTuned() ||
      !ir::mayHaveShortRows(algorithm.kernel().getKind(), algorithm.stages()))
    return std::nullopt;
  Halide::Expr areShort = Halide::Internal::const_true();
  for (mlir::Operation *stage : algorithm.stages()) {
    Exprs extents = algorithm.loopExtents(stage);
    for (const Halide::Expr &length : llvm::drop_begin(extents))
      areShort = areShort && length > 0 && length <= ir::longestUnstatedShortRow;
  }
  return Halide::Internal::simplify(areShort);
}

std::vector<Halide::Argument> Tile::arguments() const {
  std::vector<Halide::Argument> all{scratchHandle, begins[0], counts[0], begins[1], counts[1]};
  llvm::append_range(all, algorithm.arguments());
  return all;
}

Halide::Region Tile::loopRanges(mlir::Operation *stage) {
  Halide::Region ranges;
  for (const Halide::Expr &extent : algorithm.loopExtents(stage)) {
    size_t loop = ranges.size();
    ranges.push_back(loop < algorithm.kernel().getTiledAxes()
                         ? Halide::Range(begin(loop), count(loop))
                         : Halide::Range(0, extent));
  }
  return ranges;
}

void Tile::setOutput(mlir::Value array, const Halide::Func &func) {
  // Telling Halide that all outputs cover the same tile keeps its bounds simple.
  auto partials = array.getDefiningOp<ir::PartialsOp>();
  mlir::Operation *stage = (partials ? partials.getSource() : array).getDefiningOp();
  Halide::Region ranges = loopRanges(stage);
  int dimension = 0;
  ir::Subscripts::List loops = ir::resultLoops(stage);
  for (unsigned loop : llvm::reverse(loops))
    func.output_buffer().dim(dimension++).set_bounds(ranges[loop].min, ranges[loop].extent);
  if (partials)
    func.output_buffer().dim(dimension).set_extent(1);
  results[array] = func;
}

bool Tile::isOutput(mlir::Value array) const {
  return llvm::is_contained(algorithm.kernel().getOutputs(), array);
}

std::vector<Halide::Func> Tile::outputs() const {
  std::vector<Halide::Func> funcs;
  for (mlir::Value output : algorithm.kernel().getOutputs())
    funcs.push_back(results.at(output));
  return funcs;
}

} // namespace winnow::backend
