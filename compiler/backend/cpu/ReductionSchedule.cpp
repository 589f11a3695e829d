// Reductions. Vectors follow the input's layout, whether along an axis that stays or one that goes.
#include "compiler/backend/cpu/Tile.h"

using namespace Halide;

namespace winnow::backend {
namespace {

class ReductionScheduler {
public:
  ReductionScheduler(Tile &tile, mlir::linalg::GenericOp stage, ir::Reduction kind)
      : tile(tile), stage(stage), kind(kind), kept(ir::resultLoops(stage)),
        vars(makeVars(kept.size())), ranges(tile.loopRanges(stage)),
        identity(identityOf(kind, storageType(ir::elementOf(stage).getType()))) {}

  Func run() {
    unsigned along = vectorLoop();
    const auto *axis = llvm::find(kept, along);
    return axis == kept.end() ? acrossLanes(along) : inVectors(along, vars[axis - kept.begin()]);
  }

  /// Whether each vector of the result stays in a register until it is done. The last may run over.
  [[nodiscard]] bool staysInRegisters() const {
    if (tile.hasShortRows())
      return true;
    auto isKeptOrKnown = [&](unsigned loop) {
      return llvm::is_contained(kept, loop) || Internal::is_const(ranges[loop].extent);
    };
    if (kept.empty() || vectorLoop() != kept.back())
      return false;
    return isNarrow(kept.back()) ||
           (kept.size() > 1 && !fillsVectors(kept.back()) &&
            llvm::all_of(llvm::seq<unsigned>(ranges.size()), isKeptOrKnown));
  }

private:
  /// Whether a loop that stays is known to take only a vector or two, as do the rows of a tile that
  /// reads columns.
  [[nodiscard]] bool isNarrow(unsigned loop) const {
    if (loop == 0 && tile.algorithm.kernel().getKind() == ir::KernelKind::Rows)
      return ir::reducesColumns(stage);
    return Internal::as_const_int(ranges[loop].extent).value_or(INT64_MAX) < tile.lanes();
  }

  /// Whether a loop is whole vectors, which each input holds side by side or does not vary along.
  [[nodiscard]] bool fillsVectors(unsigned loop) const {
    return Internal::as_const_int(ranges[loop].extent).value_or(1) % tile.lanes() == 0 &&
           llvm::all_of(ir::accessesOf(stage), [&](const ir::Access &access) {
             return !llvm::is_contained(access.loops, loop) || access.loops.back() == loop;
           });
  }

  [[nodiscard]] unsigned vectorLoop() const {
    if (tile.hasShortRows())
      return 0;
    if (!kept.empty() && fillsVectors(kept.back()))
      return kept.back();
    auto last = static_cast<unsigned>(ranges.size() - 1);
    if (fillsVectors(last))
      return last;
    // Of two loops that stay, the result lies along the later.
    unsigned innermost = ir::innermostLoop(stage);
    bool readsAlongResult =
        kept.size() > 1 && llvm::any_of(ir::accessesOf(stage), [&](auto &access) {
          return access.loops.size() > 1 && access.loops.back() == kept.back();
        });
    return readsAlongResult && llvm::is_contained(kept, innermost) ? kept.back() : innermost;
  }

  /// The position of each loop: a variable of the result, or of the new `domain`.
  Exprs positions(const Region &loopRanges, RDom &domain) const {
    Exprs loops(loopRanges.size());
    for (auto [loop, var] : llvm::zip(kept, vars))
      loops[loop] = var;
    domain = fillWithDomain(loops, loopRanges);
    return loops;
  }

  Expr element(const Exprs &loops, const std::optional<Algorithm::Overrun> &overrun) {
    return tile.algorithm.evaluate(stage, ir::elementOf(stage), loops, overrun);
  }

  /// Each lane has one element of the result, along a loop and its `var`.
  Func inVectors(unsigned along, const Var &var) {
    RDom r;
    Exprs loops = positions(ranges, r);
    std::optional<Algorithm::Overrun> overrun;
    if (staysInRegisters())
      loops[along] = overrun.emplace(var, ranges[along]).position;
    Func total("total");
    total(reversed(vars)) = identity;
    total(reversed(vars)) = combine(kind, total(reversed(vars)), over(r, element(loops, overrun)));

    // Otherwise long rows are read in order.
    Var lane("lane");
    std::vector<VarOrRVar> order{lane};
    if (!overrun)
      order.emplace_back(var);
    llvm::append_range(order, loopsOf(r));
    for (const Var &outer : reversed(vars))
      if (overrun || !outer.same_as(var))
        order.emplace_back(outer);
    TailStrategy tail = overrun ? TailStrategy::RoundUp : TailStrategy::GuardWithIf;
    total.vectorize(var, tile.lanes(), tail);
    total.update().split(var, var, lane, tile.lanes(), tail).reorder(order).vectorize(lane);
    if (!overrun && fillsVectors(along) &&
        Internal::as_const_int(ranges[along].extent) <= mostUnrolledVectors * tile.lanes())
      total.bound(var, ranges[along].min, ranges[along].extent).update().unroll(var);
    return total;
  }

  [[nodiscard]] Exprs atLane(const Expr &lane) const {
    Exprs coordinates = asExprs(vars);
    coordinates.push_back(lane);
    return reversed(coordinates);
  }

  /// A long sum would wait for each addition, so it keeps several vectors of totals if they fit.
  [[nodiscard]] int lanesAlong(unsigned along) const {
    std::optional<int64_t> extent = Internal::as_const_int(ranges[along].extent);
    bool isLong = ranges.size() > kept.size() + 1;
    for (int lanes : {4 * tile.lanes(), 2 * tile.lanes()})
      if (isLong && extent && *extent % lanes == 0 && identity.type().is_float())
        return lanes;
    return tile.lanes();
  }

  /// Adds the whole vectors along a loop to `partial`, or else the partial vector that ends it.
  void accumulate(Func partial, unsigned along, bool isTail) {
    int width = lanesAlong(along);
    const Range &range = ranges[along];
    Expr whole = Internal::simplify(range.extent / width);
    Region vectors = ranges;
    vectors[along] = Range(0, isTail ? Internal::simplify(min(range.extent % width, 1)) : whole);
    if (Internal::is_const_zero(vectors[along].extent))
      return;
    RDom r;
    Exprs loops = positions(vectors, r);
    Var lane = partial.args().front();
    Expr vector = isTail ? loops[along] + whole : loops[along];
    Algorithm::Overrun overrun(range.min + vector * width + lane, range);
    loops[along] = overrun.position;
    Expr next = isTail ? select(overrun.isInside, element(loops, overrun), identity)
                       : element(loops, std::nullopt);
    partial(atLane(lane)) = combine(kind, partial(atLane(lane)), over(r, next));
    std::vector<VarOrRVar> order{lane};
    llvm::append_range(order, loopsOf(r));
    Stage update = partial.update(partial.num_update_definitions() - 1);
    update.reorder(order).vectorize(lane);
    if (!isTail && along + 1 == ranges.size() &&
        Internal::as_const_int(whole).value_or(INT64_MAX) <= mostUnrolledVectors)
      update.unroll(r[0]);
  }

  /// Each lane keeps a total of its own along a reduced loop, and those are then combined.
  Func acrossLanes(unsigned along) {
    Var lane("lane");
    Func partial("lanes");
    partial(atLane(lane)) = identity;
    partial.bound(lane, 0, lanesAlong(along)).vectorize(lane);
    accumulate(partial, along, false);
    accumulate(partial, along, true);

    // Halide can reduce across a vector, but only with its own operators, which assume no infinite
    // constant.
    RDom across(0, lanesAlong(along), "across");
    Func combined("combined");
    combined(reversed(vars)) = kind == ir::Reduction::Sum ? identity : Expr(partial(atLane(0)));
    Expr sofar = combined(reversed(vars));
    Expr next = partial(atLane(across));
    combined(reversed(vars)) = kind == ir::Reduction::Sum   ? sofar + next
                               : kind == ir::Reduction::Min ? min(sofar, next)
                                                            : max(sofar, next);
    combined.update().atomic().vectorize(across);

    Func total("total");
    total(reversed(vars)) = combined(reversed(vars));
    LoopLevel each = vars.empty() ? LoopLevel::root() : LoopLevel(total, vars.back());
    partial.compute_at(each);
    combined.compute_at(each);
    return total;
  }

  Tile &tile;
  mlir::linalg::GenericOp stage;
  ir::Reduction kind;
  ir::Subscripts::List kept;
  Vars vars;
  Region ranges;
  Expr identity;
};

} // namespace

Func scheduleReduction(Tile &tile, mlir::linalg::GenericOp stage, ir::Reduction kind) {
  return ReductionScheduler(tile, stage, kind).run();
}

bool isPaddedReduction(Tile &tile, mlir::Operation *stage) {
  auto generic = llvm::dyn_cast<mlir::linalg::GenericOp>(stage);
  std::optional<ir::Reduction> kind = generic ? ir::reductionOf(generic) : std::nullopt;
  return kind && ReductionScheduler(tile, generic, *kind).staysInRegisters();
}

} // namespace winnow::backend
