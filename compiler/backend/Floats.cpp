#include "compiler/backend/Floats.h"

#include <array>
#include <numbers>

using namespace Halide;

namespace winnow::backend::floats {
namespace {

using Internal::Call;

constexpr double infinity = std::numeric_limits<double>::infinity();
constexpr double notANumber = std::numeric_limits<double>::quiet_NaN();
constexpr const char *unboundedName = "winnow_unbounded";

/// ln 2 in two parts. The first has so few bits that its product with an exponent is exact.
constexpr double ln2High = 0.693359375;
constexpr double ln2Low = -2.121944400546905827679e-4;

struct Format {
  explicit Format(Type type)
      : type(type), bits(UInt(type.bits())), isSingle(type.bits() == 32),
        mantissaBits(isSingle ? 23 : 52), bias(isSingle ? 127 : 1023) {}

  Expr operator()(double value) const { return constant(type, value); }
  [[nodiscard]] Expr bitsOf(double value) const {
    return Internal::make_const(bits, isSingle ? std::bit_cast<uint32_t>(static_cast<float>(value))
                                               : std::bit_cast<uint64_t>(value));
  }

  Type type, bits;
  bool isSingle;
  int mantissaBits, bias;
};

Expr strict(Call::IntrinsicOp op, Type type, const Expr &a, const Expr &b) {
  return Call::make(type, op, {a, b}, Call::PureIntrinsic);
}

Expr compare(Call::IntrinsicOp op, const Expr &a, const Expr &b) {
  return strict(op, Bool(a.type().lanes()), a, b);
}

/// a * b + c, in one instruction where the target has it. Halide may rearrange the arithmetic that
/// it can see, and this hides the result from it at no cost.
Expr fused(const Expr &a, const Expr &b, const Expr &c) {
  return mul(a * b + c, constant(a.type(), 1));
}

/// `x`, but with no bounds that Halide could know. It would otherwise work out those of a whole
/// polynomial, in a time that is exponential in its degree.
Expr unbounded(const Expr &x) { return Call::make(x.type(), unboundedName, {x}, Call::PureExtern); }

/// The coefficients start with that of the highest power.
Expr polynomial(const Expr &at, const std::vector<double> &coefficients) {
  Expr x = unbounded(at);
  Expr sum = constant(x.type(), coefficients.front());
  for (size_t term = 1; term < coefficients.size(); ++term)
    sum = fused(sum, x, constant(x.type(), coefficients[term]));
  return sum;
}

/// factor * (exp(r) - 1) / r, for |r| <= ln(2) / 2.
Expr expSlope(const Expr &r, const Format &f, double factor) {
  // For f32, a least-squares fit of the relative error at Chebyshev nodes; for f64, Taylor's
  // series.
  std::vector<double> coefficients{0.00137512791, 0.00836895178, 0.0416695387,
                                   0.166665182,   0.499999886,   1};
  if (!f.isSingle) {
    coefficients.clear();
    for (int power = 13; power >= 1; --power)
      coefficients.push_back(1 / std::tgamma(power + 1));
  }
  for (double &coefficient : coefficients)
    coefficient *= factor;
  return polynomial(r, coefficients);
}

/// sin(x + quarters * pi / 2).
Expr sine(const Expr &x, int quarters) {
  Format f(x.type());
  // x = n pi / 2 + r. The first two parts of pi / 2 have so few bits that their products are exact.
  const std::array parts =
      f.isSingle ? std::array{1.5703125, 4.837512969970703e-4, 7.549789954891882e-8}
                 : std::array{1.5707963267341256, 6.077100506303966e-11, 2.0222662487959506e-21};
  Expr n = floor(fused(x, f(2 / std::numbers::pi), f(0.5)));
  Expr r = x;
  for (double part : parts)
    r = sub(r, mul(n, f(part)));
  // Only an x too large to have a fraction leaves more. Infinity leaves NaN.
  r = choose(less(f(1), magnitude(r)), sub(r, r), r);

  // Taylor's series of sin(r) / r and of cos(r), in r^2.
  Expr square = mul(r, r);
  auto series = [&](int lowestPower) {
    std::vector<double> coefficients;
    for (int term = f.isSingle ? 5 : 8; term >= 0; --term)
      coefficients.push_back((term % 2 == 0 ? 1 : -1) / std::tgamma(2 * term + lowestPower + 1));
    return polynomial(square, coefficients);
  };
  auto remainder = [&](const Expr &whole, double divisor) {
    return sub(whole, mul(floor(mul(whole, f(1 / divisor))), f(divisor)));
  };
  Expr quadrant = remainder(add(n, f(quarters)), 4);
  Expr size = choose(equal(remainder(quadrant, 2), f(0)), mul(r, series(1)), series(0));
  return choose(less(quadrant, f(2)), size, negate(size));
}

class Finish : public Internal::IRMutator {
  using IRMutator::visit;

  Expr visit(const Call *op) override {
    if (op->name == unboundedName)
      return mutate(op->args[0]);
    if (!op->is_intrinsic(Call::strict_div) || !Internal::is_const_zero(op->args[1]))
      return IRMutator::visit(op);
    return mul(mutate(op->args[0]), Internal::make_const(op->type, infinity));
  }
};

} // namespace

std::unique_ptr<Internal::IRMutator> finishingPass() { return std::make_unique<Finish>(); }

Expr constant(Type type, double value) { return Internal::FloatImm::make(type, value); }

Expr choose(const Expr &condition, const Expr &yes, const Expr &no) {
  return Call::make(yes.type(), Call::mux,
                    {cast(Int(32, condition.type().lanes()), condition), no, yes},
                    Call::PureIntrinsic);
}

Expr add(const Expr &a, const Expr &b) { return strict(Call::strict_add, a.type(), a, b); }
Expr sub(const Expr &a, const Expr &b) { return strict(Call::strict_sub, a.type(), a, b); }
Expr mul(const Expr &a, const Expr &b) { return strict(Call::strict_mul, a.type(), a, b); }
Expr div(const Expr &a, const Expr &b) { return strict(Call::strict_div, a.type(), a, b); }
Expr equal(const Expr &a, const Expr &b) { return compare(Call::strict_eq, a, b); }
Expr less(const Expr &a, const Expr &b) { return compare(Call::strict_lt, a, b); }
// On x86 Halide makes its own `<=` the negation of `>`, which holds for NaN.
Expr lessOrEqual(const Expr &a, const Expr &b) { return less(a, b) || equal(a, b); }
Expr negate(const Expr &x) { return sub(constant(x.type(), 0), x); }

Expr magnitude(const Expr &x) {
  Format f(x.type());
  return reinterpret(f.type, reinterpret(f.bits, x) & ~f.bitsOf(-0.0));
}

Expr exp(const Expr &x) {
  Format f(x.type());
  // exp(x) = 2^(n - 1) * 2 exp(r). At these limits the product is zero or infinity.
  Expr lowest = f((1 - f.bias) * std::numbers::ln2);
  Expr highest = f((f.bias + 1.25) * std::numbers::ln2);
  Expr clamped = choose(less(x, lowest), lowest, x);
  clamped = choose(less(highest, clamped), highest, clamped);

  // Adding this rounds to a whole number n, and leaves n - 1 + bias in the lowest bits.
  Expr rounder = f(std::ldexp(1.5, f.mantissaBits) + f.bias - 1);
  Expr shifted = fused(clamped, f(std::numbers::log2e), rounder);
  Expr n = sub(shifted, rounder);
  Expr r = fused(n, f(-ln2Low), fused(n, f(-ln2High), clamped));
  Expr power = reinterpret(f.type, reinterpret(f.bits, shifted) << f.mantissaBits);
  return mul(fused(expSlope(r, f, 2), r, f(2)), power);
}

Expr expOnCuda(const Expr &x) {
  Format f(x.type());
  Expr t = mul(x, f(std::numbers::log2e));
  // exp(x) = 2^t exp(r), where r is what rounding `t` lost. An infinite x leaves NaN there.
  Expr r = fused(t, f(-ln2Low), fused(t, f(-ln2High), x));
  return mul(Call::make(f.type, "llvm.nvvm.ex2.approx.ftz.f", {t}, Call::PureExtern),
             add(f(1), choose(less(magnitude(r), f(0.5)), r, f(0))));
}

Expr log(const Expr &x) {
  Format f(x.type());
  // x = 2^e (1 + t), with 1 + t in [sqrt(1/2), sqrt(2)).
  Expr offset = reinterpret(f.bits, x) + (f.bitsOf(1) - f.bitsOf(std::numbers::sqrt2 / 2));
  Expr e = cast(f.type, cast<int32_t>(offset >> f.mantissaBits) - f.bias);
  Expr fraction = offset & Internal::make_const(f.bits, (uint64_t{1} << f.mantissaBits) - 1);
  Expr t = sub(reinterpret(f.type, fraction + f.bitsOf(std::numbers::sqrt2 / 2)), f(1));

  // log(1 + t) = 2 atanh(s) = t - s (t - 2 s^2 / 3 - 2 s^4 / 5 - ...)
  Expr s = div(t, add(t, f(2)));
  Expr square = mul(s, s);
  std::vector<double> coefficients;
  for (int term = f.isSingle ? 4 : 10; term >= 1; --term)
    coefficients.push_back(2.0 / (2 * term + 1));
  Expr small = fused(s, fused(square, polynomial(square, coefficients), negate(t)), t);
  Expr finite = fused(e, f(ln2High), fused(e, f(ln2Low), small));
  return choose(less(f(0), x), choose(less(x, f(infinity)), finite, x),
                choose(equal(x, f(0)), f(-infinity), f(notANumber)));
}

Expr pow(const Expr &x, const Expr &y) {
  Format f(x.type());
  Expr size = floats::exp(mul(y, floats::log(magnitude(x))));
  Expr half = mul(y, f(0.5));
  Expr ofNegative = choose(equal(floor(half), half), size,
                           choose(equal(floor(y), y), negate(size),
                                  choose(equal(x, f(-infinity)), size, f(notANumber))));
  return choose(equal(y, f(0)), f(1), choose(less(x, f(0)), ofNegative, size));
}

Expr tanh(const Expr &x) {
  Format f(x.type());
  // tanh |x| = -m / (m + 2) with m = exp(-2 |x|) - 1, which near zero must not be a difference.
  Expr r = mul(magnitude(x), f(-2));
  Expr m = choose(less(f(-std::numbers::ln2 / 2), r), mul(r, expSlope(r, f, 1)),
                  sub(floats::exp(r), f(1)));
  Expr negative = div(m, add(m, f(2)));
  return choose(less(x, f(0)), negative, negate(negative));
}

Expr sin(const Expr &x) { return sine(x, 0); }
Expr cos(const Expr &x) { return sine(x, 1); }

} // namespace winnow::backend::floats
