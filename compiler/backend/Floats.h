// Floating-point maths for kernels.
//
// Halide's own operators assume that no value is NaN or infinite and reorder freely, which would
// undo stabilisation and hide divergence. These keep IEEE meaning, and all of them vectorise.
#ifndef WINNOW_COMPILER_BACKEND_FLOATS_H
#define WINNOW_COMPILER_BACKEND_FLOATS_H

#include "Halide.h"

namespace winnow::backend::floats {

using Halide::Expr;

Expr constant(Halide::Type type, double value);

/// A select, of any type, that Halide does not use to skip stages. That analysis fails on shared
/// conditions, and on a GPU it would read the condition's arrays on the host.
Expr choose(const Expr &condition, const Expr &yes, const Expr &no);

Expr add(const Expr &a, const Expr &b);
Expr sub(const Expr &a, const Expr &b);
Expr mul(const Expr &a, const Expr &b);
Expr div(const Expr &a, const Expr &b);
Expr equal(const Expr &a, const Expr &b);
Expr less(const Expr &a, const Expr &b);
Expr lessOrEqual(const Expr &a, const Expr &b);
Expr negate(const Expr &x);
Expr magnitude(const Expr &x);

/// Within 2 ulp. A result within a factor of 1.5 of being subnormal becomes zero.
Expr exp(const Expr &x);
/// The same for f32, in half the instructions, around the approximate power of two that CUDA has.
Expr expOnCuda(const Expr &x);
/// Within 2 ulp. A subnormal counts as zero.
Expr log(const Expr &x);
/// exp(y log x), so the error grows with |y log x|.
Expr pow(const Expr &x, const Expr &y);
/// Within 4 ulp.
Expr tanh(const Expr &x);
/// Within 2 ulp of 1 up to |x| = 8192 in f32 and 2^20 in f64, and beyond that within an ulp of x.
Expr sin(const Expr &x);
Expr cos(const Expr &x);

/// Every pipeline needs this pass. It removes what hid bounds from Halide, and each division by a
/// constant zero, which Halide refuses.
std::unique_ptr<Halide::Internal::IRMutator> finishingPass();

} // namespace winnow::backend::floats

#endif
