// The invariants of the dialect's ops that ODS cannot state.
#include "dialect/IR/Winnow.h"

using namespace mlir;

namespace winnow::ir {
namespace {

bool hasElement(Value value, Type element) { return getElementTypeOrSelf(value) == element; }

bool resultHasEveryAxisInOrder(ArrayOp op) {
  return llvm::equal(subscriptsOf(op).result, llvm::seq<unsigned>(op.getExtents().size()));
}

/// For ops that move or combine the elements of their first input, at `indexCount` indices.
LogicalResult verifySource(ArrayOp op, size_t indexCount) {
  if (op.getInputs().size() != 1 + indexCount)
    return op.emitOpError() << "takes " << 1 + indexCount << " inputs, not "
                            << op.getInputs().size();
  if (!hasElement(op.getInputs().front(), getElementTypeOrSelf(op->getResult(0))))
    return op.emitOpError("must give the element type of its first input");
  for (Value index : op.getInputs().drop_front())
    if (!getElementTypeOrSelf(index).isInteger(32))
      return op.emitOpError() << "takes i32 indices, not " << index.getType();
  return success();
}

bool accepts(Fn fn, Type element) {
  switch (fn) {
  case Fn::Copy:
  case Fn::Cast:
  case Fn::Select:
  case Fn::Eq:
  case Fn::Ne:
    return true;
  case Fn::Not:
  case Fn::And:
  case Fn::Or:
    return element.isInteger(1);
  case Fn::Popcount:
  case Fn::Mask:
  case Fn::Shift:
  case Fn::Hash:
    return element.isInteger(32);
  case Fn::Exp:
  case Fn::Log:
  case Fn::Sqrt:
  case Fn::Tanh:
  case Fn::Sin:
  case Fn::Cos:
  case Fn::Floor:
  case Fn::High:
  case Fn::Low:
  case Fn::Pow:
  case Fn::Scale:
  case Fn::Surrogate:
    return isa<FloatType>(element);
  default:
    return !element.isInteger(1);
  }
}

LogicalResult verifyTrainRegion(TrainOp op, Region &region, StringRef name,
                                SmallVector<Type> arguments) {
  llvm::append_range(arguments, op.getResultTypes());
  if (!llvm::equal(region.getArgumentTypes(), arguments))
    return op.emitOpError() << "needs its " << name << " region to take " << arguments;
  auto yield = dyn_cast<YieldOp>(region.front().back());
  if (!yield || yield.getOperandTypes() != op.getResultTypes())
    return op.emitOpError() << "needs its " << name << " region to yield the state";
  return success();
}

} // namespace

LogicalResult verifySubscripts(Operation *operation) {
  auto op = cast<ArrayOp>(operation);
  auto subscripts = Subscripts::parse(op.getSubscripts(), op.getInputs().size());
  if (!subscripts)
    return op.emitOpError("needs subscripts such as \"ij,i->ij\", with one word for each input");
  auto verify = [&](const Subscripts::List &axes, size_t rank) -> LogicalResult {
    if (axes.size() != rank)
      return op.emitOpError() << "has " << axes.size() << " subscripts for a value of rank "
                              << rank;
    if (llvm::any_of(axes, [&](unsigned axis) { return axis >= op.getExtents().size(); }))
      return op.emitOpError("has an axis with no extent");
    return success();
  };
  for (auto [axes, input] : llvm::zip(subscripts->inputs, op.getInputs()))
    if (failed(verify(axes, rankOf(input))))
      return failure();
  if (!subscripts->indexed.empty() && !isa<GatherOp, ScatterOp>(operation))
    return op.emitOpError("cannot have an indexed axis");
  return verify(subscripts->result, op->getNumResults() ? rankOf(op->getResult(0)) : 0);
}

LogicalResult IotaOp::verify() {
  if (getSubscripts() != "->i" || !getType().getElementType().isInteger(32))
    return emitOpError("takes no input and gives i32 along one axis");
  return success();
}

LogicalResult MapOp::verify() {
  if (getInputs().size() != arityOf(getFn()))
    return emitOpError() << stringifyFn(getFn()) << " takes " << arityOf(getFn()) << " inputs, not "
                         << getInputs().size();
  if (!resultHasEveryAxisInOrder(*this))
    return emitOpError("must give every axis, in order");
  OperandRange values = getInputs();
  if (getFn() == Fn::Select) {
    if (!getElementTypeOrSelf(values.front()).isInteger(1))
      return emitOpError("select needs an i1 condition");
    values = values.drop_front();
  }
  Type element = getElementTypeOrSelf(values.front());
  if (!hasElement(values.back(), element))
    return emitOpError() << "cannot mix " << element << " and "
                         << getElementTypeOrSelf(values.back());
  if (!accepts(getFn(), element))
    return emitOpError() << stringifyFn(getFn()) << " is not defined on " << element;
  Type expected = resultTypeOf(getFn(), element);
  if (getFn() != Fn::Cast && !hasElement(getResult(), expected))
    return emitOpError() << "must give " << expected;
  return success();
}

LogicalResult ReduceOp::verify() {
  if (!llvm::is_sorted(subscriptsOf(*this).result) || rankOf(getResult()) >= getExtents().size())
    return emitOpError("must drop an axis and keep the others in order");
  if (getType().getElementType().isInteger(1))
    return emitOpError("is not defined on i1");
  return verifySource(*this, 0);
}

LogicalResult GatherOp::verify() {
  Subscripts subscripts = subscriptsOf(*this);
  if (std::ranges::find_first_of(subscripts.result, subscripts.indexed) != subscripts.result.end())
    return emitOpError("cannot give an indexed axis");
  return verifySource(*this, subscripts.indexed.size());
}

LogicalResult ScatterOp::verify() {
  Subscripts subscripts = subscriptsOf(*this);
  for (const Subscripts::List &axes : subscripts.inputs)
    if (std::ranges::find_first_of(axes, subscripts.indexed) != axes.end())
      return emitOpError("cannot read along an indexed axis");
  return verifySource(*this, subscripts.indexed.size());
}

LogicalResult ScanOp::verify() {
  if (getExtents().empty() || !resultHasEveryAxisInOrder(*this))
    return emitOpError("must give every axis, in order, and at least one");
  return verifySource(*this, 0);
}

LogicalResult RequireOp::verify() {
  if (getInputs().empty() || !getElementTypeOrSelf(getInputs().front()).isInteger(1))
    return emitOpError("needs an i1 condition");
  return success();
}

LogicalResult VariableOp::verify() {
  if (getExtents().size() != rankOf(getResult()))
    return emitOpError("needs one extent for each axis");
  return success();
}

LogicalResult GradientOp::verify() {
  for (Value variable : getVariables())
    if (!variable.getDefiningOp<VariableOp>())
      return emitOpError("can only be taken by the result of a winnow.variable");
  return success();
}

LogicalResult TransitionOp::verify() {
  if (!getNoise().getDefiningOp<NoiseOp>())
    return emitOpError("needs the result of a winnow.noise");
  if (getMatrix().getType() != getType())
    return emitOpError() << "must give its noise model's " << getMatrix().getType();
  return success();
}

LogicalResult LossOp::verify() {
  if (getSelection() && !getSelection().getDefiningOp<SelectOp>())
    return emitOpError("needs the result of a winnow.select");
  return success();
}

LogicalResult TrainOp::verifyRegions() {
  Type flag = tensorType(IntegerType::get(getContext(), 32), 0);
  if (getStoppable() && (getState().empty() || getState().back().getType() != flag))
    return emitOpError() << "can only stop if its state ends in a " << flag;
  if (failed(verifyTrainRegion(*this, getStep(), "step", getStepTypes(getContext()))))
    return failure();
  return verifyTrainRegion(*this, getAfterEpoch(), "after_epoch", getAfterEpochTypes(getContext()));
}

LogicalResult CallOp::verify() {
  if (getInPlace() && (getNumResults() != 1 || getArguments().empty() ||
                       getArguments().front().getType() != getResult(0).getType()))
    return emitOpError("works in place, so it must have one result, of its first argument's type");
  return success();
}

LogicalResult ExtentOp::verify() {
  if (isTensor(getSource()) && getAxis() >= rankOf(getSource()))
    return emitOpError() << "asks for axis " << getAxis() << " of " << getSource().getType();
  return success();
}

LogicalResult KernelOp::verifyRegions() {
  if (llvm::any_of(getBody().getArguments().take_front(getScalarCount()), isTensor))
    return emitOpError("must take its scalars first");
  if (!isa<YieldOp>(getBody().front().back()))
    return emitOpError("must end in a winnow.yield");
  auto isPartial = [](Value output) { return output.getDefiningOp<PartialsOp>() != nullptr; };
  if (!llvm::all_of(getOutputs().take_back(getPartialCount()), isPartial))
    return emitOpError("must yield its partial results last");
  return success();
}

LogicalResult PartialsOp::verify() {
  if (rankOf(getResult()) != rankOf(getSource()) + 1)
    return emitOpError("must add one axis");
  return success();
}

LogicalResult LaunchOp::verifySymbolUses(SymbolTableCollection &symbolTable) {
  auto kernel = symbolTable.lookupNearestSymbolFrom<KernelOp>(*this, getKernelAttr());
  if (!kernel)
    return emitOpError() << "finds no kernel " << getKernelAttr();
  if (!llvm::equal(getArguments().getTypes(), kernel.getBody().getArgumentTypes()) ||
      !llvm::equal(getResultTypes(), kernel.getOutputs().getTypes()))
    return emitOpError("does not match its kernel's arguments and outputs");
  if (getGrid().size() != kernel.getTiledAxes() || getTile().size() != kernel.getTiledAxes())
    return emitOpError() << "needs a grid and a tile of " << kernel.getTiledAxes() << " axes";
  size_t axes = 0;
  for (Value result : getResults())
    axes += rankOf(result);
  if (getShapes().size() != axes)
    return emitOpError("needs one size for each axis of its results");
  return success();
}

} // namespace winnow::ir
