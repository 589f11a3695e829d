#include "compiler/frontend/Training.h"

#include "compiler/frontend/Objective.h"

#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;

namespace winnow::frontend {
namespace {

using ir::Fn;

constexpr int32_t defaultBatch = 128;

/// Everything that changes from step to step.
struct State {
  Object weights;   ///< A list, with those of each model.
  Object optimizer; ///< A list, with the optimizer's state for each array of weights.
  Array lossSum;    ///< Over this epoch so far, each batch weighted by its rows.

  [[nodiscard]] Object pack() const { return List{{weights, optimizer, lossSum}}; }
  static State unpack(const Object &packed) {
    const std::vector<Object> &items = std::get<List>(packed).items;
    return {.weights = items[0], .optimizer = items[1], .lossSum = std::get<Array>(items[2])};
  }
};

class Trainer {
public:
  Trainer(Evaluator &evaluator, const ast::Train &statement)
      : e(evaluator), statement(statement), clauses(statement.clauses), site(evaluator.here()),
        globals(*evaluator.globals) {}

  void run(int32_t stream, AfterEpoch afterEpoch) {
    loadData();
    Object weights = initializeModels();
    Value epochs = count(statement.epochs.get(), 0, "the number of epochs");
    Value batch = count(clauses.batch.get(), 1, "the batch size");
    if (e.product == Product::GradientCheck) {
      checkFirstBatch(weights, batch);
      publish(weights, globals);
      return;
    }

    initial = mapArrays(initialState(weights).pack(), [&](const Array &x) { return e.stored(x); });
    SmallVector<Value> operands = valuesOf(initial);
    Value seed = e.toHost(e.toArray(e.lookUp("seed", *globals.parent)), "the seed");
    e.moveTo(site);
    auto op = e.builder.create<ir::TrainOp>(e.terms.loc, ValueRange(operands).getTypes(), title(),
                                            stream, rows, batch, epochs, seed, operands);
    MLIRContext *context = op.getContext();
    fill(op.getStep(), ir::TrainOp::getStepTypes(context),
         [&](ValueRange arguments, const State &state, Scope &scope) {
           ir::Axis taken = e.terms.axis(arguments[2]);
           return step(state, scope, Array({arguments[3], taken}, taken, rows));
         });
    fill(op.getAfterEpoch(), ir::TrainOp::getAfterEpochTypes(context),
         [&](ValueRange, State state, Scope &scope) {
           reportLoss(state.lossSum);
           publish(state.weights, scope);
           afterEpoch(clauses.afterEpoch, scope);
           state.lossSum = e.convert(e.number(0), state.lossSum.element());
           return state;
         });

    e.moveTo(site);
    State trained = stateOf(op.getResults());
    for (const Array &array : arraysIn(trained.weights))
      requireFinite(e, array, "training diverged: a weight is NaN or infinite");
    publish(trained.weights, globals);
  }

private:
  [[nodiscard]] std::string title() const {
    return llvm::join(llvm::map_range(statement.models, std::mem_fn(&ast::Name::text)), ", ");
  }

  Value count(const ast::Expr *expr, int32_t least, const std::string &what) {
    if (expr == nullptr)
      return e.integer(defaultBatch).term.value;
    Array array = e.evaluateArray(*expr, globals);
    e.moveTo(expr->span);
    if (!array.isInteger())
      e.fail("{0} must be a whole number, not {1}", what, e.describe(array));
    Array value(e.toHost(array, what));
    e.require(e.apply(Fn::Le, {e.integer(least), value}),
              {e.text(llvm::formatv("{0} must be at least {1}, not ", what, least).str()), value});
    return value.term.value;
  }

  void loadData() {
    Object given = e.evaluate(*statement.data, globals);
    e.moveTo(statement.data->span);
    data = e.expect<Record>(given, "data with features `x` and labels `y`");
    Array features = e.toArray(e.field(data, "x"));
    Array labels = e.toArray(e.field(data, "y"));
    if (features.rank() != 2)
      e.fail("the features `x` must be a matrix with a row for each example, not {0}",
             e.describe(features));
    if (labels.rank() != (labels.isInteger() ? 1 : 2) || labels.isBool())
      e.fail("the labels `y` must be a class, or a row of probabilities, for each example, not {0}",
             e.describe(labels));
    rows = features.dims[0]->extent;
    featureCount = features.dims[1]->extent;
    for (auto [name, value] : llvm::zip(data.names, data.values)) {
      Array column = e.toArray(value);
      if (column.rank() > 0)
        e.unify(rows, column.dims[0]->extent,
                [&] { return "`x` and `" + name + "` must have the same number of rows"; });
    }
    e.require(e.apply(Fn::Lt, {e.integer(0), Array(rows)}),
              {e.text("there are no rows to train on")});
    features = e.toFloat(features);
    requireFinite(e, features, "a feature is NaN or infinite");
    data.set("x", features);

    if (e.knowsClasses())
      classes = e.classCount();
    else if (labels.isInteger())
      classes = e.toSize(e.apply(Fn::Add, {e.reduce(ir::Reduction::Max, labels), e.integer(1)}));
    else
      classes = labels.dims[1]->extent;
    e.classes = classes;
    if (labels.isInteger())
      data.set("y", e.checkLabels(labels, classes));
  }

  Object initializeModels() {
    List weights;
    for (const ast::Name &name : statement.models) {
      e.moveTo(name.span);
      Object model = e.lookUp(name.text, globals);
      const auto *record = model.as<Record>();
      if (record == nullptr || record->find("init") == nullptr)
        e.fail("`{0}` is not a model; declare one, as in `model {0} = linear()`", name.text);
      models.push_back(*record);
      const Object *earlier = record->find("weights");
      Object own = earlier != nullptr
                       ? *earlier
                       : e.call(*record->find("init"), {{Array(featureCount)}, {Array(classes)}});
      if (arraysIn(own).empty())
        e.fail("the `init` of `{0}` must give arrays of weights, not {1}", name.text,
               e.describe(own));
      weights.items.push_back(
          mapArrays(own, [&](const Array &x) { return e.stored(e.toFloat(x)); }));
    }
    return weights;
  }

  /// Sets the clock that schedules follow, and gives the scope of the clauses.
  Scope &enterClock(const Array &epoch, const Array &step) {
    e.around.epoch = epoch;
    e.around.step = step;
    Scope &scope = e.newScope(globals);
    scope.define("epoch", epoch);
    scope.define("step", step);
    return scope;
  }

  Object evaluateOptimizer(Scope &scope) {
    Object optimizer =
        clauses.optimizer ? e.evaluate(*clauses.optimizer, scope) : e.callLibrary("adam", {});
    e.moveTo(clauses.optimizer ? clauses.optimizer->span : site);
    if (const auto *function = optimizer.as<Function>())
      e.fail("an optimizer is made by a call, as in `{0}(rate: 0.01)`", function->name);
    return e.expect<Record>(optimizer, "an optimizer, such as `adam(rate: 1e-3)`");
  }

  State initialState(const Object &weights) {
    llvm::SaveAndRestore restore(e.around);
    Object init = e.field(evaluateOptimizer(enterClock(e.integer(0), e.integer(0))), "init");
    List states;
    for (const Array &array : arraysIn(weights))
      states.items.push_back(mapArrays(e.call(init, {{array}}), [&](const Array &x) {
        return x.isFloat() ? e.convert(x, array.element()) : x;
      }));
    Array zero(e.terms.materialize(e.number(0).term, {}));
    return {.weights = weights, .optimizer = states, .lossSum = zero};
  }

  static SmallVector<Value> valuesOf(const Object &packed) {
    return llvm::map_to_vector(arraysIn(packed), [](const Array &x) { return x.term.value; });
  }

  State stateOf(ValueRange values) {
    std::vector<Array> arrays = arraysIn(initial);
    for (auto [array, value] : llvm::zip(arrays, values))
      array = Array({value, array.dims}, array.dims);
    return State::unpack(withArrays(initial, arrays));
  }

  void fill(Region &region, SmallVector<Type> types,
            function_ref<State(ValueRange, const State &, Scope &)> body) {
    size_t leading = types.size();
    llvm::append_range(types, region.getParentOp()->getResultTypes());
    OpBuilder::InsertionGuard guard(e.builder);
    llvm::SaveAndRestore restore(e.around);
    Block *block =
        e.builder.createBlock(&region, {}, types, SmallVector(types.size(), e.terms.loc));
    ValueRange arguments = block->getArguments();
    State next = body(arguments, stateOf(arguments.drop_front(leading)),
                      enterClock(Array(arguments[0]), Array(arguments[1])));

    e.moveTo(clauses.optimizer ? clauses.optimizer->span : site);
    std::vector<Array> before = arraysIn(initial);
    std::vector<Array> after = arraysIn(next.pack());
    if (before.size() != after.size())
      e.fail("an optimizer's `update` must give the same state as its `init`");
    SmallVector<Value> yielded;
    for (auto [old, value] : llvm::zip(before, after)) {
      if (value.rank() > old.rank())
        e.fail("an optimizer cannot turn {0} into {1}", e.describe(old), e.describe(value));
      ir::Axes axes = e.commonAxes({old, value});
      yielded.push_back(e.terms.materialize(e.terms.cast(value.along(axes), old.element()), axes));
    }
    e.builder.create<ir::YieldOp>(e.terms.loc, yielded);
  }

  Record takeRows(const Array &positions, Scope &scope) {
    e.around.batchRows = positions;
    Record batch = data;
    for (Object &column : batch.values)
      if (Array array = e.toArray(column); array.rank() > 0)
        column = takeRows(array, positions);
    scope.define("batch", batch);
    return batch;
  }

  Array takeRows(const Array &column, const Array &positions) {
    ir::Axes dims = e.terms.axesLike(column.dims);
    dims.front()->extent = rows;
    return e.subscript({column.along(dims), dims, column.bound}, {positions});
  }

  std::vector<Array> logitsOf(const Object &weights, const Record &batch) {
    std::vector<Array> all;
    for (auto [name, model, own] :
         llvm::zip(statement.models, models, std::get<List>(weights).items)) {
      e.moveTo(name.span);
      Array logits = e.toArray(e.call(e.field(model, "apply"), {{own}, {*batch.find("x")}}));
      if (logits.rank() != 2 || !logits.isFloat())
        e.fail("`{0}` must give a row of logits for each example, not {1}; to write `apply` for "
               "one example, give its input the type `real[D]`",
               name.text, e.describe(logits));
      e.unify(classes, logits.dims[1]->extent,
              [&] { return "`" + name.text + "` must give one logit for each class"; });
      all.push_back(logits);
    }
    return all;
  }

  State step(const State &state, Scope &scope, const Array &positions) {
    Record batch = takeRows(positions, scope);
    Object variables = mapArrays(state.weights, [&](const Array &x) { return e.makeVariable(x); });
    std::vector<Array> logits = logitsOf(variables, batch);
    Objective objective(e, clauses, scope, e.toArray(*batch.find("y")));
    objective.select(logits);
    Array loss = objective.total(objective.charge(logits));
    std::vector<Array> gradients = e.gradients(loss, arraysIn(variables));

    Object update = e.field(evaluateOptimizer(scope), "update");
    std::vector<Array> weights = arraysIn(state.weights);
    List states = std::get<List>(state.optimizer);
    for (auto [array, gradient, own] : llvm::zip(weights, gradients, states.items)) {
      Object updated = e.call(update, {{array}, {gradient}, {own}, {*e.around.step}});
      array = e.toArray(e.field(updated, "weights"));
      own = inOrderOf(own, e.field(updated, "state"));
    }
    Array weighted = e.apply(Fn::Mul, {loss, Array(positions.dims.front()->extent)});
    return {.weights = withArrays(state.weights, weights),
            .optimizer = states,
            .lossSum = e.apply(Fn::Add, {state.lossSum, weighted})};
  }

  /// State is carried by position, but a record's fields may be written in any order.
  Object inOrderOf(const Object &old, const Object &updated) {
    const auto *record = old.as<Record>();
    if (record == nullptr)
      return updated;
    Record ordered;
    for (auto [name, value] : llvm::zip(record->names, record->values))
      ordered.set(name, inOrderOf(value, e.field(updated, name)));
    return ordered;
  }

  void reportLoss(const Array &sum) {
    Array terms = e.apply(Fn::Mul, {Array(rows), e.number(static_cast<double>(models.size()))});
    Array mean = e.apply(Fn::Div, {Array(e.toHost(sum, "the loss")), terms});
    e.callRuntime("report_number", {e.text("loss").value, mean.term.value});
  }

  void publish(const Object &weights, Scope &scope) {
    for (auto [name, model, own] :
         llvm::zip(statement.models, models, std::get<List>(weights).items)) {
      Record trained = model;
      trained.set("weights", own);
      scope.define(name.text, trained);
    }
  }

  void checkFirstBatch(const Object &weights, Value batchSize) {
    llvm::SaveAndRestore restore(e.around);
    Scope &scope = enterClock(e.integer(0), e.integer(0));
    ir::Axis taken = e.terms.axis(e.terms.map(Fn::Min, {rows, batchSize}).value);
    Record batch = takeRows(Array(e.terms.iota(taken), taken, rows), scope);
    Objective objective(e, clauses, scope, e.toArray(*batch.find("y")));
    objective.select(logitsOf(weights, batch));
    e.moveTo(site);
    checkGradient(e, "train " + title(), arraysIn(weights), [&](ArrayRef<Array> point) {
      return objective.total(objective.charge(logitsOf(withArrays(weights, point), batch)));
    });
  }

  Evaluator &e;
  const ast::Train &statement;
  const ast::Clauses &clauses;
  Span site;
  Scope &globals;
  Record data;
  Value rows;
  Value featureCount;
  Value classes;
  std::vector<Record> models;
  Object initial; ///< The packed state before the first step, which gives later states their shape.
};

} // namespace

void train(Evaluator &evaluator, const ast::Train &statement, int32_t stream,
           AfterEpoch afterEpoch) {
  Trainer(evaluator, statement).run(stream, afterEpoch);
}

} // namespace winnow::frontend
