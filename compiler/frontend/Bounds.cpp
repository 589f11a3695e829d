#include "compiler/frontend/Bounds.h"

#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;

namespace winnow::frontend {
namespace {

using ir::Fn;

Bounds spanning(std::initializer_list<double> values) {
  return {.low = std::min(values), .high = std::max(values)};
}

/// Whether each element of the result is one of the first operand's.
bool picksElements(Operation *op) {
  auto map = dyn_cast<ir::MapOp>(op);
  return map ? map.getFn() == Fn::Copy : isa<ir::GatherOp, tensor::ExtractOp>(op);
}

} // namespace

Bounds KnownBounds::of(Value whole) const {
  if (std::optional<double> constant = ir::constantValue(whole))
    return spanning({*constant});
  if (getElementTypeOrSelf(whole).isInteger(1))
    return spanning({0, 1});
  if (auto found = recorded.find(whole); found != recorded.end())
    return found->second;
  Operation *op = whole.getDefiningOp();
  if (op == nullptr)
    return {};
  if (isa<ir::ExtentOp>(op))
    return {.low = 0};
  if (isa<ir::IotaOp>(op))
    return {.low = 0, .high = std::max(of(op->getOperand(0)).high - 1, 0.0)};
  return picksElements(op) ? of(op->getOperand(0)) : Bounds();
}

Bounds KnownBounds::ofMap(Fn fn, ArrayRef<ir::Term> inputs) const {
  const Bounds a = of(inputs[fn == Fn::Select ? 1 : 0].value);
  const Bounds b = of(inputs.back().value);
  switch (fn) {
  case Fn::Neg:
    return spanning({-a.low, -a.high});
  case Fn::Abs:
    return {.low = 0, .high = std::max(-a.low, a.high)};
  case Fn::Add:
    return spanning({a.low + b.low, a.high + b.high});
  case Fn::Sub:
    return spanning({a.low - b.high, a.high - b.low});
  case Fn::Mul:
    return spanning({a.low * b.low, a.low * b.high, a.high * b.low, a.high * b.high});
  case Fn::Div: {
    if (b.low < 0)
      return spanning({a.low, a.high, -a.low, -a.high});
    const double least = std::max(b.low, 1.0);
    return spanning({std::floor(a.low / least), std::floor(a.high / least), a.high < 0 ? -1. : 0.});
  }
  case Fn::Mod:
    return {.low = std::min(b.low + 1, 0.0), .high = std::max(b.high - 1, 0.0)};
  case Fn::Min:
    return {.low = std::min(a.low, b.low), .high = std::min(a.high, b.high)};
  case Fn::Max:
    return {.low = std::max(a.low, b.low), .high = std::max(a.high, b.high)};
  case Fn::Select:
    return spanning({a.low, a.high, b.low, b.high});
  case Fn::Popcount:
    return spanning({0, 32});
  default:
    return {};
  }
}

Bounds KnownBounds::ofSums(const ir::Term &term, ArrayRef<ir::Axis> axes) const {
  double count = 1;
  for (ir::Axis axis : axes)
    count *= of(axis->extent).high;
  const Bounds each = of(term.value);
  return spanning({0, each.low * count, each.high * count});
}

void KnownBounds::record(Value whole, Bounds bounds) {
  const Bounds known = of(whole);
  recorded[whole] = {.low = std::max(bounds.low, known.low),
                     .high = std::min(bounds.high, known.high)};
}

} // namespace winnow::frontend
