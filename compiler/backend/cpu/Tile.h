// A CPU pipeline computes one tile of a kernel, stage after stage, in scratch memory that stays in
// the cache. The runtime shares the tiles among threads.
#ifndef WINNOW_COMPILER_BACKEND_CPU_TILE_H
#define WINNOW_COMPILER_BACKEND_CPU_TILE_H

#include "compiler/backend/Algorithm.h"

namespace winnow::backend {

inline constexpr int64_t mostUnrolledVectors = 8;

/// What the schedules of all stages share.
class Tile {
public:
  /// With `takesRowsAsShort`, it is for the calls in which `rowsTurnOutShort` holds.
  Tile(ir::KernelOp kernel, const Halide::Target &target, bool takesRowsAsShort = false);

  /// The pipeline's arguments, as runtime/core/Abi.h lists them, less the outputs.
  [[nodiscard]] std::vector<Halide::Argument> arguments() const;
  [[nodiscard]] Halide::Expr scratch() const { return scratchHandle; }

  [[nodiscard]] Halide::Expr begin(size_t axis) const { return begins[axis]; }
  [[nodiscard]] Halide::Expr count(size_t axis) const { return counts[axis]; }
  [[nodiscard]] Halide::Expr last(size_t axis) const { return begin(axis) + count(axis) - 1; }
  /// The part of a stage's loops that lies in this tile.
  Halide::Region loopRanges(mlir::Operation *stage);
  /// The tile's rows, for a stage that takes them a whole vector at a time.
  [[nodiscard]] Algorithm::Overrun rowsFrom(const Halide::Var &row) const {
    return {row, {begin(0), count(0)}};
  }

  /// How many of the kernel's widest elements a vector holds.
  [[nodiscard]] int lanes() const { return laneCount; }
  /// Whether speed is worth more code. The baseline is seldom run, but every library compiles it.
  [[nodiscard]] bool isTuned() const { return target.has_feature(Halide::Target::AVX2); }
  /// Whether each lane takes one row. Short rows would otherwise leave most lanes empty, so their
  /// tile is transposed on the way in and out.
  [[nodiscard]] bool hasShortRows() const { return isShort; }
  /// The condition for a second schedule, if rows of a length that is not stated deserve one.
  std::optional<Halide::Expr> rowsTurnOutShort();

  /// Makes `func` the kernel's output for `array`. Its first `tiledAxes` axes follow the tile.
  void setOutput(mlir::Value array, const Halide::Func &func);
  [[nodiscard]] bool isOutput(mlir::Value array) const;
  [[nodiscard]] std::vector<Halide::Func> outputs() const;

  Algorithm algorithm;
  const Halide::Target target;

private:
  Halide::Param<void *> scratchHandle{"scratch"};
  std::array<Halide::Param<int32_t>, 2> begins{Halide::Param<int32_t>("begin0"),
                                               Halide::Param<int32_t>("begin1")};
  std::array<Halide::Param<int32_t>, 2> counts{Halide::Param<int32_t>("count0"),
                                               Halide::Param<int32_t>("count1")};
  llvm::DenseMap<mlir::Value, Halide::Func> results;
  int laneCount;
  bool isShort;
};

/// Defines and schedules every stage of the tile's kernel.
void scheduleTile(Tile &tile);

Halide::Func scheduleReduction(Tile &tile, mlir::linalg::GenericOp stage, ir::Reduction kind);
/// Whether `stage` is a reduction whose result is rounded up to whole vectors.
bool isPaddedReduction(Tile &tile, mlir::Operation *stage);

/// A matrix product, in scratch memory whose rows and columns are padded.
Halide::Func scheduleProduct(Tile &tile, mlir::linalg::GenericOp stage, const ir::Factors &factors);

} // namespace winnow::backend

#endif
