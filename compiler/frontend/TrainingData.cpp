#include "compiler/frontend/TrainingData.h"

#include "compiler/frontend/Objective.h"
#include "compiler/frontend/Streams.h"
#include "compiler/frontend/Texts.h"

using namespace mlir;

namespace winnow::frontend {

using ir::Fn;

Value countClasses(Evaluator &e, const Array &labels) {
  if (labels.rank() != (labels.isInteger() ? 1 : 2) || labels.isBool())
    e.fail("the labels `y` must be a class, or a row of probabilities, for each example, not {0}",
           e.describe(labels));
  if (e.knowsClasses())
    return e.classCount();
  e.classes = labels.isInteger()
                  ? e.toSize(e.apply(Fn::Add, {e.reduce(ir::Reduction::Max, labels), e.integer(1)}))
                  : labels.dims[1]->extent;
  return e.classes;
}

TrainingData::TrainingData(Evaluator &evaluator, const ast::Train &statement, Scope &scope,
                           bool isForModels)
    : e(evaluator), statement(statement), isForModels(isForModels) {
  Object given = e.evaluate(*statement.data, scope);
  e.moveTo(statement.data->span);
  if (isStream(given)) {
    survey(given);
  } else {
    adopt(given);
    allRows = rows;
  }
  e.require(e.apply(Fn::Lt, {e.integer(0), Array(allRows)}),
            {e.text("there are no rows to train on")});
}

void TrainingData::survey(const Object &parts) {
  if (!statement.clauses.remembered.empty() || !statement.clauses.refreshed.empty())
    e.fail("`remember` and `refresh` keep something for every row, so they need data in memory, "
           "not a stream");
  Function measure{.name = "train", .apply = [&](const Arguments &part) -> Object {
                     adopt(part.front().value);
                     return Record{{"rows", "features", "classes"},
                                   {Array(rows), Array(features), Array(classes)}};
                   }};
  Object sizes = e.callLibrary("training_sizes", {{parts}, {measure}, {e.boolean(isForModels)}});
  auto found = [&](const char *name) { return e.toArray(e.field(sizes, name)); };
  stream = {parts, e.stored(found("rows"))};
  allRows = e.toSize(e.reduce(ir::Reduction::Sum, stream->rows));
  features = e.toSize(found("features"));
  if (isForModels && !e.knowsClasses())
    e.classes = e.toSize(found("classes"));
  classes = isForModels ? e.classCount() : e.integer(0).term.value;
}

void TrainingData::loadPart() {
  if (!stream)
    return;
  e.moveTo(statement.data->span);
  auto [parts, sizes] = *stream;
  bool trains = e.product != Product::GradientCheck;
  Array position =
      trains ? Array(e.builder.create<ir::NextPartOp>(e.terms.loc, sizes.term.value).getResult())
             : e.integer(0);
  InsidePart inside(e, position);
  // A part does not depend on the step.
  e.around.epoch.reset();
  e.around.step.reset();
  Value known = features;
  adopt(e.call(e.field(parts, "part"), {{position}}));
  features = known;
  e.require(e.apply(Fn::Eq, {Array(rows), e.subscript(sizes, {position})}),
            {e.text("a part must have the same number of rows in every pass")});
  if (trains)
    e.builder.create<ir::PartLoadedOp>(e.terms.loc);
}

Array TrainingData::joinGradient(const Array &gradient, Value count, Value batchSize) {
  if (!stream)
    return gradient;
  Object worth = e.callLibrary("batch_worth", {{Array(count)}, {stream->rows}, {Array(batchSize)}});
  return sumOverProcesses(
      e.apply(Fn::Mul, {gradient, Array(e.toHost(e.toArray(worth), "a weight"))}));
}

Array TrainingData::sumOverProcesses(const Array &array) {
  if (!stream)
    return array;
  Array sum = e.stored(array);
  sum.term.value = e.builder
                       .create<ir::CallOp>(e.terms.loc, sum.term.value.getType(), false,
                                           "sum_over_processes", sum.term.value, /*in_place=*/true)
                       .getResult(0);
  return sum;
}

void TrainingData::adopt(const Object &given) {
  e.moveTo(statement.data->span);
  fields = e.expect<Record>(given, isForModels ? "data with features `x` and labels `y`"
                                               : "data, which is a record of arrays");
  if (!isForModels) {
    if (fields.names.empty() || toElements(e, fields.values.front()).rank() == 0)
      e.fail("the first field of the data must have a row for each example");
    countRows(toElements(e, fields.values.front()), fields.names.front());
    features = classes = e.integer(0).term.value;
    return;
  }
  Array x = e.toArray(e.field(fields, "x"));
  Array y = e.toArray(e.field(fields, "y"));
  if (x.rank() != 2)
    e.fail("the features `x` must be a matrix with a row for each example, not {0}", e.describe(x));
  countRows(x, "x");
  features = x.dims[1]->extent;
  x = e.toFloat(x);
  requireFinite(e, x, "a feature is NaN or infinite");
  fields.set("x", x);

  classes = countClasses(e, y);
  // Labels that may be ignored are checked batch by batch, by the objective.
  if (!y.isInteger())
    e.callLibrary("check_soft_labels", {{y}});
  else if (!statement.clauses.ignore)
    fields.set("y", e.checkLabels(y, classes));
}

void TrainingData::countRows(const Array &column, const std::string &name) {
  rows = column.dims[0]->extent;
  counted = name;
  for (auto [field, value] : llvm::zip(fields.names, fields.values))
    if (Array other = toElements(e, value); other.rank() > 0 && isPerRow(field))
      requireRows(other, field);
}

void TrainingData::requireRows(const Array &column, const std::string &name) {
  if (column.rank() == 0)
    e.fail("`{0}` must have a row for each example, but it is {1}", name, e.describe(column));
  e.unify(rows, column.dims[0]->extent,
          [&] { return "`" + counted + "` and `" + name + "` must have the same number of rows"; });
}

Record TrainingData::take(const Array &positions) {
  Record batch = fields;
  for (auto [name, column] : llvm::zip(batch.names, batch.values))
    if (Array array = toElements(e, column); array.rank() > 0 && isPerRow(name))
      column = likeElementsOf(column, take(array, positions));
  return batch;
}

Array TrainingData::take(const Array &column, const Array &positions) {
  ir::Axes dims = e.terms.axesLike(column.dims);
  dims.front()->extent = rows;
  return e.subscript({column.along(dims), dims, column.bound}, {positions});
}

Array TrainingData::put(const Array &column, const Array &positions, const Array &values) {
  ir::TermBuilder &terms = e.terms;
  ir::Axes dims = terms.axesLike(column.dims);
  ir::Axes source = dims;
  ir::Axis taken = source.front() = terms.axis(positions.dims.front()->extent);
  if (!e.isOnGpu()) {
    Value whole = e.materialize(column);
    auto call =
        e.builder.create<ir::CallOp>(terms.loc, whole.getType(), false, "replace_rows",
                                     ValueRange{whole, e.materialize(positions),
                                                terms.materialize(values.along(source), source)},
                                     /*in_place=*/true);
    return {{call.getResult(0), dims}, dims};
  }
  // A step must stay on the device. This is each row's place in the batch, or -1, so that an
  // elementwise choice can overwrite the column.
  ir::Term one = terms.integer(1);
  ir::Term place =
      terms.sub(terms.scatter(terms.add(terms.iota(taken), one), taken,
                              ir::Binding{.axis = dims.front(), .index = positions.along(taken)}),
                one);
  ir::Term fresh = terms.gather(values.along(source), ir::Binding{.axis = taken, .index = place});
  return {terms.select(terms.map(Fn::Lt, {place, terms.integer(0)}), column.along(dims), fresh),
          dims};
}

Array TrainingData::repeat(const Array &value) {
  ir::Axes dims{e.terms.axis(rows)};
  llvm::append_range(dims, e.terms.axesLike(value.dims));
  return {value.along(dims), dims};
}

} // namespace winnow::frontend
