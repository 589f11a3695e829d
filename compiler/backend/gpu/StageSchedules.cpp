// Picks each stage's GPU schedule from its shape, and decides what shared memory holds.
#include "compiler/backend/gpu/Block.h"

using namespace Halide;

namespace winnow::backend {
namespace {

using mlir::linalg::GenericOp;
using Padding = Algorithm::Padding;

/// For matrices that could be computed again instead. Every device has 32 KiB, and a block that
/// takes less leaves room for others beside it.
constexpr int64_t sharedBytesForMatrices = 24 << 10;

class Scheduler {
public:
  explicit Scheduler(Block &block) : block(block), algorithm(block.algorithm) {}

  void run() {
    mlir::Operation *first = algorithm.stages().front();
    if (auto scatter = llvm::dyn_cast<ir::ScatterOp>(first)) {
      scheduleScatter(scatter);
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
      bytes *= std::min<int64_t>(Internal::as_const_int(extent).value_or(INT32_MAX),
                                 sharedBytesForMatrices / bytes + 1);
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

    // A thread for each short row would read memory in scattered pieces, so the block loads its
    // rows together first.
    std::optional<Expr> width =
        block.hasShortRows() ? algorithm.widthIfReadByRows(array) : std::nullopt;
    if (!width)
      return;
    Exprs shape{block.localExtents(algorithm.stages().front()).front(), *width};
    if (!fitsInSharedMemory(shape, algorithm.input(array).type()))
      return;
    Exprs local = asExprs(makeVars(2));
    Func rows("rows");
    rows(block.at(local)) = algorithm.read(array, block.toGlobal(local));
    block.share(rows, shape, false);
    readFrom(array, rows, shape, 1);
    algorithm.assumeWidth(array, *width);
  }

  Func defineMap(GenericOp stage) {
    Exprs local = asExprs(makeVars(stage.getNumLoops()));
    Func map("map");
    map(block.at(local)) = algorithm.evaluate(stage, ir::elementOf(stage), block.toGlobal(local));
    Exprs shape = localShape(stage);
    // What is not stored is computed again wherever it is read.
    bool isReadByStages = !stage->hasOneUse() || !llvm::isa<ir::YieldOp>(*stage->user_begin());
    if (isReadByStages && algorithm.kernel().getKind() != ir::KernelKind::Product &&
        (shape.size() <= block.tiledAxes() || fitsInSharedMemory(shape, map.type())))
      block.share(map, shape, !block.hasShortRows());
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

  /// Gives each position of `vars` a thread, in as many blocks as it takes.
  static void useThreads(Stage stage, std::vector<VarOrRVar> vars) {
    for (size_t outer = 1; outer < vars.size(); ++outer)
      stage.fuse(vars.front(), vars[outer], vars.front());
    bool isDomain = vars.front().is_rvar;
    stage.gpu_tile(vars.front(), VarOrRVar("block", isDomain), VarOrRVar("thread", isDomain),
                   ir::gpuBlockThreads, TailStrategy::GuardWithIf);
  }

  static std::vector<VarOrRVar> asLoops(const Vars &vars) { return {vars.begin(), vars.end()}; }

  void scheduleScatter(ir::ScatterOp stage) {
    Algorithm::Scatter scatter = algorithm.scatter(stage, /*loopsOverAllAxes=*/true);
    // Threads that would add nothing do not queue for their element.
    scatter.domain.where(reinterpret(UInt(scatter.update.type().bits()), scatter.update) != 0);
    Func total = scatter.total;
    total(scatter.target) += scatter.update;
    useThreads(total, asLoops(total.args()));
    useThreads(total.update().atomic(/*override_associativity_test=*/true),
               loopsOf(scatter.domain));
    block.addOutput(total);
  }

  void scheduleScan(ir::ScanOp stage) {
    Func running = algorithm.scan(stage);
    Vars args = running.args();
    useThreads(running, asLoops(args));
    args.erase(args.begin());
    if (args.empty())
      running.update().gpu_single_thread();
    else
      useThreads(running.update(), asLoops(args));
    block.addOutput(running);
  }

  Block &block;
  Algorithm &algorithm;
  int64_t sharedLeft = sharedBytesForMatrices;
};

} // namespace

void scheduleBlock(Block &block) { Scheduler(block).run(); }

} // namespace winnow::backend
