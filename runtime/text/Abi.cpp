#include "runtime/text/Abi.h"

#include "runtime/program/Guarded.h"
#include "runtime/support/Elements.h"
#include "runtime/support/Format.h"
#include "runtime/support/Parallel.h"
#include "runtime/text/Rules.h"
#include "runtime/text/Terms.h"

#include <ranges>

namespace winnow::runtime {
namespace {

constexpr std::size_t textsPerTask = 1 << 14;

/// Applies a rule to each text. `makeRule` gives each task a rule of its own.
template <typename MakeRule>
WinnowStatus applyRule(WinnowContext *context, const Tensor *texts, Tensor *results,
                       MakeRule makeRule) {
  return guarded(context, [&](const Program &program) {
    const std::span<const TextId> ids = elementsOf(*texts);
    const std::span<std::int32_t> answers = resizeLike(*context, *results, *texts);
    inParallel(ids.size(), textsPerTask, [&](Range range) {
      auto rule = makeRule();
      TextStore::Digits digits;
      for (std::size_t index = range.first; index < range.end(); ++index)
        answers[index] = rule(program.texts.view(ids[index], digits));
    });
  });
}

} // namespace

WinnowStatus winnow_text_id(WinnowContext *context, const char *text, TextId *id) {
  return guarded(context, [&](Program &program) { *id = program.texts.intern(text); });
}

WinnowStatus winnow_text_with_id(WinnowContext *context, TextId id, const char **text) {
  return guarded(context, [&](Program &program) {
    *text = program.texts.terminated(program.texts.string(id));
  });
}

WinnowStatus winnow_split_texts(WinnowContext *context, const char *joined, Tensor *texts) {
  return guarded(context, [&](Program &program) {
    std::vector<TextId> ids;
    for (const auto piece : std::views::split(std::string_view(joined), '\xFF'))
      ids.push_back(program.texts.intern(std::string_view(piece.begin(), piece.end())));
    if (!ids.empty())
      ids.pop_back(); // Nothing follows the last terminator.
    assign(*context, *texts, ids);
  });
}

WinnowStatus winnow_number_as_text(WinnowContext *context, double number, const char **text) {
  return guarded(
      context, [&](Program &program) { *text = program.texts.terminated(formatExactly(number)); });
}

WinnowStatus winnow_texts_equal(WinnowContext *context, const Tensor *a, const Tensor *b,
                                Tensor *equal) {
  return guarded(context, [&](const Program &program) {
    const std::span<std::int32_t> answers = resizeLike(*context, *equal, *a);
    inParallel(answers.size(), textsPerTask, [&](Range range) {
      std::array<TextStore::Digits, 2> digits;
      for (std::size_t index = range.first; index < range.end(); ++index)
        answers[index] = program.texts.view(elementsOf(*a)[index], digits[0]) ==
                         program.texts.view(elementsOf(*b)[index], digits[1]);
    });
  });
}

WinnowStatus winnow_characters(WinnowContext *context, const Tensor *texts, Tensor *counts) {
  return applyRule(context, texts, counts, [] { return countCharacters; });
}

WinnowStatus winnow_words(WinnowContext *context, const Tensor *texts, Tensor *counts) {
  return applyRule(context, texts, counts, [] { return WordCount(); });
}

WinnowStatus winnow_find_keywords(WinnowContext *context, const Tensor *texts,
                                  const Tensor *keywords, std::int32_t isWhole, Tensor *found) {
  return applyRule(context, texts, found, [&] {
    return KeywordSearch(context->program->texts.strings(elementsOf(*keywords)), isWhole != 0);
  });
}

WinnowStatus winnow_find_pattern(WinnowContext *context, const Tensor *texts, const char *pattern,
                                 Tensor *found) {
  return applyRule(context, texts, found, [&] { return PatternSearch(pattern); });
}

WinnowStatus winnow_frequent_terms(WinnowContext *context, const Tensor *texts,
                                   std::int32_t longest, std::int32_t fewest, std::int32_t most,
                                   Tensor *terms, Tensor *textCounts) {
  return guarded(context, [&](Program &program) {
    const FrequentTerms found =
        findFrequentTerms(program.texts, elementsOf(*texts), longest, fewest, most);
    assign(*context, *terms, program.texts.intern(found.terms));
    assign(*context, *textCounts, found.textCounts);
  });
}

WinnowStatus winnow_count_terms(WinnowContext *context, const Tensor *texts, const Tensor *terms,
                                Tensor *counts) {
  return guarded(context, [&](const Program &program) {
    countTerms(program.texts, elementsOf(*texts), program.texts.strings(elementsOf(*terms)),
               resize<float>(*context, *counts, {texts->size(), terms->size()}));
  });
}

} // namespace winnow::runtime
