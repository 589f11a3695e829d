#include "compiler/frontend/Streams.h"

#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;

namespace winnow::frontend {
namespace {

/// The size of a total along an axis. One that was found in a part does not exist after the loop.
Value extentAfter(Evaluator &e, Operation *loop, Value inside, Value total, size_t axis) {
  if (!loop->isAncestor(inside.getParentBlock()->getParentOp()))
    return inside;
  return e.builder.create<ir::ExtentOp>(e.terms.loc, total, axis);
}

} // namespace

bool isStream(const Object &object) {
  const auto *record = object.as<Record>();
  const Object *part = record != nullptr ? record->find("part") : nullptr;
  return part != nullptr && part->as<Function>() != nullptr && record->find("parts") != nullptr;
}

InsidePart::InsidePart(Evaluator &evaluator, const Array &position)
    : e(evaluator), outside(e.around), knewClasses(e.knowsClasses()) {
  if (e.product == Product::Library)
    e.fail("an exported kernel cannot work on a stream");
  // Processes have different numbers of parts, so they would not meet.
  if (e.around.isInPart)
    e.fail("a pass over a stream cannot run for each part of another; name its result first");
  if (!e.around.axes.empty())
    e.fail("a pass over a stream cannot be repeated for each row or element");
  e.around.isInPart = true;
  e.around.turns.push_back(position.term);
}

InsidePart::~InsidePart() {
  e.around = outside;
  if (!knewClasses)
    e.classes = nullptr;
}

void forEachPart(Evaluator &e, const Object &stream, const std::optional<Object> &most,
                 function_ref<void(const Object &)> visit) {
  Object parts = e.field(stream, "parts");
  Array own = e.toArray(e.callLibrary("own_parts", {{parts}, {most.value_or(parts)}}));
  auto loop = e.builder.create<scf::ForOp>(e.terms.loc, e.integer(0).term.value,
                                           own.dims.front()->extent, e.integer(1).term.value);
  OpBuilder::InsertionGuard guard(e.builder);
  e.builder.setInsertionPointToStart(loop.getBody());
  Array position(e.toHost(e.subscript(own, {Array(loop.getInductionVar())}), "a part"));
  InsidePart inside(e, position);
  auto mark = e.builder.create<ir::CallOp>(e.terms.loc, e.builder.getI32Type(), false, "begin_part",
                                           ValueRange());
  visit(e.call(e.field(stream, "part"), {{position}}));
  e.builder.create<ir::EndPartOp>(e.terms.loc, mark.getResult(0));
}

Object sumStream(Evaluator &e, ArrayRef<Object> inputs) {
  auto number = [&](size_t total) { return e.integer(static_cast<int32_t>(total)).term.value; };
  Object added;
  Operation *loop = nullptr;
  forEachPart(e, inputs[0], inputs[1], [&](const Object &part) {
    loop = e.builder.getBlock()->getParentOp();
    size_t total = 0;
    added = mapLeaves(part, [&](const Object &leaf) -> Object {
      Array array = e.expect<Array>(leaf, "numbers to add up over the parts");
      array = e.stored(array.isBool() ? e.convert(array, e.builder.getI32Type()) : array);
      e.callRuntime("add_to_total", {number(total++), array.term.value});
      return array;
    });
  });
  size_t total = 0;
  return mapArrays(added, [&](const Array &array) -> Object {
    Value sum = e.builder
                    .create<ir::CallOp>(e.terms.loc, array.term.value.getType(), false,
                                        "take_total", number(total++))
                    .getResult(0);
    ir::Axes dims;
    for (auto [axis, dim] : llvm::enumerate(array.dims))
      dims.push_back(e.terms.axis(extentAfter(e, loop, dim->extent, sum, axis)));
    return Array({sum, dims}, dims);
  });
}

} // namespace winnow::frontend
