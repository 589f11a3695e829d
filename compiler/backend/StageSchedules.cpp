// The schedule of each stage, chosen from its shape.
//
// Long rows are vectorised along the row. Short rows would leave most lanes empty, so a tile of
// them is transposed on the way in and out, and each lane takes one row.
#include "compiler/backend/Tile.h"

using namespace Halide;

namespace winnow::backend {
namespace {

using mlir::linalg::GenericOp;

constexpr int64_t longestShortRow = 16;

class Scheduler {
public:
  explicit Scheduler(Tile &tile) : tile(tile), algorithm(tile.algorithm), isShort(hasShortRows()) {}

  void run() {
    for (mlir::Operation *stage : algorithm.stages()) {
      if (isShort)
        transposeInputsOf(stage);
      finish(stage->getResult(0), define(stage));
    }
  }

private:
  bool hasShortRows() {
    auto isNarrow = [](const Expr &extent) {
      return Internal::as_const_int(extent).value_or(longestShortRow + 1) <= longestShortRow;
    };
    auto stages = algorithm.stages();
    return algorithm.kernel().getKind() == ir::KernelKind::Rows &&
           llvm::any_of(stages, [](mlir::Operation *s) { return ir::loopExtents(s).size() > 1; }) &&
           llvm::all_of(stages, [&](mlir::Operation *stage) {
             Exprs extents = algorithm.loopExtents(stage);
             return llvm::isa<GenericOp>(stage) &&
                    llvm::all_of(llvm::drop_begin(extents), isNarrow);
           });
  }

  /// One width for all stages, that of the widest element, so that no vector spans two registers.
  int lanes() {
    auto isDouble = [](mlir::Value v) { return mlir::getElementTypeOrSelf(v).isF64(); };
    return tile.lanes(llvm::any_of(algorithm.kernel().getOutputs(), isDouble) ? Float(64)
                                                                              : Float(32));
  }

  Func define(mlir::Operation *stage) {
    if (auto scatter = llvm::dyn_cast<ir::ScatterOp>(stage))
      return defineScatter(scatter);
    if (auto scan = llvm::dyn_cast<ir::ScanOp>(stage))
      return defineScan(scan);
    auto generic = llvm::cast<GenericOp>(stage);
    if (std::optional<ir::Factors> factors = ir::factorsOfProduct(stage))
      return scheduleProduct(tile, generic, *factors);
    if (std::optional<ir::Reduction> kind = ir::reductionOf(generic))
      return defineReduction(generic, *kind);
    Vars vars = makeVars(generic.getNumLoops());
    Func func("map");
    func(reversed(vars)) = algorithm.evaluate(generic, ir::elementOf(generic), asExprs(vars));
    vectorize(func, vars);
    return func;
  }

  /// Vectorises a definition over `vars`, all of them pure.
  void vectorize(Stage stage, const Vars &vars, bool hasRows = true) {
    if (vars.empty())
      return;
    if (!isShort || !hasRows) {
      stage.vectorize(vars.back(), lanes(), TailStrategy::GuardWithIf);
      return;
    }
    Var lane("lane");
    std::vector<VarOrRVar> order{lane};
    llvm::append_range(order, reversed(vars));
    stage.split(vars.front(), vars.front(), lane, lanes(), TailStrategy::RoundUp)
        .reorder(order)
        .vectorize(lane);
  }

  /// Stores `func` with its rows innermost, and gives the reader that may run into its padding.
  Algorithm::Reader transposed(Func func) {
    Vars order = func.args();
    std::ranges::rotate(order, order.end() - 1);
    if (order.size() > 1)
      func.reorder_storage(order);
    func.compute_root().align_storage(order.front(), lanes());
    return [func, begin = tile.begin(0), last = tile.last(0)](Exprs at) {
      at.front() = unsafe_promise_clamped(at.front(), begin, last);
      return func(reversed(at));
    };
  }

  /// Schedules a copy to or from the transposed layout. Shuffles do it when the rows are packed.
  void scheduleTranspose(Func copy, const OutputImageParam &buffer, const Exprs &extents) {
    Vars vars = reversed(copy.args());
    Expr isPacked = tile.count(0) >= lanes();
    if (vars.size() > 2)
      return;
    if (vars.size() == 2) {
      copy.bound(vars[1], 0, extents[1]);
      isPacked = buffer.dim(1).stride() == extents[1] && isPacked;
    }
    Stage packed = copy.specialize(isPacked);
    packed.vectorize(vars[0], lanes(), TailStrategy::ShiftInwards);
    if (vars.size() == 2)
      packed.unroll(vars[1]);
  }

  void transposeInputsOf(mlir::Operation *stage) {
    Exprs loops = algorithm.loopExtents(stage);
    for (const ir::Access &access : ir::accessesOf(stage)) {
      if (!llvm::isa<mlir::BlockArgument>(access.array) || !llvm::is_contained(access.loops, 0U) ||
          staged.contains(access.array))
        continue;
      const ImageParam &input = algorithm.input(access.array);
      Exprs limits = algorithm.extentsOf(access.array);
      if (!isReadByWholeRows(access.array, limits)) {
        // Lanes past the last row must still read something.
        algorithm.place(access.array, [input, limits](Exprs at) {
          for (auto [coordinate, limit] : llvm::zip(at, limits))
            coordinate = min(coordinate, limit - 1);
          return input(reversed(at));
        });
        continue;
      }
      Vars vars = makeVars(limits.size());
      Func copy("transposed");
      copy(reversed(vars)) = input(reversed(asExprs(vars)));
      algorithm.place(access.array, transposed(copy));
      scheduleTranspose(copy, input, limits);
      staged.insert(access.array);
    }
  }

  /// Whether all stages read `array` along their rows, and one of them reads all of each row. If
  /// so, it sets `extents` to that stage's constants.
  bool isReadByWholeRows(mlir::Value array, Exprs &extents) {
    std::optional<Exprs> whole;
    for (mlir::Operation *stage : algorithm.stages()) {
      for (const ir::Access &access : ir::accessesOf(stage)) {
        if (access.array != array)
          continue;
        if (!access.followsRows() || llvm::count(access.loops, 0U) > 1)
          return false;
        if (llvm::is_contained(access.loops, std::nullopt))
          continue;
        whole.emplace();
        for (std::optional<unsigned> loop : access.loops)
          whole->push_back(algorithm.loopExtents(stage)[loop.value_or(0)]);
      }
    }
    extents = whole.value_or(extents);
    return whole.has_value();
  }

  /// The loop along which a reduction's widest input lies in memory.
  unsigned vectorLoop(GenericOp stage) const {
    unsigned loop = stage.getNumLoops() - 1;
    size_t widest = 0;
    for (const ir::Access &access : ir::accessesOf(stage)) {
      if (access.loops.size() > widest && access.loops.back()) {
        widest = access.loops.size();
        loop = access.loops.back().value_or(loop);
      }
    }
    return isShort ? 0 : loop;
  }

  Func defineReduction(GenericOp stage, ir::Reduction kind) {
    ir::Subscripts::List kept = ir::resultLoops(stage);
    Vars vars = makeVars(kept.size());
    Region ranges = tile.loopRanges(stage);
    unsigned along = vectorLoop(stage);
    bool usesLanes = !llvm::is_contained(kept, along);
    int width = lanes();

    // With lanes, the first variable of the domain is the lane and its loop counts whole vectors.
    Region domain;
    if (usesLanes)
      domain.emplace_back(0, width);
    std::vector<unsigned> reduced;
    for (unsigned loop = ranges.size(); loop-- > 0;) {
      if (llvm::is_contained(kept, loop))
        continue;
      reduced.push_back(loop);
      domain.push_back(loop == along ? Range(0, (ranges[loop].extent + width - 1) / width)
                                     : ranges[loop]);
    }
    RDom r(domain, "r");
    Exprs loops(ranges.size());
    for (auto [loop, var] : llvm::zip(kept, vars))
      loops[loop] = var;
    for (auto [position, loop] : llvm::enumerate(reduced))
      loops[loop] = r[static_cast<int>(position) + (usesLanes ? 1 : 0)];
    if (usesLanes) {
      const Range &range = ranges[along];
      Expr offset = loops[along] * width + r[0];
      r.where(offset < range.extent);
      loops[along] =
          unsafe_promise_clamped(range.min + offset, range.min, range.min + range.extent - 1);
    }
    Expr element = algorithm.evaluate(stage, ir::elementOf(stage), loops);
    Expr identity = identityOf(kind, element.type());

    Func total("total");
    if (!usesLanes) {
      total(reversed(vars)) = identity;
      total(reversed(vars)) = combine(kind, total(reversed(vars)), element);
      accumulateInVectors(total, vars, vars[llvm::find(kept, along) - kept.begin()], r);
      return total;
    }

    Func partial("lanes");
    Var lane("lane");
    auto at = [&](const Expr &which) {
      Exprs coordinates = asExprs(vars);
      coordinates.push_back(which);
      return reversed(coordinates);
    };
    partial(at(lane)) = identity;
    partial(at(r[0])) = combine(kind, partial(at(r[0])), element);
    partial.compute_root().vectorize(lane).bound(lane, 0, width).update().vectorize(r[0]);

    // Halide knows how to reduce across a vector, but only with its own operators.
    RDom across(0, width, "across");
    Expr sofar;
    total(reversed(vars)) = kind == ir::Reduction::Sum ? identity : Expr(partial(at(0)));
    sofar = total(reversed(vars));
    Expr next = partial(at(across));
    total(reversed(vars)) = kind == ir::Reduction::Sum   ? sofar + next
                            : kind == ir::Reduction::Min ? min(sofar, next)
                                                         : max(sofar, next);
    total.update().atomic().vectorize(across);
    return total;
  }

  /// Schedules a reduction whose vectors run along `var`, an axis of its result.
  void accumulateInVectors(Func total, const Vars &vars, const Var &var, const RDom &r) {
    Var lane("lane");
    TailStrategy tail = isShort ? TailStrategy::RoundUp : TailStrategy::GuardWithIf;
    total.vectorize(var, lanes(), tail);
    // Short rows are summed one vector at a time; otherwise memory is read in order.
    std::vector<VarOrRVar> order{lane};
    if (!isShort)
      order.emplace_back(var);
    for (int dimension = 0; dimension < r.dimensions(); ++dimension)
      order.emplace_back(r[dimension]);
    for (const Var &outer : reversed(vars))
      if (isShort || !outer.same_as(var))
        order.emplace_back(outer);
    total.update().split(var, var, lane, lanes(), tail).reorder(order).vectorize(lane);
  }

  Func defineScatter(ir::ScatterOp stage) {
    ir::Subscripts subscripts = ir::subscriptsOf(stage);
    Exprs extents = algorithm.loopExtents(stage);
    Vars vars = makeVars(subscripts.result.size());
    Region domain;
    for (unsigned axis = extents.size(); axis-- > 0;)
      if (!llvm::is_contained(subscripts.result, axis))
        domain.emplace_back(0, extents[axis]);
    RDom r(domain, "r");
    Exprs axes(extents.size());
    int dimension = r.dimensions();
    for (auto [axis, position] : llvm::enumerate(axes))
      if (const auto *kept = llvm::find(subscripts.result, axis); kept != subscripts.result.end())
        position = vars[kept - subscripts.result.begin()];
      else
        position = r[--dimension];
    Exprs targets = axes;
    for (auto [which, axis] : llvm::enumerate(subscripts.indexed))
      targets[axis] = max(min(algorithm.operand(stage, which + 1, axes), extents[axis] - 1), 0);
    Exprs target;
    for (unsigned axis : llvm::reverse(subscripts.result))
      target.push_back(targets[axis]);

    Expr update = algorithm.operand(stage, 0, axes);
    Func total("scatter");
    total(reversed(vars)) = cast(update.type(), 0);
    total(target) = combine(ir::Reduction::Sum, total(target), update);
    vectorize(total, vars);
    if (llvm::is_contained(subscripts.indexed, subscripts.result.back()))
      total.update().unscheduled();
    else
      total.update()
          .reorder(vars.back(), r[0])
          .vectorize(vars.back(), lanes(), TailStrategy::GuardWithIf);
    return total;
  }

  Func defineScan(ir::ScanOp stage) {
    Expr length = algorithm.loopExtents(stage).back();
    Vars vars = makeVars(stage.getExtents().size());
    Func running("scan");
    running(reversed(vars)) = algorithm.operand(stage, 0, asExprs(vars));
    RDom r(1, max(length - 1, 0), "r");
    Exprs here = reversed(asExprs(vars));
    Exprs before = here;
    here.front() = stage.getReverse() ? length - 1 - r : Expr(r);
    before.front() = here.front() + (stage.getReverse() ? 1 : -1);
    running(here) = combine(ir::Reduction::Sum, running(before), running(here));
    vectorize(running, vars);
    running.update().unscheduled();
    return running;
  }

  /// Stores a stage's result, and copies it out if it is an output but not in the output's layout.
  void finish(mlir::Value array, Func func) {
    mlir::Operation *stage = array.getDefiningOp();
    Vars vars = makeVars(ir::rankOf(array));
    ir::Subscripts::List kept = ir::resultLoops(stage);
    bool isTransposed = isShort && !kept.empty() && kept.front() == 0;
    func.compute_root();
    algorithm.place(
        array,
        isTransposed ? transposed(func) : [func](const Exprs &at) { return func(reversed(at)); });
    Func out("output");
    if (auto partials = llvm::dyn_cast<ir::PartialsOp>(*array.user_begin())) {
      Vars entry = reversed(vars);
      entry.emplace_back("entry");
      out(entry) = func(reversed(vars));
      vectorize(out, vars, /*hasRows=*/false);
      tile.setOutput(partials, out);
    } else if (tile.isOutput(array) && (isTransposed || ir::factorsOfProduct(stage))) {
      out(reversed(vars)) = algorithm.read(array, asExprs(vars));
      if (isTransposed)
        scheduleTranspose(out, out.output_buffer(), algorithm.extentsOf(array));
      else
        vectorize(out, vars);
      tile.setOutput(array, out);
    } else if (tile.isOutput(array)) {
      tile.setOutput(array, func);
    }
  }

  Tile &tile;
  Algorithm &algorithm;
  bool isShort;
  llvm::DenseSet<mlir::Value> staged;
};

} // namespace

void scheduleTile(Tile &tile) { Scheduler(tile).run(); }

} // namespace winnow::backend
