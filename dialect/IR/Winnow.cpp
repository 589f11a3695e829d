#include "dialect/IR/Winnow.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/DialectImplementation.h"
#include "llvm/ADT/TypeSwitch.h"

#include "dialect/IR/WinnowDialect.cpp.inc"
#include "dialect/IR/WinnowEnums.cpp.inc"
#include "dialect/IR/WinnowInterfaces.cpp.inc"
#define GET_TYPEDEF_CLASSES
#include "dialect/IR/WinnowTypes.cpp.inc"
#define GET_OP_CLASSES
#include "dialect/IR/WinnowOps.cpp.inc"

using namespace mlir;

namespace winnow::ir {

void WinnowDialect::initialize() {
  addTypes<
#define GET_TYPEDEF_LIST
#include "dialect/IR/WinnowTypes.cpp.inc"
      >();
  addOperations<
#define GET_OP_LIST
#include "dialect/IR/WinnowOps.cpp.inc"
      >();
}

RankedTensorType tensorType(Type element, size_t rank) {
  return RankedTensorType::get(SmallVector<int64_t>(rank, ShapedType::kDynamic), element);
}

size_t rankOf(Value value) {
  auto type = dyn_cast<RankedTensorType>(value.getType());
  return type ? type.getRank() : 0;
}

unsigned arityOf(Fn fn) {
  if (fn == Fn::Select)
    return 3;
  return fn < Fn::Add ? 1 : 2;
}

Type resultTypeOf(Fn fn, Type element) {
  if (isComparison(fn) || fn == Fn::High || fn == Fn::Low)
    return IntegerType::get(element.getContext(), isComparison(fn) ? 1 : 32);
  return element;
}

std::optional<int> gpuApiOf(Operation *op) {
  auto api = op->getParentOfType<ModuleOp>()->getAttrOfType<IntegerAttr>(gpuAttribute);
  return api ? std::optional<int>(api.getInt()) : std::nullopt;
}

Subscripts subscriptsOf(ArrayOp op) {
  return Subscripts::parse(op.getSubscripts(), op.getInputs().size()).value_or(Subscripts());
}

Value TransitionOp::getMatrix() { return getNoise().getDefiningOp<NoiseOp>().getMatrix(); }

SmallVector<Type> TrainOp::getStepTypes(MLIRContext *context) {
  Type i32 = IntegerType::get(context, 32);
  return {i32, i32, i32, tensorType(i32, 1)};
}

SmallVector<Type> TrainOp::getAfterEpochTypes(MLIRContext *context) {
  return SmallVector<Type>(2, IntegerType::get(context, 32));
}

void CallOp::getEffects(SmallVectorImpl<MemoryEffects::EffectInstance> &effects) {
  if (!getPure())
    effects.emplace_back(MemoryEffects::Write::get());
}

OperandRange KernelOp::getOutputs() { return getBody().front().back().getOperands(); }

unsigned KernelOp::getScalarCount() {
  return getBody().getNumArguments() - llvm::count_if(getBody().getArguments(), isTensor);
}

unsigned KernelOp::getPartialCount() { return llvm::range_size(getBody().getOps<PartialsOp>()); }

} // namespace winnow::ir
