// What a program calls to work on data part by part. See core/Abi.h for conventions.
#ifndef WINNOW_RUNTIME_STREAMS_ABI_H
#define WINNOW_RUNTIME_STREAMS_ABI_H

#include "runtime/core/Abi.h"

namespace winnow::runtime {
extern "C" {

/// The names of parts, as texts. See Shards.h.
WinnowStatus winnow_list_parts(WinnowContext *, const char *pattern, std::int32_t rows,
                               std::int32_t keepsItems, Tensor *parts);
WinnowStatus winnow_list_parts_like(WinnowContext *, const char *pattern, const Tensor *like,
                                    Tensor *parts);

/// Of at `most` of the parts, evenly spaced, those that fall to this process.
WinnowStatus winnow_own_parts(WinnowContext *, std::int32_t parts, std::int32_t most, Tensor *own);
/// The texts that are made between these two calls last no longer.
WinnowStatus winnow_begin_part(WinnowContext *, std::int32_t *mark);
WinnowStatus winnow_end_part(WinnowContext *, std::int32_t mark);

/// Each part adds to the totals, and then every process takes them, in the same order.
WinnowStatus winnow_add_to_total(WinnowContext *, std::int32_t total, const Tensor *array);
WinnowStatus winnow_take_total(WinnowContext *, std::int32_t total, Tensor *sum);

/// Between the first and the last, each part adds columns as for `winnow_write_table`.
WinnowStatus winnow_begin_rows(WinnowContext *, const char *path);
WinnowStatus winnow_append_rows(WinnowContext *);
WinnowStatus winnow_end_rows(WinnowContext *);

/// See VoteSurvey.h. `knownClasses` is as for `winnow_read_vote_file`.
WinnowStatus winnow_survey_votes(WinnowContext *, const Tensor *parts, const char *abstain,
                                 const Tensor *knownClasses, Tensor *sources, Tensor *classes);

/// See VoteSpill.h.
WinnowStatus winnow_new_spill(WinnowContext *, std::int32_t *spill);
WinnowStatus winnow_spill_votes(WinnowContext *, std::int32_t spill, std::int32_t part,
                                const Tensor *wide, const Tensor *item, const Tensor *source,
                                const Tensor *label, const Tensor *itemNames);
WinnowStatus winnow_spilled_votes(WinnowContext *, std::int32_t spill, std::int32_t part,
                                  Tensor *wide, Tensor *item, Tensor *source, Tensor *label);
WinnowStatus winnow_spilled_items(WinnowContext *, std::int32_t spill, std::int32_t part,
                                  std::int32_t firstRow, Tensor *itemNames);

/// See EpochPlan.h. `rounds` has a row of four numbers for each.
WinnowStatus winnow_count_steps(WinnowContext *, const Tensor *rows, std::int32_t batch,
                                std::int32_t *steps);
WinnowStatus winnow_plan_rounds(WinnowContext *, const Tensor *rows, std::int32_t steps,
                                std::int32_t seed, std::int32_t stream, std::int32_t epoch,
                                Tensor *rounds);
/// The sum of an array of floats over the processes. `sum` may be `array`.
WinnowStatus winnow_sum_over_processes(WinnowContext *, const Tensor *array, Tensor *sum);
}
} // namespace winnow::runtime

#endif
