#include "dialect/Support/Softmax.h"

namespace winnow::ir {
namespace {

/// Whether `shift` is the largest of each row of `matrix`, brought into the finite range.
bool isPeakOf(TermBuilder &terms, Term shift, const Term &matrix) {
  double largest = largestFinite(shift.element());
  for (auto [fn, limit] : {std::pair(Fn::Min, largest), std::pair(Fn::Max, -largest)}) {
    std::optional<Node> clamp = openAs(terms, shift, fn);
    if (!clamp || !clamp->inputs[1].is(limit))
      return false;
    shift = clamp->inputs[0];
  }
  auto peak = shift.value.getDefiningOp<ReduceOp>();
  return peak && peak.getKind() == Reduction::Max && peak.getSubscripts() == "ij->i" &&
         peak.getInputs().front() == matrix.value && shift.axes.front() == matrix.axes.front();
}

} // namespace

std::optional<Node> openAs(TermBuilder &terms, const Term &term, Fn fn) {
  std::optional<Node> node = terms.open(term);
  return node && node->fn() == fn ? node : std::nullopt;
}

std::optional<Term> logitsBehind(TermBuilder &terms, const Term &term) {
  std::optional<Node> shifted = openAs(terms, term, Fn::Sub);
  if (!shifted || !isPeakOf(terms, shifted->inputs[1], shifted->inputs[0]))
    return std::nullopt;
  return shifted->inputs[0];
}

} // namespace winnow::ir
