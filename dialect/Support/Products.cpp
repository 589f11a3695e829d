#include "dialect/Support/Products.h"

using namespace mlir;

namespace winnow::ir {
namespace {

/// Repeated squaring would otherwise give exponentially many factors.
constexpr unsigned maxDepth = 4;

void appendFactors(TermBuilder &terms, const Term &term, ArrayRef<Axis> axes, unsigned depth,
                   SmallVectorImpl<Term> &factors) {
  std::optional<Node> node = term.hasAny(axes) ? terms.open(term) : std::nullopt;
  if (!node || node->fn() != Fn::Mul || depth == maxDepth) {
    factors.push_back(term);
    return;
  }
  for (const Term &input : node->inputs)
    appendFactors(terms, input, axes, depth + 1, factors);
}

bool isNormalized(TermBuilder &terms, const Term &term, ArrayRef<Axis> over) {
  std::optional<Node> quotient = terms.open(term);
  if (!quotient || quotient->fn() != Fn::Div || term.element().isInteger() ||
      quotient->inputs[1].hasAny(over))
    return false;
  std::optional<Node> total = terms.open(quotient->inputs[1]);
  return total && total->isSum() && total->dropped().size() == over.size() &&
         total->inputs[0].renamed(total->dropped(), over) == quotient->inputs[0];
}

} // namespace

SmallVector<Term> factorsOf(TermBuilder &terms, const Term &term, ArrayRef<Axis> axes) {
  SmallVector<Term> factors;
  appendFactors(terms, term, axes, 0, factors);
  return factors;
}

Term productOf(TermBuilder &terms, ArrayRef<Term> factors, Type element) {
  Term product = terms.constant(element, 1);
  for (const Term &factor : factors)
    product = terms.mul(product, factor);
  return product;
}

Term sumOfProduct(TermBuilder &terms, const Term &product, ArrayRef<Axis> over) {
  SmallVector<Term> constant;
  SmallVector<Term> varying;
  for (const Term &factor : factorsOf(terms, product, over))
    (factor.hasAny(over) ? varying : constant).push_back(factor);
  Term summand = productOf(terms, varying, product.element());
  if (!isNormalized(terms, summand, over))
    constant.push_back(terms.reduce(Reduction::Sum, summand, over));
  return productOf(terms, constant, product.element());
}

} // namespace winnow::ir
