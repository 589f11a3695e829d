#include "dialect/Support/Masks.h"

namespace winnow::ir {

std::optional<Term> onlyColumnOf(TermBuilder &terms, const Term &mask, Axis columns) {
  std::optional<Node> equal = terms.open(mask);
  if (!equal || equal->fn() != Fn::Eq || !equal->inputs[0].value.getDefiningOp<IotaOp>() ||
      !equal->inputs[0].has(columns) || equal->inputs[1].has(columns))
    return std::nullopt;
  return equal->inputs[1];
}

Term countWhere(TermBuilder &terms, const Term &mask, Axis columns, mlir::Type type) {
  if (std::optional<Term> column = onlyColumnOf(terms, mask, columns))
    return terms.cast(terms.inRange(*column, columns->extent), type);
  if (std::optional<Node> opposite = terms.open(mask); opposite && opposite->fn() == Fn::Not)
    return terms.sub(terms.cast(columns->extent, type),
                     countWhere(terms, opposite->inputs[0], columns, type));
  return terms.cast(
      terms.reduce(Reduction::Sum, terms.cast(mask, terms.builder.getI32Type()), columns), type);
}

} // namespace winnow::ir
