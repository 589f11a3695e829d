#include "compiler/frontend/Training.h"

#include "compiler/frontend/ControlFlow.h"
#include "compiler/frontend/EarlyStopping.h"
#include "compiler/frontend/GradientChecks.h"
#include "compiler/frontend/Learner.h"
#include "compiler/frontend/Objective.h"
#include "compiler/frontend/Reports.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;

namespace winnow::frontend {
namespace {

using ir::Fn;

constexpr int32_t defaultBatch = 128;

/// Everything that changes from step to step, or from epoch to epoch.
struct State {
  List weights;   ///< Those of each learner.
  List optimizer; ///< For each learner, a list with the state of each array of weights.
  Record memory;  ///< What `remember` and `refresh` hold for each row of the data.
  Array lossSum;  ///< Over this epoch so far, each batch weighted by its rows.
  std::optional<BestEpoch> best;

  [[nodiscard]] Object pack() const {
    List packed{{weights, optimizer, memory, lossSum}};
    if (best)
      packed.items.push_back(best->pack());
    return packed;
  }
  static State unpack(const Object &packed) {
    const std::vector<Object> &items = std::get<List>(packed).items;
    return {.weights = std::get<List>(items[0]),
            .optimizer = std::get<List>(items[1]),
            .memory = std::get<Record>(items[2]),
            .lossSum = std::get<Array>(items[3]),
            .best = items.size() > 4 ? std::optional(BestEpoch::unpack(items[4])) : std::nullopt};
  }
};

std::vector<Learner> learnersOf(Evaluator &e, const ast::Train &statement, Scope &scope) {
  std::vector<Learner> learners;
  learners.reserve(statement.models.size());
  for (const ast::Name &name : statement.models)
    learners.emplace_back(e, name, scope);
  return learners;
}

class Trainer {
public:
  Trainer(Evaluator &evaluator, const ast::Train &statement, Scope &scope)
      : e(evaluator), statement(statement), clauses(statement.clauses), site(evaluator.here()),
        outer(scope), learners(learnersOf(evaluator, statement, scope)),
        models(llvm::count_if(learners, std::mem_fn(&Learner::isModel))),
        data(evaluator, statement, scope, models > 0) {
    e.moveTo(site);
    if (models == 0 && (clauses.select || clauses.ignore || !clauses.remembered.empty()))
      e.fail("`select`, `ignore` and `remember` need a model, as in `train m, {0} on ...`",
             title());
  }

  void run() {
    State first = firstState();
    Value epochs = count(*statement.epochs, 0, "the number of epochs");
    Value batch = clauses.batch ? count(*clauses.batch, 1, "the batch size")
                                : e.integer(defaultBatch).term.value;
    Value patience = clauses.patience ? count(*clauses.patience, 1, "the patience") : nullptr;
    if (e.product == Product::GradientCheck) {
      checkFirstBatch(first, batch);
      publish(first.weights, first.memory, outer);
      return;
    }

    Carried carried(e, first.pack());
    SmallVector<Value> operands = carried.firstValues();
    Value seed = e.toHost(e.toArray(e.lookUp("seed", *e.globals->parent)), "the seed");
    e.moveTo(site);
    auto op = e.builder.create<ir::TrainOp>(e.terms.loc, ValueRange(operands).getTypes(), title(),
                                            e.trainings++, data.allRows, batch, epochs, seed,
                                            operands, patience != nullptr);
    MLIRContext *context = op.getContext();
    fill(op.getStep(), carried, ir::TrainOp::getStepTypes(context),
         [&](ValueRange arguments, State &state, Scope &scope) {
           data.loadPart();
           ir::Axis taken = e.terms.axis(arguments[2]);
           step(state, scope, Array({arguments[3], taken}, taken, data.rows), batch);
         });
    fill(op.getAfterEpoch(), carried, ir::TrainOp::getAfterEpochTypes(context),
         [&](ValueRange, State &state, Scope &scope) { endEpoch(state, scope, patience); });

    e.moveTo(site);
    State last = State::unpack(carried.holding(op.getResults()));
    List trained = last.best ? std::get<List>(last.best->weights) : last.weights;
    for (const Array &array : arraysIn(trained))
      requireFinite(e, array, "training diverged: a weight is NaN or infinite");
    publish(trained, last.memory, outer);
  }

private:
  [[nodiscard]] std::string title() const {
    return llvm::join(llvm::map_range(statement.models, std::mem_fn(&ast::Name::text)), ", ");
  }

  Value count(const ast::Expr &expr, int32_t least, const std::string &what) {
    Array array = e.evaluateArray(expr, outer);
    e.moveTo(expr.span);
    if (!array.isInteger())
      e.fail("{0} must be a whole number, not {1}", what, e.describe(array));
    Array value(e.toHost(array, what));
    e.require(e.apply(Fn::Le, {e.integer(least), value}),
              {e.text(llvm::formatv("{0} must be at least {1}, not ", what, least).str()), value});
    return value.term.value;
  }

  // The names that clauses see.

  /// Sets the clock that schedules follow, and gives the scope of the clauses.
  Scope &enterClock(const Array &epoch, const Array &step) {
    e.around.epoch = epoch;
    e.around.step = step;
    Scope &scope = e.newScope(outer);
    scope.define("epoch", epoch);
    scope.define("step", step);
    return scope;
  }

  void publish(const List &weights, const Record &memory, Scope &scope) {
    for (auto [learner, own] : llvm::zip(learners, weights.items))
      learner.publish(own, memory, scope);
  }

  /// Between epochs, the name of a memory stands for all of its rows.
  void publishBetweenEpochs(const State &state, Scope &scope) {
    publish(state.weights, state.memory, scope);
    for (auto [name, column] : llvm::zip(state.memory.names, state.memory.values))
      scope.define(name, column);
  }

  /// Defines `batch`, and the memories, at the rows `positions`.
  Record enterBatch(const State &state, Scope &scope, const Array &positions) {
    e.around.batchRows = positions;
    publish(state.weights, state.memory, scope);
    for (auto [name, column] : llvm::zip(state.memory.names, state.memory.values))
      scope.define(name, data.take(std::get<Array>(column), positions));
    Record batch = data.take(positions);
    scope.define("batch", batch);
    if (!clauses.augment)
      return batch;

    Object changes = e.evaluate(*clauses.augment, scope);
    e.moveTo(clauses.augment->span);
    const auto &fields = e.expect<Record>(changes, "the batch's new fields, as in `{ x: ... }`");
    for (auto [name, value] : llvm::zip(fields.names, fields.values)) {
      Array column = e.toArray(value);
      if (column.rank() == 0)
        e.fail("`{0}` must have a row for each example, but it is {1}", name, e.describe(column));
      e.unify(positions.dims.front()->extent, column.dims.front()->extent,
              [&] { return "`" + name + "` must have as many rows as the batch"; });
      batch.set(name, column);
    }
    scope.define("batch", batch);
    return batch;
  }

  // The state.

  State firstState() {
    State state;
    for (Learner &learner : learners)
      state.weights.items.push_back(learner.firstWeights(data));
    state.lossSum = Array(e.terms.materialize(e.number(0).term, {}));
    if (clauses.validate)
      state.best = BestEpoch::beforeTraining(e, state.weights);

    llvm::SaveAndRestore restore(e.around);
    Scope &scope = enterClock(e.integer(0), e.integer(0));
    Object optimizer = evaluateOptimizer(scope);
    for (auto [learner, weights] : llvm::zip(learners, state.weights.items))
      state.optimizer.items.emplace_back(learner.firstStates(optimizer, weights));
    for (const ast::Field &memory : clauses.remembered) {
      Object init = e.field(evaluateMemory(e, memory, scope), "init");
      state.memory.set(memory.name.text,
                       e.stored(data.repeat(e.toArray(e.call(init, {{Array(data.classes)}})))));
    }
    refresh(state, scope);
    return state;
  }

  void fill(Region &region, Carried &carried, SmallVector<Type> types,
            function_ref<void(ValueRange, State &, Scope &)> advance) {
    size_t leading = types.size();
    llvm::append_range(types, region.getParentOp()->getResultTypes());
    OpBuilder::InsertionGuard guard(e.builder);
    llvm::SaveAndRestore restore(e.around);
    Block *block =
        e.builder.createBlock(&region, {}, types, SmallVector(types.size(), e.terms.loc));
    ValueRange arguments = block->getArguments();
    State state = State::unpack(carried.holding(arguments.drop_front(leading)));
    advance(arguments, state, enterClock(Array(arguments[0]), Array(arguments[1])));

    e.moveTo(clauses.optimizer ? clauses.optimizer->span : site);
    e.builder.create<ir::YieldOp>(e.terms.loc, carried.valuesOf(state.pack(), "an optimizer"));
  }

  // A step.

  /// The logits of each model. From here on, the parameters in `scope` follow `weights` too.
  std::vector<Array> forward(const Object &weights, const Record &batch, Scope &scope) {
    llvm::SaveAndRestore restore(e.around.isLearning, true);
    std::vector<Array> logits;
    for (auto [learner, own] : llvm::zip(learners, std::get<List>(weights).items)) {
      if (learner.isModel())
        logits.push_back(learner.logits(own, *batch.find("x"), data.classes));
      else
        learner.publish(own, {}, scope);
    }
    return logits;
  }

  /// The objective of the models, if there are any, with its memories updated and its rows chosen.
  std::optional<Objective> objectiveFor(const Record &batch, ArrayRef<Array> logits, Scope &scope,
                                        Record &remembered) {
    if (models == 0)
      return std::nullopt;
    Objective objective(e, clauses, scope, e.toArray(*batch.find("y")));
    remembered = objective.remember(logits);
    objective.select(logits);
    return objective;
  }

  /// What parameters minimise when there is no model: the mean of the clause's numbers.
  Array lossOfParameters(Scope &scope) {
    Object given = e.evaluate(*clauses.minimize, scope);
    e.moveTo(clauses.minimize->span);
    if (given.as<Function>() != nullptr || given.as<Record>() != nullptr)
      e.fail("without a model, `minimize` takes numbers; a loss needs one, as in "
             "`train m, {0} on ...`",
             title());
    Array loss = e.stored(e.toArray(e.callLibrary("mean", {{given}})));
    e.require({e.terms.isFinite(loss.term), loss.dims},
              {e.text("the loss diverged: it is "), loss});
    return loss;
  }

  void step(State &state, Scope &scope, const Array &positions, Value batchSize) {
    Record batch = enterBatch(state, scope, positions);
    Object variables = mapArrays(state.weights, [&](const Array &x) { return e.makeVariable(x); });
    std::vector<Array> logits = forward(variables, batch, scope);
    Record remembered;
    std::optional<Objective> objective = objectiveFor(batch, logits, scope, remembered);
    Array loss = objective ? objective->total(objective->charge(logits)) : lossOfParameters(scope);
    std::vector<Array> gradients = e.gradients(loss, arraysIn(variables));
    for (Array &gradient : gradients)
      gradient = data.joinGradient(gradient, positions.dims.front()->extent, batchSize);
    descend(state, gradients, scope);
    Array weighted = e.apply(Fn::Mul, {loss, Array(positions.dims.front()->extent)});
    state.lossSum = e.apply(Fn::Add, {state.lossSum, weighted});
    for (auto [name, values] : llvm::zip(remembered.names, remembered.values))
      state.memory.set(name, data.put(std::get<Array>(*state.memory.find(name)), positions,
                                      std::get<Array>(values)));
  }

  Record evaluateOptimizer(Scope &scope) {
    Object optimizer =
        clauses.optimizer ? e.evaluate(*clauses.optimizer, scope) : e.callLibrary("adam", {});
    e.moveTo(clauses.optimizer ? clauses.optimizer->span : site);
    if (const auto *function = optimizer.as<Function>())
      e.fail("an optimizer is made by a call, as in `{0}(rate: 0.01)`", function->name);
    return e.expect<Record>(optimizer, "an optimizer, such as `adam(rate: 1e-3)`");
  }

  void descend(State &state, std::vector<Array> gradients, Scope &scope) {
    Record optimizer = evaluateOptimizer(scope);
    if (const Object *prepare = optimizer.find("prepare")) {
      size_t count = gradients.size();
      gradients = arraysIn(e.call(*prepare, {{List{{gradients.begin(), gradients.end()}}}}));
      if (gradients.size() != count)
        e.fail("an optimizer's `prepare` must give a list with as many gradients as it takes");
    }
    ArrayRef<Array> rest = gradients;
    for (auto [learner, weights, states] :
         llvm::zip(learners, state.weights.items, state.optimizer.items)) {
      List &own = std::get<List>(states);
      learner.descend(optimizer, rest.take_front(own.items.size()), weights, own);
      rest = rest.drop_front(own.items.size());
    }
  }

  void checkFirstBatch(const State &state, Value batchSize) {
    llvm::SaveAndRestore restore(e.around);
    Scope &scope = enterClock(e.integer(0), e.integer(0));
    data.loadPart();
    ir::Axis taken = e.terms.axis(e.terms.map(Fn::Min, {data.rows, batchSize}).value);
    Record batch = enterBatch(state, scope, Array(e.terms.iota(taken), taken, data.rows));
    std::vector<Array> logits = forward(state.weights, batch, scope);
    Record remembered;
    std::optional<Objective> objective = objectiveFor(batch, logits, scope, remembered);
    e.moveTo(site);
    checkGradient(e, "train " + title(), arraysIn(state.weights), [&](ArrayRef<Array> point) {
      logits = forward(withArrays(state.weights, point), batch, scope);
      return objective ? objective->total(objective->charge(logits)) : lossOfParameters(scope);
    });
  }

  // Between epochs.

  void endEpoch(State &state, Scope &scope, Value patience) {
    // Curves have names of their own.
    llvm::SaveAndRestore restore(e.figures, {});
    reportLoss(data.sumOverProcesses(state.lossSum));
    state.lossSum = e.convert(e.number(0), state.lossSum.element());
    publishBetweenEpochs(state, scope);
    if (state.best)
      state.best->consider(e, e.toArray(e.lookUp("epoch", scope)), state.weights, validate(scope),
                           patience);
    for (const ast::Statement &line : clauses.afterEpoch) {
      e.moveTo(line.span);
      if (const auto *figure = std::get_if<ast::Report>(&line.node))
        report(e, *figure, scope);
      else
        e.execute(line, scope);
    }
    auto clock = [&](const char *name) { return e.toArray(e.lookUp(name, scope)); };
    refresh(state, enterClock(e.apply(Fn::Add, {clock("epoch"), e.integer(1)}), clock("step")));
  }

  void reportLoss(const Array &sum) {
    Array terms = e.apply(
        Fn::Mul, {Array(data.allRows), e.number(std::max(static_cast<double>(models), 1.0))});
    reportFigure(e, "loss", e.apply(Fn::Div, {Array(e.toHost(sum, "the loss")), terms}));
  }

  Array validate(Scope &scope) {
    Array given = e.evaluateArray(*clauses.validate, scope);
    e.moveTo(clauses.validate->span);
    Array score = e.convert(Array(e.toHost(given, "the validation score")), e.builder.getF64Type());
    e.require(e.apply(Fn::Eq, {score, score}), {e.text("the validation score is NaN")});
    reportFigure(e, "validation", score);
    return score;
  }

  /// Computes what the `refresh` clauses hold for the epoch that is about to start.
  void refresh(State &state, Scope &scope) {
    if (clauses.refreshed.empty())
      return;
    publishBetweenEpochs(state, scope);
    for (const auto &[name, value] : clauses.refreshed) {
      Array column = e.evaluateArray(*value, scope);
      e.moveTo(value->span);
      data.requireRows(column, name.text);
      state.memory.set(name.text, e.stored(column));
      scope.define(name.text, column);
    }
  }

  Evaluator &e;
  const ast::Train &statement;
  const ast::Clauses &clauses;
  Span site;
  Scope &outer;
  std::vector<Learner> learners;
  ptrdiff_t models;
  TrainingData data;
};

} // namespace

void train(Evaluator &e, const ast::Train &statement, Scope &scope) {
  Operation *parent = e.builder.getBlock()->getParentOp();
  if (e.product == Product::Library)
    e.fail("an exported kernel cannot train");
  if (isa<ir::TrainOp>(parent) || parent->getParentOfType<ir::TrainOp>())
    e.fail("one training cannot run inside the clauses of another");
  if (!e.around.axes.empty() || llvm::any_of(e.around.branches, [](auto &c) { return !c.is(1); }))
    e.fail("training cannot be repeated for each row or element, or depend on a condition that is "
           "not known until the program runs");
  bool knewClasses = e.knowsClasses();
  Trainer(e, statement, scope).run();
  // A count that was made inside a loop does not exist after it.
  if (!knewClasses && !isa<func::FuncOp>(parent))
    e.classes = nullptr;
}

} // namespace winnow::frontend
