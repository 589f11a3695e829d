// Arrays of text. Kernels move their ids, and the runtime does whatever needs their characters.
#ifndef WINNOW_COMPILER_FRONTEND_TEXTS_H
#define WINNOW_COMPILER_FRONTEND_TEXTS_H

#include "compiler/frontend/Evaluator.h"

namespace winnow::frontend {

/// Text, an array of it, or a list of those.
bool isTextual(const Object &object);
Texts toTexts(Evaluator &e, const Object &object);
/// One text, as the runtime takes it. `what` is for the message if `object` is something else.
Text toText(Evaluator &e, const Object &object, const std::string &what);
/// The numbers from 0 to `count` - 1, as text.
Texts numbered(Evaluator &e, mlir::Value count);
/// Texts that are known now, each ended as `split_texts` expects.
std::string joinTexts(llvm::ArrayRef<std::string> texts);

/// The ids of what is textual, or else the numbers: for operations that only move elements.
Array toElements(Evaluator &e, const Object &object);
/// `elements` as text if `model` is textual.
Object likeElementsOf(const Object &model, Array elements);

/// The result of an operator that has a meaning for these operands as text.
std::optional<Object> applyToTexts(Evaluator &e, const std::string &symbol,
                                   llvm::ArrayRef<Object> operands);
/// Adds a piece to the message of a `require`.
void appendToMessage(Evaluator &e, const Object &piece, std::vector<Object> &message);

} // namespace winnow::frontend

#endif
