// The operations that could overflow a whole number, each checked unless its bounds rule that out.
// The library's whole numbers are the positions, counts and bits of arrays, which the limit on an
// array's size keeps in range. There only a product of sizes is checked.
#include "compiler/frontend/Emitter.h"

using namespace mlir;

namespace winnow::frontend {
namespace {

using ir::Fn;

constexpr const char *overflow =
    "a whole number here does not fit 32 bits; compute it from `f64(...)` instead";

} // namespace

void Emitter::requireToFit(const ir::Term &exact, StringRef message) {
  const ir::Term wide = terms.cast(exact, builder.getF64Type());
  require(terms.map(Fn::And, {terms.map(Fn::Lt, {terms.like(wide, Bounds().low - 1), wide}),
                              terms.map(Fn::Lt, {wide, terms.like(wide, Bounds().high + 1)})}),
          {text(message)});
}

Array Emitter::convert(const Array &array, Type element) {
  if (array.element() == element)
    return array;
  if (element.isInteger(32) && array.isFloat() && !current.isInLibrary())
    requireToFit(array.term, "`i32` was given NaN, or a number that does not fit 32 bits");
  const ir::Term converted = terms.cast(array.term, element);
  if (element.isInteger(32) && array.isBool())
    bounds.record(converted.value, bounds.of(array.term.value));
  return {converted, array.dims};
}

ir::Term Emitter::wholeMap(Fn fn, ArrayRef<ir::Term> inputs) {
  const ir::Term result = terms.map(fn, inputs);
  const Bounds range = bounds.ofMap(fn, inputs);
  auto widen = [&](const ir::Term &input) { return terms.cast(input, builder.getF64Type()); };
  if (!range.fitsI32() &&
      (!current.isInLibrary() || (fn == Fn::Mul && !ir::isTensor(result.value))))
    requireToFit(terms.map(fn, llvm::map_to_vector(inputs, widen)),
                 current.isInLibrary() ? "this needs an array of more than 2147483647 elements"
                                       : overflow);
  bounds.record(result.value, range);
  return result;
}

ir::Term Emitter::sums(const ir::Term &term, ArrayRef<ir::Axis> axes,
                       function_ref<ir::Term(const ir::Term &)> addUp) {
  if (!term.element().isInteger())
    return addUp(term);
  const Bounds range = bounds.ofSums(term, axes);
  const bool isChecked = !range.fitsI32() && !current.isInLibrary();
  ir::Term total = addUp(isChecked ? terms.cast(term, builder.getF64Type()) : term);
  if (isChecked)
    requireToFit(total, overflow);
  total = terms.cast(total, term.element());
  bounds.record(total.value, range);
  return total;
}

} // namespace winnow::frontend
