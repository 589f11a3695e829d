#include "dialect/Passes.h"
#include "dialect/Support/Terms.h"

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

constexpr int32_t badData = 1;
constexpr int32_t badArgument = 2;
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

  void run(Operation *before) {
    terms.moveTo(check);
    Term first = firstFailure();
    terms.builder.setInsertionPoint(before);
    Term position = terms.toHost(first);
    auto branch = terms.builder.create<scf::IfOp>(
        terms.loc, terms.map(Fn::Ne, {position, terms.integer(nowhere)}).value, false);
    terms.builder.setInsertionPointToStart(branch.thenBlock());
    raise(position);
  }

private:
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

  void raise(Term position) {
    DenseMap<Axis, Value> coordinates;
    for (Axis axis : llvm::reverse(quoted)) {
      coordinates[axis] = terms.map(Fn::Mod, {position, axis->extent}).value;
      position = terms.div(position, axis->extent);
    }
    say(terms.text(prefixFor(check.getLoc())));
    for (const Term &piece : llvm::drop_begin(node.inputs))
      say(read(piece, coordinates));
    terms.builder.create<CallOp>(terms.loc, "raise",
                                 terms.integer(check.getOfCall() ? badArgument : badData).value);
  }

  Term read(const Term &piece, const DenseMap<Axis, Value> &coordinates) {
    if (!isTensor(piece.value))
      return piece;
    if (piece.value.getDefiningOp<IotaOp>())
      return coordinates.at(piece.axes.front());
    OpBuilder &builder = terms.builder;
    auto indices = llvm::map_to_vector(piece.axes, [&](Axis axis) -> Value {
      return builder.create<arith::IndexCastOp>(terms.loc, builder.getIndexType(),
                                                coordinates.at(axis));
    });
    return builder.create<tensor::ExtractOp>(terms.loc, piece.value, indices).getResult();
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

struct LowerChecks : impl::LowerChecksBase<LowerChecks> {
  void runOnOperation() override {
    eraseRedundantChecks();
    SmallVector<std::pair<RequireOp, Operation *>> plan;
    for (RequireOp check : collect<RequireOp>(getOperation())) {
      Operation *before = check;
      while (checksTensor(check) && !settlesChecks(before))
        before = before->getNextNode();
      plan.emplace_back(check, before);
    }
    OpBuilder builder(&getContext());
    TermBuilder terms(builder, getOperation().getLoc());
    for (auto [check, before] : plan)
      CheckLowering(terms, check).run(before);
    for (auto [check, before] : plan)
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
