#include "dialect/Passes.h"
#include "dialect/Support/Terms.h"
#include "runtime/gpu/Abi.h"

#include "mlir/Analysis/SliceAnalysis.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/Dominance.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;

namespace winnow::ir {

#define GEN_PASS_DEF_LOWERCHECKS
#include "dialect/Passes.h.inc"

namespace {

using runtime::faultLogSize;

constexpr int32_t nowhere = std::numeric_limits<int32_t>::max();

std::string prefixFor(Location loc) {
  auto place = loc->findInstanceOf<FileLineColLoc>();
  if (!place)
    return "";
  return llvm::formatv("{0}:{1}:{2}: error: ", place.getFilename().getValue(), place.getLine(),
                       place.getColumn());
}

bool checksTensor(Operation *op) {
  auto check = dyn_cast<RequireOp>(op);
  return check && isTensor(check.getInputs().front());
}

/// Whether the checks of tensors before `op` must be settled first. A check of a host scalar lets
/// them wait, unless it looks at computed data, whose fault an earlier check may explain better.
bool settlesChecks(Operation *op) {
  if (!isa<RequireOp>(op))
    return op->hasTrait<OpTrait::IsTerminator>() || !isMemoryEffectFree(op);
  if (checksTensor(op))
    return false;
  SetVector<Operation *> slice;
  BackwardSliceOptions options([](Operation *def) { return !isa<ExtentOp>(def); });
  options.omitBlockArguments = true;
  (void)getBackwardSlice(op, &slice, options);
  return llvm::any_of(slice, llvm::IsaPred<ArrayOp>);
}

class CheckLowering {
public:
  CheckLowering(TermBuilder &terms, RequireOp check)
      : terms(terms), check(check), node(terms.open(check)) {}

  /// Whether the check can go to the fault log, and should.
  bool isForLog() {
    bool mustNotWait = check->getParentOfType<scf::ForOp>() ||
                       !check->getParentOfType<func::FuncOp>().getOps<OutputOp>().empty();
    auto isText = [](const Term &piece) { return isa<TextType>(piece.element()); };
    auto message = llvm::drop_begin(node.inputs);
    return targetsGpu(check) && checksTensor(check) && mustNotWait &&
           node.inputs.size() - llvm::count_if(message, isText) <= faultLogSize &&
           llvm::all_of(message, [&](const Term &piece) {
             return !isText(piece) || piece.value.getDefiningOp<TextOp>();
           });
  }

  void branchBefore(Operation *before) {
    terms.moveTo(check);
    Term first = firstFailure();
    terms.builder.setInsertionPoint(before);
    Term position = terms.toHost(first);
    auto branch = terms.builder.create<scf::IfOp>(terms.loc, fails(position).value, false);
    terms.builder.setInsertionPointToStart(branch.thenBlock());
    say(terms.text(prefixFor(check.getLoc())));
    for (const Term &piece : messageAt(position))
      say(piece);
    WinnowStatus status = check.getOfCall() ? WINNOW_BAD_ARGUMENT : WINNOW_BAD_DATA;
    terms.builder.create<CallOp>(terms.loc, "raise", terms.integer(status).value);
  }

  /// The entry of the log along `places` if the check fails, and `otherwise` if it holds.
  Term logEntry(Axis places, const Term &otherwise) {
    Term position = firstFailure();
    std::string text = prefixFor(check.getLoc());
    SmallVector<Term> numbers{Term()};
    for (const Term &piece : messageAt(position)) {
      auto words = piece.value.getDefiningOp<TextOp>();
      text += words ? words.getValue() : StringRef(&runtime::numberMark, 1);
      if (!words)
        numbers.push_back(piece);
    }
    numbers.front() = terms.builder
                          .create<CallOp>(terms.loc, terms.builder.getI32Type(), true,
                                          "gpu_fault_kind", terms.text(text).value)
                          .getResult(0);
    Term entry = terms.like(otherwise, 0);
    for (auto [place, number] : llvm::enumerate(numbers))
      entry = terms.select(
          terms.map(Fn::Eq, {terms.iota(places), terms.integer(static_cast<int32_t>(place))}),
          terms.cast(number, entry.element()), entry);
    return terms.select(fails(position), entry, otherwise);
  }

private:
  Term fails(const Term &position) { return terms.map(Fn::Ne, {position, terms.integer(nowhere)}); }

  /// Numbers the positions along the axes that the message needs, and takes the least that fails.
  Term firstFailure() {
    quoted = axesOf(ArrayRef(node.inputs).drop_front());
    Term position = terms.integer(0);
    for (Axis axis : quoted)
      position = terms.add(position.is(0) ? position : terms.mul(position, axis->extent),
                           terms.iota(axis));
    return terms.reduce(Reduction::Min,
                        terms.select(node.inputs.front(), terms.integer(nowhere), position),
                        node.axes);
  }

  /// The pieces of the message at a position, on the host if the position is.
  SmallVector<Term> messageAt(Term position) {
    bool isOnHost = !isTensor(position.value);
    SmallVector<Binding> coordinates;
    for (Axis axis : llvm::reverse(quoted)) {
      bool isOutermost = axis == quoted.front();
      coordinates.push_back(
          {.axis = axis,
           .index = isOutermost ? position : terms.map(Fn::Mod, {position, axis->extent})});
      position = isOutermost ? position : terms.div(position, axis->extent);
    }
    auto coordinate = [&](Axis axis) {
      return llvm::find_if(coordinates, [&](const Binding &b) { return b.axis == axis; })->index;
    };
    OpBuilder &builder = terms.builder;
    return llvm::map_to_vector(llvm::drop_begin(node.inputs), [&](const Term &piece) -> Term {
      if (piece.value.getDefiningOp<IotaOp>())
        return coordinate(piece.axes.front());
      if (!isOnHost || !isTensor(piece.value))
        return terms.gather(piece, coordinates);
      auto indices = llvm::map_to_vector(piece.axes, [&](Axis axis) -> Value {
        return builder.create<arith::IndexCastOp>(terms.loc, builder.getIndexType(),
                                                  coordinate(axis).value);
      });
      return builder.create<tensor::ExtractOp>(terms.loc, piece.value, indices).getResult();
    });
  }

  void say(const Term &piece) {
    if (isa<TextType>(piece.element()))
      terms.builder.create<CallOp>(terms.loc, "say_text", piece.value);
    else
      terms.builder.create<CallOp>(terms.loc, "say_number",
                                   terms.cast(piece, terms.builder.getF64Type()).value);
  }

  TermBuilder &terms;
  RequireOp check;
  Node node;
  Axes quoted;
};

/// Logs the first of `checks` that fails, unless the log already holds a fault.
void updateLog(TermBuilder &terms, ArrayRef<RequireOp> checks, Operation *before) {
  terms.moveTo(before);
  Type f64 = terms.builder.getF64Type();
  Axis places = terms.axis(terms.integer(faultLogSize).value);
  Term empty = terms.constant(f64, runtime::noFault);
  Term entry = empty;
  for (RequireOp check : llvm::reverse(checks))
    entry = CheckLowering(terms, check).logEntry(places, entry);
  auto fetch = terms.builder.create<CallOp>(terms.loc, tensorType(f64, 1), false, "gpu_fault_log",
                                            ValueRange());
  Term log(fetch.getResult(0), places);
  terms.builder.create<CallOp>(terms.loc, keepFaultLogCall,
                               terms.select(terms.map(Fn::Eq, {log, empty}), entry, log).value);
}

struct LowerChecks : impl::LowerChecksBase<LowerChecks> {
  void runOnOperation() override {
    eraseRedundantChecks();
    OpBuilder builder(&getContext());
    TermBuilder terms(builder, getOperation().getLoc());
    SmallVector<RequireOp> checks = collect<RequireOp>(getOperation());
    SmallVector<std::pair<RequireOp, Operation *>> branching;
    llvm::MapVector<Operation *, SmallVector<RequireOp>> logged;
    for (RequireOp check : checks) {
      Operation *before = check;
      while (checksTensor(check) && !settlesChecks(before))
        before = before->getNextNode();
      if (CheckLowering(terms, check).isForLog())
        logged[before].push_back(check);
      else
        branching.emplace_back(check, before);
    }
    for (const auto &[before, group] : logged)
      updateLog(terms, group, before);
    for (auto [check, before] : branching)
      CheckLowering(terms, check).branchBefore(before);
    for (RequireOp check : checks)
      check.erase();
  }

  void eraseRedundantChecks() {
    DominanceInfo dominance;
    DenseMap<Value, RequireOp> first;
    for (RequireOp check : collect<RequireOp>(getOperation())) {
      auto [earlier, isNew] = first.try_emplace(check.getInputs().front(), check);
      if (!isNew && dominance.dominates(earlier->second.getOperation(), check.getOperation()))
        check.erase();
    }
  }
};

} // namespace
} // namespace winnow::ir
