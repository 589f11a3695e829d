// Recognises the stable form of a softmax, as `--winnow-stabilize` leaves it.
#ifndef WINNOW_DIALECT_SUPPORT_SOFTMAX_H
#define WINNOW_DIALECT_SUPPORT_SOFTMAX_H

#include "dialect/Support/Terms.h"

namespace winnow::ir {

/// The map that defines `term`, if it applies `fn`.
std::optional<Node> openAs(TermBuilder &terms, const Term &term, Fn fn);

/// The matrix `z`, if `term` is `z - max(z)` along its rows. Its exponentials are then at most 1.
std::optional<Term> logitsBehind(TermBuilder &terms, const Term &term);

} // namespace winnow::ir

#endif
