// Places, errors, sizes and run-time checks. Arrays.cpp has the operations on arrays.
#include "compiler/frontend/Emitter.h"

#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/Dominance.h"

#include <format>

using namespace mlir;

namespace winnow::frontend {
namespace {

constexpr size_t maxNotes = 3;

std::string spell(Type element) {
  if (element.isInteger())
    return element.isInteger(1) ? "bool" : "i32";
  return element.isF32() ? "f32" : "f64";
}

} // namespace

Emitter::Emitter(Block &body, Places &places)
    : builder(OpBuilder::atBlockEnd(&body)), terms(builder, builder.getUnknownLoc()),
      real(builder.getF32Type()), places(places) {}

void Emitter::moveTo(const Span &span) {
  current = span;
  auto user = std::ranges::find_if_not(calls.rbegin(), calls.rend(), &Span::isInLibrary);
  const Span &shown = span.isInLibrary() && user != calls.rend() ? *user : span;
  if (shown.file == nullptr)
    return;
  terms.loc = FileLineColLoc::get(builder.getStringAttr(shown.file->path.string()), shown.line,
                                  shown.column);
  places[terms.loc] = shown;
}

void Emitter::fail(const std::string &message) const {
  std::vector<Span> own;
  for (const Span &call : llvm::reverse(calls))
    if (!call.isInLibrary() && (own.empty() || own.back().line != call.line))
      own.push_back(call);
  std::vector<Note> notes;
  Span place = current;
  if (current.isInLibrary() && !own.empty()) {
    notes.push_back({.span = current, .message = "the standard library found this here"});
    place = own.front();
  }
  for (const Span &call : own)
    if (notes.size() < maxNotes && (call.line != place.line || call.file != place.file))
      notes.push_back({.span = call, .message = "called from here"});
  throw SpecError(place, message, notes);
}

void Emitter::failUnknown(const std::string &message, const std::string &name,
                          ArrayRef<std::string> known) const {
  if (std::optional<std::string> nearest = nearestName(name, known))
    fail("{0}; did you mean `{1}`?", message, *nearest);
  if (known.empty())
    fail(message);
  fail("{0}; the choices are `{1}`", message, llvm::join(known, "`, `"));
}

std::string Emitter::describeSize(Value size) const {
  if (std::optional<double> constant = ir::constantValue(size))
    return std::to_string(static_cast<int64_t>(*constant));
  auto named = sizeNames.find(size);
  return named == sizeNames.end() ? "?" : named->second;
}

std::string Emitter::describe(const Object &object) const {
  auto withSizes = [&](const std::string &element, const Array &array) {
    auto sizes =
        llvm::map_range(array.dims, [&](ir::Axis dim) { return describeSize(dim->extent); });
    return array.rank() == 0 ? element : element + "[" + llvm::join(sizes, ", ") + "]";
  };
  if (const auto *array = object.as<Array>()) {
    if (array->rank() == 0)
      return array->isBool() ? "a bool" : array->isInteger() ? "a whole number" : "a real number";
    return withSizes(spell(array->isFloat() && array->isOnHost() ? real : array->element()),
                     *array);
  }
  if (const auto *texts = object.as<Texts>())
    return withSizes("text", texts->ids);
  if (const auto *function = object.as<Function>())
    return function->name.empty() ? "a function" : "the function `" + function->name + "`";
  if (object.as<Text>() != nullptr)
    return "text";
  if (object.as<List>() != nullptr)
    return "a list";
  if (const auto *record = object.as<Record>())
    return record->column ? "a table" : "a record";
  return "a noise model";
}

Value Emitter::unify(Value a, Value b, function_ref<std::string()> context) {
  if (ir::sameExtent(a, b))
    return a;
  if ((ir::constantValue(a) && ir::constantValue(b)) ||
      (sizeNames.contains(a) && sizeNames.contains(b)))
    fail("{0}: the sizes {1} and {2} differ", context(), describeSize(a), describeSize(b));
  terms.require(
      terms.map(ir::Fn::Eq, {a, b}),
      {terms.text(context() + ": the sizes "), a, terms.text(" and "), b, terms.text(" differ")},
      checksArguments);
  return ir::constantValue(b) ? b : a;
}

ir::Axes Emitter::commonAxes(ArrayRef<Array> arrays) {
  const Array &widest = *llvm::max_element(
      arrays, [](const Array &a, const Array &b) { return a.rank() < b.rank(); });
  ir::Axes axes = terms.axesLike(widest.dims);
  for (const Array &array : arrays) {
    auto context = [&] {
      bool isFirst = &array < &widest;
      return llvm::formatv("cannot combine {0} with {1}", describe(isFirst ? array : widest),
                           describe(isFirst ? widest : array));
    };
    for (auto [axis, dim] : llvm::zip(ArrayRef(axes).take_back(array.rank()), array.dims))
      axis->extent = unify(axis->extent, dim->extent, context);
  }
  return axes;
}

ir::Axis Emitter::indexAxis(const std::string &name, Value size) {
  ir::Axis axis = terms.axis(size);
  indexNames[axis] = name;
  if (!size) {
    axis->extent =
        builder.create<UnrealizedConversionCastOp>(terms.loc, builder.getI32Type(), ValueRange())
            .getResult(0);
    unsized.insert(axis);
    inferred.insert(axis);
  }
  return axis;
}

void Emitter::giveSize(ir::Axis axis, Value size) {
  Operation *placeholder = axis->extent.getDefiningOp();
  if (!DominanceInfo().properlyDominates(size, placeholder))
    fail("the size of `{0}` is computed inside its own comprehension; compute it before, and write "
         "`({0} < size) => ...`",
         indexNames[axis]);
  axis->extent.replaceAllUsesWith(size);
  placeholder->erase();
  axis->extent = size;
  unsized.erase(axis);
}

Value Emitter::toHost(const Array &array, const std::string &what) {
  if (array.rank() != 0)
    fail("{0} must be a single number, not {1}", what, describe(array));
  if (!array.term.axes.empty())
    fail("{0} cannot differ from one row or element to the next", what);
  return terms.toHost(array.term);
}

Value Emitter::toSize(const Array &array) {
  if (!array.isInteger())
    fail("a size must be a whole number, not {0}", describe(array));
  Value size = toHost(array, "a size");
  if (!size.getDefiningOp<ir::ExtentOp>())
    require(terms.map(ir::Fn::Le, {terms.integer(0), size}),
            {text("a size cannot be negative, but this is "), Array(size)});
  return size;
}

void Emitter::appendPlace(const ir::Term &condition, SmallVectorImpl<ir::Term> &message) {
  if (condition.axes.empty())
    return;
  ir::Axis axis = ir::axesOf(condition).front();
  ir::Term position = terms.iota(axis);
  bool isInBatch = around.batchRows && around.batchRows->dims.front()->extent == axis->extent;
  if (isInBatch)
    position = around.batchRows->along(axis);
  bool isRow = isInBatch || !indexNames.contains(axis);
  message.append({terms.text(isRow ? " (row " : " (where " + indexNames[axis] + " = "), position});
  if (isInBatch && around.epoch)
    message.append({terms.text(", epoch "), terms.add(around.epoch->term, terms.integer(1))});
  message.push_back(terms.text(")"));
}

void Emitter::require(const Array &condition, ArrayRef<Object> message) {
  std::vector<Array> arrays{condition};
  for (const Object &piece : message)
    if (const auto *array = piece.as<Array>())
      arrays.push_back(*array);
  ir::Axes axes = commonAxes(arrays);
  ir::Term holds = condition.along(axes);
  for (const ir::Term &branch : around.branches)
    holds = terms.map(ir::Fn::Or, {holds, terms.map(ir::Fn::Not, branch)});

  SmallVector<ir::Term> pieces;
  std::string known;
  for (const Object &piece : message) {
    const auto *words = piece.as<Text>();
    pieces.push_back(words != nullptr ? words->value : std::get<Array>(piece).along(axes));
    if (std::optional<double> constant = ir::constantValue(pieces.back().value))
      known += std::format("{}", *constant);
    else
      known += words != nullptr ? words->literal().value_or("?") : "?";
  }
  if (holds.is(0))
    fail(known);
  appendPlace(holds, pieces);
  terms.require(holds, pieces);
}

Array Emitter::checkLabels(const Array &labels, Value classes) {
  if (!labels.bound || !ir::sameExtent(labels.bound, classes))
    require({terms.inRange(labels.term, classes), labels.dims},
            {text("the label "), labels, text(" is out of range: classes count from 0 to "),
             Array(terms.sub(classes, terms.integer(1)))});
  return {labels.term, labels.dims, classes};
}

} // namespace winnow::frontend
