#include "dialect/Support/Scalars.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/IR/ImplicitLocOpBuilder.h"
#include "mlir/IR/Matchers.h"

#include <limits>

using namespace mlir;

namespace winnow::ir {
namespace {

class ScalarBuilder {
public:
  ScalarBuilder(OpBuilder &builder, Location loc) : builder(builder), loc(loc) {}

  Value cast(Value x, Type to) {
    Type from = x.getType();
    if (from == to)
      return x;
    if (to.isInteger(1))
      return compare(Fn::Ne, x, like(x, 0));
    if (from.isInteger(1))
      return make<arith::SelectOp>(x, buildConstant(builder, loc, to, 1),
                                   buildConstant(builder, loc, to, 0));
    if (from.isInteger())
      return make<arith::SIToFPOp>(to, x);
    if (to.isInteger())
      return make<arith::FPToSIOp>(to, saturate(x));
    bool widens = to.getIntOrFloatBitWidth() > from.getIntOrFloatBitWidth();
    return widens ? make<arith::ExtFOp>(to, x) : make<arith::TruncFOp>(to, x);
  }

  Value word(Value x, bool isHigh) {
    unsigned width = x.getType().getIntOrFloatBitWidth();
    Value all = make<arith::BitcastOp>(builder.getIntegerType(width), x);
    if (width == 32)
      return all;
    return make<arith::TruncIOp>(builder.getI32Type(),
                                 make<arith::ShRUIOp>(all, like(all, isHigh ? 32 : 0)));
  }

  Value compare(Fn fn, Value a, Value b) {
    using F = arith::CmpFPredicate;
    using I = arith::CmpIPredicate;
    static constexpr std::array onFloats{F::OEQ, F::UNE, F::OLT, F::OLE};
    static constexpr std::array onIntegers{I::eq, I::ne, I::slt, I::sle};
    size_t which = static_cast<size_t>(fn) - static_cast<size_t>(Fn::Eq);
    if (a.getType().isInteger())
      return make<arith::CmpIOp>(onIntegers[which], a, b);
    return make<arith::CmpFOp>(onFloats[which], a, b);
  }

  Value onFloats(Fn fn, Value a, Value b) {
    switch (fn) {
    case Fn::Neg:
      return make<arith::NegFOp>(a);
    case Fn::Abs:
      return make<math::AbsFOp>(a);
    case Fn::Exp:
      return make<math::ExpOp>(a);
    case Fn::Log:
      return make<math::LogOp>(a);
    case Fn::Sqrt:
      return make<math::SqrtOp>(a);
    case Fn::Tanh:
      return make<math::TanhOp>(a);
    case Fn::Sin:
      return make<math::SinOp>(a);
    case Fn::Cos:
      return make<math::CosOp>(a);
    case Fn::Floor:
      return make<math::FloorOp>(a);
    case Fn::Add:
      return make<arith::AddFOp>(a, b);
    case Fn::Sub:
      return make<arith::SubFOp>(a, b);
    case Fn::Mul:
      return make<arith::MulFOp>(a, b);
    case Fn::Div:
      return make<arith::DivFOp>(a, b);
    case Fn::Mod:
      return make<arith::SubFOp>(
          a, make<arith::MulFOp>(b, make<math::FloorOp>(make<arith::DivFOp>(a, b))));
    case Fn::Pow:
      return make<math::PowFOp>(a, b);
    // These two forms are one instruction each, and pass on a NaN in `a`.
    case Fn::Min:
      return make<arith::SelectOp>(compare(Fn::Lt, b, a), b, a);
    case Fn::Max:
      return make<arith::SelectOp>(compare(Fn::Lt, a, b), b, a);
    case Fn::Scale:
      return make<arith::SelectOp>(compare(Fn::Eq, a, like(a, 0)), like(a, 0),
                                   make<arith::MulFOp>(a, b));
    default:
      llvm_unreachable("not a function of floats");
    }
  }

  Value onIntegers(Fn fn, Value a, Value b) {
    switch (fn) {
    case Fn::Neg:
      return make<arith::SubIOp>(like(a, 0), a);
    case Fn::Abs:
      return make<arith::MaxSIOp>(a, onIntegers(Fn::Neg, a, a));
    case Fn::Not:
      return make<arith::XOrIOp>(a, like(a, 1));
    case Fn::Add:
      return make<arith::AddIOp>(a, b);
    case Fn::Sub:
      return make<arith::SubIOp>(a, b);
    case Fn::Mul:
      return make<arith::MulIOp>(a, b);
    case Fn::Div:
      return quotient(a, b);
    case Fn::Mod:
      return make<arith::SubIOp>(a, make<arith::MulIOp>(b, onIntegers(Fn::Div, a, b)));
    case Fn::Min:
      return make<arith::MinSIOp>(a, b);
    case Fn::Max:
      return make<arith::MaxSIOp>(a, b);
    case Fn::Popcount:
      return make<math::CtPopOp>(a);
    case Fn::Shift:
      return make<arith::ShLIOp>(a, make<arith::AndIOp>(b, like(b, 31)));
    case Fn::Mask:
    case Fn::And:
      return make<arith::AndIOp>(a, b);
    case Fn::Or:
      return make<arith::OrIOp>(a, b);
    case Fn::Hash:
      return mix(make<arith::XOrIOp>(a, mix(make<arith::AddIOp>(b, bits(0x9e3779b9)))));
    default:
      llvm_unreachable("not a function of integers");
    }
  }

  template <typename Op, typename... Arguments>
  Value make(Arguments... arguments) {
    return builder.createOrFold<Op>(loc, arguments...);
  }

private:
  Value like(Value x, double value) { return buildConstant(builder, loc, x.getType(), value); }

  Value bits(uint32_t value) {
    return buildConstant(builder, loc, builder.getI32Type(), static_cast<int32_t>(value));
  }

  /// The processor traps on a divisor of 0, and on -1 if that overflows. A check reports those,
  /// but may run later.
  Value quotient(Value a, Value b) {
    Value isTrivial =
        make<arith::OrIOp>(compare(Fn::Eq, b, like(b, 0)), compare(Fn::Eq, b, like(b, -1)));
    return make<arith::SelectOp>(
        isTrivial, make<arith::MulIOp>(a, b),
        make<arith::FloorDivSIOp>(a, make<arith::SelectOp>(isTrivial, like(b, 1), b)));
  }

  /// Brings a float, or a NaN, into the range where conversion to i32 is defined.
  Value saturate(Value x) {
    Value lowest = like(x, std::numeric_limits<int32_t>::min());
    Value highest = like(x, x.getType().isF64() ? 0x7fffffff : 0x7fffff80);
    return onFloats(Fn::Min, onFloats(Fn::Max, lowest, x), highest);
  }

  /// The finaliser of MurmurHash3.
  Value mix(Value x) {
    auto fold = [&](Value v, uint32_t shift) {
      return make<arith::XOrIOp>(v, make<arith::ShRUIOp>(v, bits(shift)));
    };
    x = make<arith::MulIOp>(fold(x, 16), bits(0x85ebca6b));
    x = make<arith::MulIOp>(fold(x, 13), bits(0xc2b2ae35));
    return fold(x, 16);
  }

  OpBuilder &builder;
  Location loc;
};

} // namespace

Value buildConstant(OpBuilder &builder, Location loc, Type type, double value) {
  if (isa<FloatType>(type))
    return builder.create<arith::ConstantOp>(loc, builder.getFloatAttr(type, value));
  if (type.isInteger(1))
    return builder.create<arith::ConstantOp>(loc, builder.getBoolAttr(value != 0));
  return builder.create<arith::ConstantOp>(
      loc, builder.getIntegerAttr(type, static_cast<int64_t>(value)));
}

Value buildScalar(OpBuilder &builder, Location loc, Fn fn, ValueRange operands, Type result) {
  ScalarBuilder scalars(builder, loc);
  Value a = operands.front();
  Value b = operands.back();
  if (fn == Fn::Copy || fn == Fn::Surrogate)
    return a;
  if (fn == Fn::Cast)
    return scalars.cast(a, result);
  if (fn == Fn::High || fn == Fn::Low)
    return scalars.word(a, fn == Fn::High);
  if (fn == Fn::Select)
    return scalars.make<arith::SelectOp>(a, operands[1], b);
  if (isComparison(fn))
    return scalars.compare(fn, a, b);
  return result.isInteger() ? scalars.onIntegers(fn, a, b) : scalars.onFloats(fn, a, b);
}

std::optional<double> constantValue(Value value) {
  if (FloatAttr real; matchPattern(value, m_Constant(&real)))
    return real.getValueAsDouble();
  if (APInt integer; matchPattern(value, m_ConstantInt(&integer)))
    return integer.getBitWidth() == 1 ? static_cast<double>(integer.getZExtValue())
                                      : static_cast<double>(integer.getSExtValue());
  return std::nullopt;
}

bool sameExtent(Value a, Value b) {
  return a == b || (constantValue(a) && constantValue(a) == constantValue(b));
}

Fn combinerOf(Reduction kind) {
  if (kind == Reduction::Sum)
    return Fn::Add;
  return kind == Reduction::Min ? Fn::Min : Fn::Max;
}

double identityOf(Reduction kind, Type type) {
  if (kind == Reduction::Sum)
    return 0;
  if (type.isInteger())
    return kind == Reduction::Min ? largestFinite(type) : -largestFinite(type) - 1;
  return (kind == Reduction::Min ? 1 : -1) * std::numeric_limits<double>::infinity();
}

double largestFinite(Type type) {
  if (type.isInteger())
    return std::numeric_limits<int32_t>::max();
  return type.isF32() ? std::numeric_limits<float>::max() : std::numeric_limits<double>::max();
}

WinnowType runtimeTypeOf(Type element) {
  if (element.isInteger())
    return element.isInteger(1) ? WINNOW_BOOL : WINNOW_I32;
  if (element.isF16() || element.isBF16())
    return element.isF16() ? WINNOW_F16 : WINNOW_BF16;
  return element.isF32() ? WINNOW_F32 : WINNOW_F64;
}

} // namespace winnow::ir
