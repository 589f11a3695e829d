#include "runtime/streams/Abi.h"

#include "runtime/modules/Cluster.h"
#include "runtime/modules/Load.h"
#include "runtime/program/Guarded.h"
#include "runtime/program/Shuffle.h"
#include "runtime/streams/EpochPlan.h"
#include "runtime/streams/PartedCsv.h"
#include "runtime/streams/Shards.h"
#include "runtime/streams/Total.h"
#include "runtime/streams/VoteSpill.h"
#include "runtime/streams/VoteSurvey.h"
#include "runtime/support/Elements.h"

namespace winnow::runtime {

struct Streams {
  std::map<std::int32_t, Total> totals;
  std::unique_ptr<PartedCsv> output;
  std::deque<VoteSpill> spills;
};

namespace {

Streams &streamsOf(Program &program) {
  if (!program.streams)
    program.streams = std::make_shared<Streams>();
  return *program.streams;
}

} // namespace

const MpiModule &loadMpi() { return loadModule<MpiModule>("mpi", "runs under mpirun"); }

WinnowStatus winnow_list_parts(WinnowContext *context, const char *pattern, std::int32_t rows,
                               std::int32_t keepsItems, Tensor *parts) {
  return guarded(context, [&](Program &program) {
    const Cutting cutting{.rows = static_cast<std::size_t>(rows), .keepsItems = keepsItems != 0};
    assign(*context, *parts, program.texts.intern(listParts(pattern, cutting)));
  });
}

WinnowStatus winnow_list_parts_like(WinnowContext *context, const char *pattern, const Tensor *like,
                                    Tensor *parts) {
  return guarded(context, [&](Program &program) {
    const std::vector<std::string> others = program.texts.strings(elementsOf(*like));
    assign(*context, *parts, program.texts.intern(listPartsLike(pattern, others)));
  });
}

WinnowStatus winnow_own_parts(WinnowContext *context, std::int32_t parts, std::int32_t most,
                              Tensor *own) {
  return guarded(context, [&](Program &) {
    if (parts < 1 || most < 1)
      fail("a pass over a stream needs at least one part");
    const Range share = cluster().shareOf(parts, cluster().rank());
    const std::size_t stride = countRanges(parts, most);
    std::vector<std::int32_t> chosen;
    for (std::size_t part = countRanges(share.first, stride) * stride; part < share.end();
         part += stride)
      chosen.push_back(static_cast<std::int32_t>(part));
    assign(*context, *own, chosen);
  });
}

WinnowStatus winnow_begin_part(WinnowContext *context, std::int32_t *mark) {
  return guarded(context, [&](const Program &program) { *mark = program.texts.mark(); });
}

WinnowStatus winnow_end_part(WinnowContext *context, std::int32_t mark) {
  return guarded(context, [&](Program &program) { program.texts.forget(mark); });
}

WinnowStatus winnow_add_to_total(WinnowContext *context, std::int32_t total, const Tensor *array) {
  return guarded(context, [&](Program &program) { streamsOf(program).totals[total].add(*array); });
}

WinnowStatus winnow_take_total(WinnowContext *context, std::int32_t total, Tensor *sum) {
  return guarded(context, [&](Program &program) {
    std::exchange(streamsOf(program).totals[total], {}).finish(*context, *sum);
  });
}

WinnowStatus winnow_begin_rows(WinnowContext *context, const char *path) {
  return guarded(context, [&](Program &program) {
    streamsOf(program).output = std::make_unique<PartedCsv>(path);
  });
}

WinnowStatus winnow_append_rows(WinnowContext *context) {
  return guarded(context, [](Program &program) {
    program.streams->output->append(program.table.take(), program.texts);
  });
}

WinnowStatus winnow_end_rows(WinnowContext *context) {
  return guarded(context,
                 [](Program &program) { std::exchange(program.streams->output, {})->commit(); });
}

WinnowStatus winnow_survey_votes(WinnowContext *context, const Tensor *parts, const char *abstain,
                                 const Tensor *knownClasses, Tensor *sources, Tensor *classes) {
  return guarded(context, [&](Program &program) {
    TextStore &texts = program.texts;
    ClassCoding coding(texts, elementsOf(*knownClasses), abstain);
    assign(*context, *sources,
           texts.intern(surveyVotes(texts.strings(elementsOf(*parts)), coding)));
    assign(*context, *classes, texts.intern(coding.classNames()));
  });
}

WinnowStatus winnow_new_spill(WinnowContext *context, std::int32_t *spill) {
  return guarded(context, [&](Program &program) {
    *spill = static_cast<std::int32_t>(streamsOf(program).spills.size());
    program.streams->spills.emplace_back();
  });
}

WinnowStatus winnow_spill_votes(WinnowContext *context, std::int32_t spill, std::int32_t part,
                                const Tensor *wide, const Tensor *item, const Tensor *source,
                                const Tensor *label, const Tensor *itemNames) {
  return guarded(context, [&](Program &program) {
    streamsOf(program).spills.at(spill).store(part, std::array{wide, item, source, label},
                                              elementsOf(*itemNames), program.texts);
  });
}

WinnowStatus winnow_spilled_votes(WinnowContext *context, std::int32_t spill, std::int32_t part,
                                  Tensor *wide, Tensor *item, Tensor *source, Tensor *label) {
  return guarded(context, [&](Program &program) {
    streamsOf(program).spills.at(spill).load(part, {*context, *wide, *item, *source, *label});
  });
}

WinnowStatus winnow_spilled_items(WinnowContext *context, std::int32_t spill, std::int32_t part,
                                  std::int32_t firstRow, Tensor *itemNames) {
  return guarded(context, [&](Program &program) {
    assign(*context, *itemNames,
           streamsOf(program).spills.at(spill).loadItems(part, firstRow, program.texts));
  });
}

WinnowStatus winnow_count_steps(WinnowContext *context, const Tensor *rows, std::int32_t batch,
                                std::int32_t *steps) {
  return guarded(context, [&](Program &) { *steps = countSteps(elementsOf(*rows), batch); });
}

WinnowStatus winnow_plan_rounds(WinnowContext *context, const Tensor *rows, std::int32_t steps,
                                std::int32_t seed, std::int32_t stream, std::int32_t epoch,
                                Tensor *rounds) {
  return guarded(context, [&](Program &) {
    std::vector<std::int32_t> order(rows->size());
    shuffle(order, seed, stream, epoch);
    const std::vector<Round> plan = planRounds(elementsOf(*rows), steps, order);
    auto next = resize(*context, *rounds, {plan.size(), 4}).begin();
    for (const Round &round : plan)
      next =
          std::ranges::copy(std::array{round.part, round.firstStep, round.steps, round.rows}, next)
              .out;
  });
}

WinnowStatus winnow_sum_over_processes(WinnowContext *context, const Tensor *array, Tensor *sum) {
  return guarded(context, [&](Program &) {
    if (sum != array)
      check(*context, winnow_copy(context, array, sum));
    if (sum->type() == WINNOW_F32)
      cluster().sum(elementsOf<float>(*sum));
    else
      cluster().sum(elementsOf<double>(*sum));
  });
}

} // namespace winnow::runtime
