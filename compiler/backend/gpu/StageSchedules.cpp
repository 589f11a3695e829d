// Picks each stage's GPU schedule from its shape, and decides what shared memory holds.
#include "compiler/backend/gpu/Block.h"

#include "mlir/Dialect/Math/IR/Math.h"

using namespace Halide;

namespace winnow::backend {
namespace {

using mlir::linalg::GenericOp;
using Padding = Algorithm::Padding;

/// For matrices that could be computed again instead. Every OpenCL device has 32 KiB and every CUDA
/// device 64, and a block that takes less leaves room for others beside it.
int64_t sharedBytesForMatrices(const Block &block) { return (block.isCuda() ? 48 : 24) << 10; }

/// Shared memory limits how many blocks wait for their loads at once, so a matrix is worth a place
/// there only if each element takes more instructions than this.
constexpr int mostRepeatedInstructions = 96;

int instructionsOf(mlir::Operation &op) {
  constexpr int ofExponential = 8;
  if (llvm::isa<mlir::math::ExpOp>(op) && op.getResult(0).getType().isF32())
    return ofExponential;
  bool isSlow = llvm::isa<mlir::math::MathDialect>(op.getDialect())
                    ? !llvm::isa<mlir::math::AbsFOp, mlir::math::CtPopOp>(op)
                    : llvm::isa<mlir::arith::DivFOp, mlir::arith::FloorDivSIOp>(op);
  return isSlow ? mostRepeatedInstructions / 2 : 1;
}

class Scheduler {
public:
  explicit Scheduler(Block &block) : block(block), algorithm(block.algorithm) {}

  void run() {
    mlir::Operation *first = algorithm.stages().front();
    if (auto scatter = llvm::dyn_cast<ir::ScatterOp>(first)) {
      scheduleScatter(block, scatter);
    } else if (auto scan = llvm::dyn_cast<ir::ScanOp>(first)) {
      scheduleScan(scan);
    } else {
      for (mlir::Value argument : algorithm.kernel().getBody().getArguments())
        if (ir::isTensor(argument))
          placeInput(argument);
      for (mlir::Operation *stage : algorithm.stages())
        place(llvm::cast<GenericOp>(stage));
      for (mlir::Value output : algorithm.kernel().getOutputs())
        writeOut(output);
    }
  }

private:
  /// How many of the first dimensions of a stage's result follow the tile.
  size_t tiledDimensions(mlir::Operation *stage) const {
    ir::Subscripts::List kept = ir::resultLoops(stage);
    return !kept.empty() && kept.front() == 0 ? block.tiledAxes() : 0;
  }

  Exprs localShape(mlir::Operation *stage) {
    Exprs extents = block.localExtents(stage);
    Exprs shape;
    for (unsigned loop : ir::resultLoops(stage))
      shape.push_back(extents[loop]);
    return shape;
  }

  void readFrom(mlir::Value array, const Func &func, const Exprs &shape, size_t axes) {
    // Halide overestimates what loops that are spread over threads read.
    auto read = [this, func, shape, axes](const Exprs &at) {
      Exprs local = block.toLocal(at, axes);
      for (auto [position, extent] : llvm::zip(local, shape))
        position = unsafe_promise_clamped(position, 0, extent - 1);
      return func(block.at(local));
    };
    algorithm.place(array, read, Padding::None);
  }

  bool fitsInSharedMemory(const Exprs &shape, Type type) {
    int64_t bytes = type.bytes();
    for (const Expr &extent : shape)
      bytes = std::min(bytes * sizeOf(extent), unknownSize);
    if (bytes > sharedLeft)
      return false;
    sharedLeft -= bytes;
    return true;
  }

  void placeInput(mlir::Value array) {
    // The last block's threads past the edge of the grid must still read something.
    Exprs limits = algorithm.extentsOf(array);
    algorithm.place(
        array,
        [this, limits, input = algorithm.input(array)](Exprs at) {
          for (auto [coordinate, limit] : llvm::zip(at, limits))
            if (llvm::any_of(block.blocks, [&](const Var &number) {
                  return Internal::expr_uses_var(coordinate, number.name());
                }))
              coordinate = max(min(coordinate, limit - 1), 0);
          return input(reversed(at));
        },
        Padding::None);
    if (algorithm.kernel().getKind() == ir::KernelKind::Rows)
      loadRowsOnce(array);
  }

  /// Has the block load its rows of an input together, if threads would otherwise read them in
  /// scattered pieces, several times, or one by one between guarded stores.
  void loadRowsOnce(mlir::Value array) {
    if (array.hasOneUse() && !block.hasShortRows() &&
        (ir::rankOf(array) != 2 || !ir::isElementwise(*array.user_begin())))
      return;
    Exprs shape{block.localExtents(algorithm.stages().front()).front()};
    std::optional<Expr> width = algorithm.widthIfReadByRows(array);
    if (width)
      shape.push_back(*width);
    if (width ? !fitsInSharedMemory(shape, algorithm.input(array).type()) : !hasOnePerRow(array))
      return;
    Exprs local = asExprs(makeVars(shape.size()));
    Func rows("rows");
    rows(block.at(local)) = algorithm.read(array, block.toGlobal(local));
    block.share(rows, shape);
    readFrom(array, rows, shape, 1);
    if (width)
      algorithm.assumeWidth(array, *width);
  }

  /// Whether `array` is a vector of which each row reads only its own element.
  bool hasOnePerRow(mlir::Value array) const {
    return llvm::all_of(algorithm.stages(), [&](mlir::Operation *stage) {
      return llvm::all_of(ir::accessesOf(stage), [&](const ir::Access &access) {
        return access.array != array || access.isIdentity(1);
      });
    });
  }

  /// What an element of a map takes, with the maps that it reads and that are not stored.
  [[nodiscard]] int instructionsFor(GenericOp stage) const {
    int count = 0;
    for (mlir::Operation &op : *stage.getBody())
      count += instructionsOf(op);
    for (const ir::Access &access : ir::accessesOf(stage))
      count += recomputed.lookup(access.array);
    return std::min(count, mostRepeatedInstructions + 1);
  }

  [[nodiscard]] bool isCheapToRepeat(GenericOp stage) const {
    auto readsEachOnce = [&](mlir::Operation *reader) {
      auto other = llvm::dyn_cast<GenericOp>(reader);
      return !other || other.getNumLoops() <= stage.getNumLoops();
    };
    return feedsOneMap(stage) || (instructionsFor(stage) <= mostRepeatedInstructions &&
                                  llvm::all_of(stage->getUsers(), readsEachOnce));
  }

  Func defineMap(GenericOp stage) {
    Exprs local = asExprs(makeVars(stage.getNumLoops()));
    Func map("map");
    map(block.at(local)) = algorithm.evaluate(stage, ir::elementOf(stage), block.toGlobal(local));
    Exprs shape = localShape(stage);
    // What is not stored is computed again wherever it is read.
    bool isWorthStoring =
        !stage->hasOneUse() || !(shape.empty() || llvm::isa<ir::YieldOp>(*stage->user_begin()));
    if (isWorthStoring && algorithm.kernel().getKind() != ir::KernelKind::Product &&
        (shape.size() <= block.tiledAxes() ||
         ((shape.size() < 2 || !isCheapToRepeat(stage)) && fitsInSharedMemory(shape, map.type()))))
      block.share(map, shape);
    else
      recomputed.try_emplace(stage.getResult(0), instructionsFor(stage));
    return map;
  }

  void place(GenericOp stage) {
    std::optional<ir::Factors> factors = ir::factorsOfProduct(stage);
    std::optional<ir::Reduction> kind = ir::reductionOf(stage);
    Func func = factors ? scheduleProduct(block, stage, *factors)
                : kind  ? scheduleReduction(block, stage, *kind)
                        : defineMap(stage);
    readFrom(stage.getResult(0), func, localShape(stage), tiledDimensions(stage));
  }

  void writeOut(mlir::Value output) {
    auto partials = output.getDefiningOp<ir::PartialsOp>();
    mlir::Value array = partials ? partials.getSource() : output;
    Vars vars = makeVars(ir::rankOf(array));
    size_t axes = tiledDimensions(array.getDefiningOp());
    Exprs at = axes > 0 ? block.toGlobal(asExprs(vars)) : asExprs(vars);
    block.addOutput(vars, localShape(array.getDefiningOp()), axes, algorithm.read(array, at));
  }

  void scheduleScan(ir::ScanOp stage) {
    Func running = algorithm.scan(stage);
    Vars args = running.args();
    useThreads(running, {args.begin(), args.end()});
    args.erase(args.begin());
    if (args.empty())
      running.update().gpu_single_thread();
    else
      useThreads(running.update(), {args.begin(), args.end()});
    block.addOutput(running);
  }

  Block &block;
  Algorithm &algorithm;
  llvm::DenseMap<mlir::Value, int> recomputed; ///< The instructions of each map that is not stored.
  int64_t sharedLeft = sharedBytesForMatrices(block);
};

} // namespace

void scheduleBlock(Block &block) { Scheduler(block).run(); }

} // namespace winnow::backend
