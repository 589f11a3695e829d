// Picks each stage's schedule from its shape, and lays its result out in memory.
#include "compiler/backend/cpu/Tile.h"

#include "mlir/Dialect/Math/IR/Math.h"

using namespace Halide;

namespace winnow::backend {
namespace {

using mlir::linalg::GenericOp;
using Padding = Algorithm::Padding;

constexpr int narrowestVector = 4;
constexpr size_t mostScalarOps = 24;

class Scheduler {
public:
  explicit Scheduler(Tile &tile) : tile(tile), algorithm(tile.algorithm) {}

  void run() {
    if (tile.hasShortRows())
      for (mlir::Value input : algorithm.kernel().getBody().getArguments())
        transposeIn(input);
    for (mlir::Operation *stage : algorithm.stages())
      if (isInlined(stage))
        placeInline(llvm::cast<GenericOp>(stage));
      else
        store(stage, define(stage));
  }

private:
  /// Whether the lanes of a stage's result are rows. Such a result is padded to whole vectors, so
  /// the stage needs no second copy of its code for the tile's end.
  bool hasRowInEachLane(mlir::Operation *stage) const {
    ir::Subscripts::List kept = ir::resultLoops(stage);
    return algorithm.kernel().getKind() == ir::KernelKind::Rows && !kept.empty() && kept[0] == 0 &&
           (tile.hasShortRows() || (kept.size() == 1 && ir::isElementwise(stage)));
  }

  bool isInlined(mlir::Operation *stage) const {
    return algorithm.kernel().getKind() == ir::KernelKind::Rows && !tile.hasShortRows() &&
           feedsOneMap(stage);
  }

  void placeInline(GenericOp stage) {
    algorithm.place(
        stage.getResult(0),
        [this, stage](const Exprs &at) {
          return algorithm.evaluate(stage, ir::elementOf(stage), at);
        },
        Padding::None);
  }

  /// The stages that `stage` computes as it reads them, each with its element in the body.
  [[nodiscard]] llvm::SmallVector<std::pair<GenericOp, mlir::Value>>
  inlinedInto(GenericOp stage) const {
    llvm::SmallVector<std::pair<GenericOp, mlir::Value>> all;
    for (auto [array, element] : llvm::zip(stage.getInputs(), stage.getBody()->getArguments()))
      if (auto producer = array.getDefiningOp<GenericOp>(); producer && isInlined(producer))
        all.emplace_back(producer, element);
    return all;
  }

  /// Where a condition on the row alone spares an exponential or an inlined stage, as in a row that
  /// was dropped.
  void branchAroundCostlyWork(GenericOp stage) {
    if (algorithm.kernel().getKind() != ir::KernelKind::Rows || tile.hasShortRows() ||
        stage.getNumLoops() != 2 || ir::innermostLoop(stage) != 1)
      return;
    llvm::SmallVector<mlir::Value> costly;
    for (auto [producer, element] : inlinedInto(stage))
      costly.push_back(element);
    for (auto exponential : stage.getBody()->getOps<mlir::math::ExpOp>())
      costly.push_back(exponential);
    Vars vars = makeVars(2);
    for (mlir::Value value : costly) {
      while (value.hasOneUse() && value != ir::elementOf(stage)) {
        value = value.user_begin()->getResult(0);
        auto choice = value.getDefiningOp<mlir::arith::SelectOp>();
        if (choice && !Internal::expr_uses_var(
                          algorithm.evaluate(stage, choice.getCondition(), asExprs(vars)),
                          vars.back().name()))
          algorithm.branchAt(choice);
      }
    }
  }

  Func define(mlir::Operation *stage) {
    if (auto scatter = llvm::dyn_cast<ir::ScatterOp>(stage))
      return defineScatter(scatter);
    if (auto scan = llvm::dyn_cast<ir::ScanOp>(stage))
      return defineScan(scan);
    auto generic = llvm::cast<GenericOp>(stage);
    branchAroundCostlyWork(generic);
    if (std::optional<ir::Factors> factors = ir::factorsOfProduct(stage))
      return scheduleProduct(tile, generic, *factors);
    if (std::optional<ir::Reduction> kind = ir::reductionOf(generic))
      return scheduleReduction(tile, generic, *kind);
    return defineMap(generic);
  }

  void vectorizeLastAxis(Func func, const Vars &vars) const {
    if (!vars.empty())
      func.vectorize(vars.back(), tile.lanes(), TailStrategy::GuardWithIf);
  }

  /// Stages take turns, so memory would be idle during a slow one. It fetches the next tile
  /// instead.
  void prefetchNextTile(Func map, GenericOp stage, const Vars &vars) {
    for (auto [producer, element] : inlinedInto(stage))
      prefetchNextTile(map, producer, vars);
    if (vars.size() != 2 || algorithm.kernel().getKind() != ir::KernelKind::Rows ||
        stage.getBody()->getOps<mlir::math::ExpOp>().empty())
      return;
    for (const ir::Access &access : ir::accessesOf(stage))
      if (llvm::isa<mlir::BlockArgument>(access.array) && access.isIdentity(2))
        map.prefetch(algorithm.input(access.array), vars[1], vars[0], tile.count(0),
                     PrefetchBoundStrategy::NonFaulting);
  }

  [[nodiscard]] bool isFewVectors(const Expr &width) const {
    return Internal::as_const_int(width).value_or(INT64_MAX) <= mostUnrolledVectors * tile.lanes();
  }

  Func defineMap(GenericOp stage) {
    Vars vars = makeVars(stage.getNumLoops());
    Exprs loops = asExprs(vars);
    std::optional<Algorithm::Overrun> overrun;
    if (hasRowInEachLane(stage))
      loops.front() = overrun.emplace(tile.rowsFrom(vars.front())).position;
    Func map("map");
    map(reversed(vars)) = algorithm.evaluate(stage, ir::elementOf(stage), loops, overrun);
    if (overrun) {
      putRowsInLanes(map, vars, TailStrategy::RoundUp);
      map.never_partition_all();
      return map;
    }
    const bool isCheapMatrix =
        vars.size() > 1 && stage.getBody()->getOperations().size() <= mostScalarOps;
    Expr width = isCheapMatrix ? algorithm.loopExtents(stage).back() : Expr();
    // A vector that gathers costs as much when it is all but empty.
    if (isCheapMatrix && !Internal::is_const(width) &&
        !stage.getBody()->getOps<mlir::tensor::ExtractOp>().empty())
      map.specialize(width <= narrowestVector);
    vectorizeLastAxis(map, vars);
    if (isCheapMatrix && algorithm.kernel().getKind() == ir::KernelKind::Rows &&
        isFewVectors(width))
      map.bound(vars.back(), 0, width).unroll(vars.back());
    prefetchNextTile(map, stage, vars);
    return map;
  }

  void putRowsInLanes(Func func, const Vars &vars, TailStrategy tail) const {
    Var lane("lane");
    std::vector<VarOrRVar> order{lane};
    llvm::append_range(order, reversed(vars));
    func.split(vars.front(), vars.front(), lane, tile.lanes(), tail).reorder(order).vectorize(lane);
  }

  Func defineScatter(ir::ScatterOp stage) {
    auto [total, domain, target, update] = algorithm.scatter(stage, /*loopsOverAllAxes=*/false);
    total(target) = combine(ir::Reduction::Sum, total(target), update);
    Var last = total.args().front();
    vectorizeLastAxis(total, {last});
    if (target.front().as<Internal::Variable>() == nullptr) {
      total.update().unscheduled();
      return total;
    }
    total.update()
        .reorder(last, domain[0])
        .vectorize(last, tile.lanes(), TailStrategy::GuardWithIf);
    // More rows are then on their way from memory at once.
    if (Expr width = algorithm.extentsOf(stage.getResult()).back();
        isFewVectors(width) && Internal::is_positive_const(width))
      total.bound(last, 0, width).update().unroll(last);
    return total;
  }

  Func defineScan(ir::ScanOp stage) {
    Func running = algorithm.scan(stage);
    vectorizeLastAxis(running, {running.args().front()});
    running.update().unscheduled();
    return running;
  }

  static Algorithm::Reader readerOf(const Func &func) {
    return [func](const Exprs &at) { return func(reversed(at)); };
  }

  void storeWithRowsInnermost(mlir::Value array, Func func) {
    Vars order = func.args();
    std::ranges::rotate(order, order.end() - 1);
    if (order.size() > 1)
      func.reorder_storage(order);
    func.compute_root().align_storage(order.front(), tile.lanes());
    algorithm.place(array, readerOf(func), Padding::Rows);
  }

  /// Schedules a copy to or from rows in lanes. Shuffles do it if the rows are packed and very
  /// short. Otherwise its loops stay plain, and become a call of the runtime.
  void scheduleTranspose(Func copy, const OutputImageParam &buffer, const Expr &width) {
    Vars vars = reversed(copy.args());
    if (vars.size() == 1)
      vectorizeLastAxis(copy, vars);
    if (vars.size() != 2 || Internal::as_const_int(width).value_or(INT64_MAX) > narrowestVector)
      return;
    copy.bound(vars[1], 0, width)
        .specialize(buffer.dim(1).stride() == width && tile.count(0) >= tile.lanes())
        .vectorize(vars[0], tile.lanes(), TailStrategy::ShiftInwards)
        .unroll(vars[1]);
  }

  /// Whether each row of `array` is a matrix or more, of which the stages read only the tile's.
  bool hasMatrixInEachRow(mlir::Value array) const {
    bool isRead = false;
    for (mlir::Operation *stage : algorithm.stages())
      for (const ir::Access &access : ir::accessesOf(stage)) {
        if (access.array != array)
          continue;
        if (access.loops.size() < 3 || !access.followsRows() ||
            llvm::count(access.loops, std::optional(0U)) > 1)
          return false;
        isRead |= llvm::all_of(access.loops, [](auto loop) { return loop.has_value(); });
      }
    return isRead;
  }

  /// Shuffles would cost more here than moving the elements one by one.
  void transposeMatricesIn(mlir::Value array) {
    Vars vars = makeVars(ir::rankOf(array));
    Func copy("transposed");
    copy(reversed(vars)) = algorithm.read(array, asExprs(vars));
    storeWithRowsInnermost(array, copy);
    putRowsInLanes(copy, vars, TailStrategy::GuardWithIf);
  }

  void transposeIn(mlir::Value array) {
    if (hasMatrixInEachRow(array)) {
      transposeMatricesIn(array);
      return;
    }
    std::optional<Expr> width = algorithm.widthIfReadByRows(array);
    if (!width)
      return;
    Vars vars = makeVars(2);
    Func copy("transposed");
    copy(reversed(vars)) = algorithm.read(array, asExprs(vars));
    storeWithRowsInnermost(array, copy);
    scheduleTranspose(copy, algorithm.input(array), *width);
    algorithm.assumeWidth(array, *width);
  }

  /// Stores a stage's result, and copies it out if it is an output but not laid out as one.
  void store(mlir::Operation *stage, Func func) {
    mlir::Value array = stage->getResult(0);
    bool isPadded = hasRowInEachLane(stage) || ir::factorsOfProduct(stage) ||
                    (!tile.hasShortRows() && isPaddedReduction(tile, stage));
    bool isInPlace = tile.isOutput(array) && !isPadded;
    if (hasRowInEachLane(stage))
      storeWithRowsInnermost(array, func);
    else
      algorithm.place(array, readerOf(func.compute_root()),
                      isInPlace ? Padding::None : Padding::LastAxis);

    Vars vars = makeVars(ir::rankOf(array));
    if (!isPadded && !isInPlace && vars.size() > 1)
      func.align_storage(func.args().front(), tile.lanes());
    Func out("output");
    if (auto partials = llvm::dyn_cast<ir::PartialsOp>(*array.user_begin())) {
      Vars entry = reversed(vars);
      entry.emplace_back("entry");
      out(entry) = func(reversed(vars));
      vectorizeLastAxis(out, vars);
      tile.setOutput(partials, out);
    } else if (isInPlace) {
      tile.setOutput(array, func);
    } else if (tile.isOutput(array)) {
      out(reversed(vars)) = func(reversed(vars));
      if (hasRowInEachLane(stage))
        scheduleTranspose(out, out.output_buffer(), algorithm.extentsOf(array).back());
      else
        vectorizeLastAxis(out, vars);
      tile.setOutput(array, out);
    }
  }

  Tile &tile;
  Algorithm &algorithm;
};

} // namespace

void scheduleTile(Tile &tile) { Scheduler(tile).run(); }

} // namespace winnow::backend
