// What executables call for arrays of text, which are i32 tensors of ids. compiler/std/text.wn
// describes each function, and core/Abi.h the conventions.
#ifndef WINNOW_RUNTIME_TEXT_ABI_H
#define WINNOW_RUNTIME_TEXT_ABI_H

#include "runtime/core/Abi.h"
#include "runtime/support/TextStore.h"

namespace winnow::runtime {
extern "C" {

WinnowStatus winnow_text_id(WinnowContext *, const char *text, TextId *id);
WinnowStatus winnow_text_with_id(WinnowContext *, TextId id, const char **text);
WinnowStatus winnow_split_texts(WinnowContext *, const char *joined, Tensor *texts);
WinnowStatus winnow_number_as_text(WinnowContext *, double number, const char **text);

/// These give a result for each text, in a tensor of the same shape.
WinnowStatus winnow_texts_equal(WinnowContext *, const Tensor *a, const Tensor *b, Tensor *equal);
WinnowStatus winnow_characters(WinnowContext *, const Tensor *texts, Tensor *counts);
WinnowStatus winnow_words(WinnowContext *, const Tensor *texts, Tensor *counts);
WinnowStatus winnow_find_keywords(WinnowContext *, const Tensor *texts, const Tensor *keywords,
                                  std::int32_t isWhole, Tensor *found);
WinnowStatus winnow_find_pattern(WinnowContext *, const Tensor *texts, const char *pattern,
                                 Tensor *found);

WinnowStatus winnow_frequent_terms(WinnowContext *, const Tensor *texts, std::int32_t longest,
                                   std::int32_t fewest, std::int32_t most, Tensor *terms,
                                   Tensor *textCounts);
/// The counts are f32.
WinnowStatus winnow_count_terms(WinnowContext *, const Tensor *texts, const Tensor *terms,
                                Tensor *counts);
}
} // namespace winnow::runtime

#endif
