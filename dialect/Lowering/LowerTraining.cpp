#include "dialect/Passes.h"
#include "dialect/Support/Terms.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "llvm/ADT/StringSet.h"

using namespace mlir;

namespace winnow::ir {

#define GEN_PASS_DEF_LOWERTRAINING
#include "dialect/Passes.h.inc"

namespace {

class TrainLowering {
public:
  TrainLowering(IRRewriter &rewriter, TrainOp train)
      : rewriter(rewriter), terms(rewriter, train.getLoc()), train(train), loc(train.getLoc()) {}

  void run() {
    terms.moveTo(train);
    for (NextPartOp op : train.getStep().getOps<NextPartOp>())
      nextPart = op;
    steps = nextPart ? askRuntime("count_steps", {nextPart.getRows(), train.getBatch()})
                     : terms.ceilDiv(train.getRows(), train.getBatch());
    rewriter.create<CallOp>(
        loc, "begin_training",
        ValueRange{terms.text(train.getTitle()).value, train.getEpochs(), steps.value});
    Value done = askRuntime("resume_training", {});
    ValueRange state = loop(done, train.getEpochs(), restore(train.getState(), done),
                            [&](Value epoch, ValueRange old) {
                              return train.getStoppable() ? buildEpochUnlessStopped(epoch, old)
                                                          : buildEpoch(epoch, old);
                            });
    rewriter.create<CallOp>(loc, "end_training", ValueRange());
    rewriter.replaceOp(train, state);
  }

private:
  using State = SmallVector<Value>;

  /// A run of the shuffled rows.
  struct Batch {
    Value order;
    Value rows; ///< In `order`.
    Term begin;
    Term count;
  };

  ValueRange loop(const Term &begin, const Term &end, ValueRange state,
                  function_ref<State(Value, ValueRange)> body) {
    auto op =
        rewriter.create<scf::ForOp>(loc, begin.value, end.value, terms.integer(1).value, state);
    OpBuilder::InsertionGuard guard(rewriter);
    rewriter.setInsertionPointToStart(op.getBody());
    rewriter.create<scf::YieldOp>(loc, body(op.getInductionVar(), op.getRegionIterArgs()));
    return op.getResults();
  }

  Value askRuntime(StringRef callee, ValueRange arguments) {
    return rewriter.create<CallOp>(loc, rewriter.getI32Type(), false, callee, arguments)
        .getResult(0);
  }

  /// The state that a checkpoint holds after `epochs`, or `first` if there are none.
  ValueRange restore(ValueRange first, Value epochs) {
    Term once = terms.map(Fn::Min, {epochs, terms.integer(1)});
    return loop(terms.integer(0), once, first, [&](Value, ValueRange old) {
      State restored;
      for (auto [position, array] : llvm::enumerate(old)) {
        Value place = terms.integer(static_cast<int32_t>(position)).value;
        auto call = rewriter.create<CallOp>(loc, array.getType(), false, "restore_state",
                                            ValueRange{place, array});
        restored.push_back(call.getResult(0));
      }
      return restored;
    });
  }

  void saveIfDue(Value epoch, ValueRange state) {
    Term done = terms.add(epoch, terms.integer(1));
    Term isLast = terms.map(Fn::Eq, {done, train.getEpochs()});
    if (train.getStoppable())
      isLast = terms.map(Fn::Or, {isLast, terms.map(Fn::Not, {goesOn(state)})});
    Value due = askRuntime("checkpoint_is_due", terms.cast(isLast, rewriter.getI32Type()).value);
    auto branch =
        rewriter.create<scf::IfOp>(loc, terms.map(Fn::Lt, {terms.integer(0), due}).value, false);
    OpBuilder::InsertionGuard guard(rewriter);
    rewriter.setInsertionPointToStart(branch.thenBlock());
    for (Value array : state)
      rewriter.create<CallOp>(loc, "keep_state", array);
    rewriter.create<CallOp>(loc, "save_checkpoint", done.value);
  }

  Term goesOn(ValueRange state) {
    return terms.map(Fn::Eq, {terms.toHost(state.back()), terms.integer(0)});
  }

  /// Moves a region's ops to the end of the current block, and returns what it yielded.
  State splice(Region &region, State arguments, ValueRange state) {
    llvm::append_range(arguments, state);
    Operation *yield = region.front().getTerminator();
    rewriter.mergeBlocks(&region.front(), rewriter.getBlock(), arguments);
    State yielded = yield->getOperands();
    rewriter.eraseOp(yield);
    return yielded;
  }

  /// A loop that runs once or not at all updates its state in place, which a branch would not. It
  /// counts the epoch itself, so that no work or check of a skipped epoch can be hoisted out.
  State buildEpochUnlessStopped(Value epoch, ValueRange state) {
    return loop(epoch, terms.add(epoch, terms.cast(goesOn(state), rewriter.getI32Type())), state,
                [&](Value same, ValueRange old) { return buildEpoch(same, old); });
  }

  Value shuffle(Value count, const Term &stream, Value epoch) {
    return rewriter
        .create<CallOp>(loc, tensorType(rewriter.getI32Type(), 1), true, "shuffle",
                        ValueRange{count, train.getSeed(), stream.value, epoch})
        .getResult(0);
  }

  Term element(Value tensor, ArrayRef<Term> position) {
    auto indices = llvm::map_to_vector(position, [&](const Term &index) {
      return rewriter.createOrFold<arith::IndexCastOp>(loc, rewriter.getIndexType(), index.value);
    });
    return rewriter.create<tensor::ExtractOp>(loc, tensor, indices).getResult();
  }

  State buildEpoch(Value epoch, ValueRange state) {
    Term stream = terms.integer(static_cast<int32_t>(train.getStream()));
    ValueRange stepped =
        nextPart ? buildRounds(epoch, stream, state) : buildSteps(epoch, stream, state);
    Term nextStep = terms.add(terms.mul(epoch, steps), steps);
    State next = splice(train.getAfterEpoch(), {epoch, nextStep.value}, stepped);
    rewriter.create<CallOp>(loc, "end_epoch", ValueRange());
    saveIfDue(epoch, next);
    return next;
  }

  ValueRange buildSteps(Value epoch, const Term &stream, ValueRange state) {
    Value order = shuffle(train.getRows(), stream, epoch);
    return loop(terms.integer(0), steps, state, [&](Value step, ValueRange old) {
      Term begin = terms.mul(step, train.getBatch());
      Term count = terms.map(Fn::Min, {train.getBatch(), terms.sub(train.getRows(), begin)});
      return buildStep(epoch, step, {order, train.getRows(), begin, count}, old);
    });
  }

  /// A round loads a part, and spreads its rows evenly over the steps that the plan gives it.
  ValueRange buildRounds(Value epoch, const Term &stream, ValueRange state) {
    Value plan =
        rewriter
            .create<CallOp>(
                loc, tensorType(rewriter.getI32Type(), 2), false, "plan_rounds",
                ValueRange{nextPart.getRows(), steps.value, train.getSeed(), stream.value, epoch})
            .getResult(0);
    Value rounds = rewriter.create<ExtentOp>(loc, plan, 0);
    return loop(terms.integer(0), rounds, state, [&](Value round, ValueRange before) {
      Term part = element(plan, {round, terms.integer(0)});
      Term firstStep = element(plan, {round, terms.integer(1)});
      Term count = element(plan, {round, terms.integer(2)});
      Term rows = element(plan, {round, terms.integer(3)});
      Value mark = askRuntime("begin_part", {});
      load(part.value);
      Value shuffled = shuffle(rows.value, terms.map(Fn::Hash, {stream, part}), epoch);
      Term spare = terms.map(Fn::Mod, {rows, count});
      Term least = terms.ceilDiv(terms.sub(rows, spare), count);
      State after = loop(terms.integer(0), count, before, [&](Value step, ValueRange old) {
        Term begin = terms.add(terms.mul(step, least), terms.map(Fn::Min, {step, spare}));
        Term extra = terms.cast(terms.map(Fn::Lt, {step, spare}), rewriter.getI32Type());
        return buildStep(epoch, terms.add(firstStep, step),
                         {shuffled, rows.value, begin, terms.add(least, extra)}, old);
      });
      rewriter.create<EndPartOp>(loc, mark);
      return after;
    });
  }

  /// Moves the ops that load a part to the end of the current block.
  void load(Value part) {
    Block &step = train.getStep().front();
    rewriter.replaceOp(nextPart, part);
    while (!isa<PartLoadedOp>(step.front()))
      rewriter.moveOpBefore(&step.front(), rewriter.getBlock(), rewriter.getBlock()->end());
    rewriter.eraseOp(&step.front());
  }

  /// `step` counts within the epoch.
  State buildStep(Value epoch, const Term &step, const Batch &batch, ValueRange state) {
    onGpu("gpu_begin_step");
    Axis all = terms.axis(batch.rows);
    Axis taken = terms.axis(batch.count.value);
    Term rows =
        terms.gather({batch.order, all},
                     Binding{.axis = all, .index = terms.add(batch.begin, terms.iota(taken))});
    auto schedules = llvm::to_vector(train.getStep().getOps<ScheduleOp>());
    State next = splice(train.getStep(),
                        {epoch, terms.add(terms.mul(epoch, steps), step).value, batch.count.value,
                         terms.materialize(rows, taken)},
                        state);
    onGpu("gpu_end_step");
    record(schedules, terms.map(Fn::Eq, {step, terms.integer(0)}).value);
    rewriter.create<CallOp>(loc, "end_step", ValueRange());
    return next;
  }

  void onGpu(StringRef callee) {
    if (targetsGpu(train))
      rewriter.create<CallOp>(loc, callee, ValueRange());
  }

  void record(ArrayRef<ScheduleOp> schedules, Value isFirstStep) {
    auto branch = rewriter.create<scf::IfOp>(loc, isFirstStep, false);
    OpBuilder::InsertionGuard guard(rewriter);
    rewriter.setInsertionPointToStart(branch.thenBlock());
    llvm::StringSet<> recorded;
    for (ScheduleOp schedule : schedules)
      if (recorded.insert(schedule.getName()).second)
        rewriter.create<CallOp>(
            loc, "report_number",
            ValueRange{terms.text(schedule.getName()).value, schedule.getValue()});
  }

  IRRewriter &rewriter;
  TermBuilder terms;
  TrainOp train;
  Location loc;
  NextPartOp nextPart; ///< Null unless the data are a stream.
  Term steps;
};

struct LowerTraining : impl::LowerTrainingBase<LowerTraining> {
  void runOnOperation() override {
    IRRewriter rewriter(&getContext());
    for (TrainOp train : collect<TrainOp>(getOperation()))
      TrainLowering(rewriter, train).run();
    TermBuilder terms(rewriter, getOperation().getLoc());
    for (ScheduleOp schedule : collect<ScheduleOp>(getOperation())) {
      terms.moveTo(schedule);
      Term value = schedule.getValue();
      terms.require(terms.isFinite(value),
                    {terms.text(("the schedule `" + schedule.getName() + "` gave ").str()), value});
      rewriter.replaceOp(schedule, value.value);
    }
  }
};

} // namespace
} // namespace winnow::ir
