#include "compiler/frontend/Evaluator.h"
#include "compiler/frontend/Texts.h"
#include "compiler/frontend/Training.h"

#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;

namespace winnow::frontend {
namespace {

using ir::Fn;

/// Text of this length costs as much as any other value.
constexpr size_t bytesPerValue = 64;

/// The lengths of nested lists that hold single numbers and are not ragged.
std::optional<std::vector<size_t>> shapeOfNumbers(const Object &object) {
  if (const auto *array = object.as<Array>(); array && array->rank() == 0)
    return std::vector<size_t>();
  const auto *list = object.as<List>();
  if (list == nullptr || list->items.empty())
    return std::nullopt;
  std::optional<std::vector<size_t>> shape = shapeOfNumbers(list->items.front());
  if (!shape || llvm::any_of(llvm::drop_begin(list->items),
                             [&](const Object &item) { return shapeOfNumbers(item) != shape; }))
    return std::nullopt;
  shape->push_back(list->items.size());
  return shape;
}

bool isLoss(const Object &object) {
  const auto *function = object.as<Function>();
  return function != nullptr && function->kind == Function::Kind::Loss;
}

} // namespace

void Evaluator::requireWithinBudget() const {
  if (const char *excess = budget.excess())
    fail("the spec is too large: with its calls written out, it {0}", excess);
}

Object Evaluator::evaluate(const ast::Expr &expr, Scope &scope) {
  moveTo(expr.span);
  budget.countExpression();
  requireWithinBudget();
  Object value = evaluateNode(expr, scope);
  budget.countCopy(value);
  return value;
}

const Object &Evaluator::borrow(const ast::Expr &expr, Scope &scope, Object &storage) {
  moveTo(expr.span);
  const auto *name = std::get_if<ast::Name>(&expr.node);
  const Object *found = name != nullptr ? find(name->text, scope) : nullptr;
  return found != nullptr ? *found : storage = evaluate(expr, scope);
}

Object Evaluator::evaluateNode(const ast::Expr &expr, Scope &scope) {
  return std::visit(
      llvm::makeVisitor(
          [&](const ast::Integer &literal) -> Object { return integer(literal.value); },
          [&](const ast::Real &literal) -> Object { return number(literal.value); },
          [&](const ast::Boolean &literal) -> Object { return boolean(literal.value); },
          [&](const ast::Text &literal) -> Object {
            budget.countValues(literal.value.size() / bytesPerValue);
            return text(literal.value);
          },
          [&](const ast::Name &name) -> Object { return lookUp(name.text, scope); },
          [&](const ast::Member &member) -> Object {
            Object storage;
            const Object &base = borrow(*member.base, scope, storage);
            moveTo(member.name.span);
            return field(base, member.name.text);
          },
          [&](const ast::List &items) -> Object {
            List list;
            for (const ast::ExprPtr &item : items.items)
              list.items.push_back(evaluate(*item, scope));
            return list;
          },
          [&](const ast::Record &fields) -> Object {
            Record record;
            for (const auto &[name, value] : fields.fields)
              record.set(name.text, evaluate(*value, scope));
            return record;
          },
          [&](const ast::Lambda &lambda) -> Object {
            return makeFunction("", Function::Kind::Plain, lambda, scope);
          },
          [&](const ast::Block &block) -> Object {
            Scope *inner = &scope;
            // A scope for each statement, so that a closure never sees a later `let`.
            for (const ast::Statement &statement : block.statements)
              execute(statement, *(inner = &newScope(*inner)));
            return evaluate(*block.result, *inner);
          },
          [&](const auto &node) -> Object { return evaluate(node, expr.span, scope); }),
      expr.node);
}

void Evaluator::execute(const ast::Statement &statement, Scope &scope) {
  if (const auto *binding = std::get_if<ast::Binding>(&statement.node)) {
    scope.define(binding->names.front().text, evaluate(*binding, *scope.parent));
  } else if (const auto *line = std::get_if<ast::Print>(&statement.node)) {
    moveTo(statement.span);
    print(*line, scope);
  } else if (const auto *training = std::get_if<ast::Train>(&statement.node)) {
    moveTo(statement.span);
    train(*this, *training, scope);
  } else {
    const auto &check = std::get<ast::Require>(statement.node);
    Array condition = evaluateArray(*check.condition, scope);
    std::vector<Object> message;
    for (const ast::ExprPtr &expr : check.message)
      appendToMessage(*this, evaluate(*expr, scope), message);
    if (message.empty())
      message.emplace_back(text("this requirement does not hold"));
    moveTo(statement.span);
    if (!condition.isBool())
      fail("`require` needs true or false, not {0}", describe(condition));
    require(condition, message);
  }
}

void Evaluator::print(const ast::Print &statement, Scope &scope) {
  if (product == Product::Library)
    fail("an exported kernel cannot print; give the value as one of its results");
  if (product == Product::GradientCheck && !here().isInLibrary())
    return;
  std::vector<Object> pieces;
  pieces.reserve(statement.pieces.size());
  for (const ast::ExprPtr &piece : statement.pieces)
    pieces.push_back(evaluate(*piece, scope));
  std::function<void(const Object &)> show = [&](const Object &piece) {
    if (const auto *words = piece.as<Text>()) {
      callRuntime("print_text", words->value);
    } else if (const auto *texts = piece.as<Texts>()) {
      callRuntime("print_texts", materialize(texts->ids));
    } else if (const auto *record = piece.as<Record>(); record && !record->column) {
      for (auto [name, value] : llvm::zip(record->names, record->values)) {
        show(text(name + ":"));
        show(value);
      }
    } else if (const auto *list = piece.as<List>(); list && !shapeOfNumbers(piece)) {
      llvm::for_each(list->items, show);
    } else if (Array array = toArray(piece);
               array.rank() == 0 && array.isOnHost() && !array.isBool()) {
      callRuntime("print_number", convert(array, builder.getF64Type()).term.value);
    } else {
      callRuntime("print_array", materialize(array));
    }
  };
  llvm::for_each(pieces, show);
  callRuntime("print_end", {});
}

Object Evaluator::field(const Object &object, const std::string &name) {
  const auto *noise = object.as<Noise>();
  const Record &record =
      noise != nullptr ? noise->extras : expect<Record>(object, "a record with `" + name + "`");
  if (const Object *value = record.find(name))
    return *value;
  if (record.column)
    return record.column(name);
  failUnknown("this record has no field `" + name + "`", name, record.names);
}

Array Evaluator::evaluateSchedule(const Function &schedule) {
  Arguments arguments;
  for (const ast::Parameter &parameter : schedule.definition->parameters) {
    const std::string &name = parameter.name.text;
    const std::optional<Array> &clock = name == "epoch" ? around.epoch : around.step;
    if (name != "epoch" && name != "step")
      continue;
    if (!clock && product == Product::Library)
      fail("the schedule `{0}` follows the {1}, so this kernel needs the argument `{1}: i32`",
           schedule.name, name);
    if (!clock)
      fail("the schedule `{0}` has no value outside training; call it, as in `{0}(3)`",
           schedule.name);
    arguments.push_back({.value = *clock, .name = parameter.name});
  }
  Array value = toArray(call(schedule, arguments));
  if (value.isOnHost() && value.isFloat())
    value.term =
        builder.create<ir::ScheduleOp>(terms.loc, schedule.name, value.term.value).getResult();
  return value;
}

Array Evaluator::toArray(const Object &object) {
  if (const auto *noise = object.as<Noise>())
    return noise->matrix;
  if (const auto *list = object.as<List>())
    return stack(llvm::map_to_vector(list->items, [&](const Object &x) { return toArray(x); }));
  if (const auto *texts = object.as<Texts>(); texts && texts->areCells)
    return toArray(callLibrary("cell_numbers", {{object}}));
  if (const auto *function = object.as<Function>();
      function && function->kind == Function::Kind::Schedule)
    return evaluateSchedule(*function);
  return expect<Array>(object, "a number or an array");
}

Noise Evaluator::toNoise(const Object &object) {
  if (const auto *noise = object.as<Noise>())
    return *noise;
  if (object.as<Function>() != nullptr || toArray(object).rank() != 2)
    fail("expected a noise model, such as `symmetric(0.2)` or a square matrix, not {0}",
         describe(object));
  return expect<Noise>(callLibrary("matrix_noise", {{object}}), "a noise model");
}

Object Evaluator::applyOperator(const std::string &symbol, ArrayRef<Object> operands) {
  if (llvm::any_of(operands, isLoss)) {
    auto combined = [this, symbol, parts = operands.vec(),
                     place = here()](const Arguments &inputs) {
      std::vector<Object> values = parts;
      for (Object &value : values)
        if (isLoss(value))
          value = call(value, inputs);
      moveTo(place);
      return applyOperator(symbol, values);
    };
    return Function{.name = "", .kind = Function::Kind::Loss, .apply = combined};
  }
  if (std::optional<Object> result = applyToTexts(*this, symbol, operands))
    return *result;

  auto arrays = llvm::map_to_vector(operands, [&](const Object &x) { return toArray(x); });
  if (operands.size() == 1)
    return apply(symbol == "-" ? Fn::Neg : Fn::Not, arrays);
  if (symbol == ">" || symbol == ">=")
    return apply(symbol == ">" ? Fn::Lt : Fn::Le, {arrays[1], arrays[0]});
  bool areWhole = !arrays[0].isFloat() && !arrays[1].isFloat();
  if (symbol == "/" && areWhole)
    arrays[0] = toFloat(arrays[0]);
  if (symbol == "//" && !areWhole)
    return apply(Fn::Floor, apply(Fn::Div, arrays));
  static const std::map<std::string, Fn> functions{
      {"+", Fn::Add}, {"-", Fn::Sub}, {"*", Fn::Mul},  {"/", Fn::Div}, {"//", Fn::Div},
      {"%", Fn::Mod}, {"^", Fn::Pow}, {"==", Fn::Eq},  {"!=", Fn::Ne}, {"<", Fn::Lt},
      {"<=", Fn::Le}, {"or", Fn::Or}, {"and", Fn::And}};
  return apply(functions.at(symbol), arrays);
}

Object Evaluator::evaluate(const ast::Operation &expr, const Span &span, Scope &scope) {
  const std::string &symbol = expr.symbol.text;
  std::vector<Object> operands{evaluate(*expr.operands.front(), scope)};
  if (expr.operands.size() == 2) {
    // The right side of `and` and `or` counts only where the left does not decide.
    llvm::SaveAndRestore restore(around.branches);
    const auto *left = operands.front().as<Array>();
    if ((symbol == "and" || symbol == "or") && left != nullptr && left->isBool() &&
        left->rank() == 0) {
      around.branches.push_back(symbol == "and" ? left->term : terms.map(Fn::Not, left->term));
      if (around.branches.back().is(0))
        return *left;
    }
    operands.push_back(evaluate(*expr.operands.back(), scope));
  }
  moveTo(span);
  return applyOperator(symbol, operands);
}

Object Evaluator::evaluate(const ast::Conditional &conditional, const Span &span, Scope &scope) {
  Array condition = evaluateArray(*conditional.condition, scope);
  moveTo(conditional.condition->span);
  Array opposite = apply(Fn::Not, condition);
  if (condition.rank() == 0 && ir::constantValue(condition.term.value))
    return evaluate(condition.term.is(1) ? *conditional.yes : *conditional.no, scope);
  auto branch = [&](const ast::Expr &expr, const Array &taken) {
    llvm::SaveAndRestore restore(around.branches);
    if (taken.rank() == 0)
      around.branches.push_back(taken.term);
    Object value = evaluate(expr, scope);
    if (value.as<Record>() != nullptr || isLoss(value))
      fail("a condition that is not known until the program runs can only choose between arrays, "
           "not {0}",
           describe(value));
    return isTextual(value) ? value : Object(toArray(value));
  };
  List sides{{branch(*conditional.yes, condition), branch(*conditional.no, opposite)}};
  moveTo(span);
  std::vector operands{condition};
  for (const Object &side : sides.items)
    operands.push_back(isTextual(sides) ? toElements(*this, side) : toArray(side));
  return likeElementsOf(sides, apply(Fn::Select, operands));
}

Object Evaluator::evaluate(const ast::Call &expr, const Span &span, Scope &scope) {
  Object callee = evaluate(*expr.callee, scope);
  Arguments arguments;
  for (const auto &[name, value] : expr.arguments)
    arguments.push_back({.value = evaluate(*value, scope), .name = name});
  moveTo(span);
  return call(callee, arguments);
}

Object Evaluator::evaluate(const ast::Subscript &expr, const Span &span, Scope &scope) {
  Object storage;
  const Object &base = borrow(*expr.base, scope, storage);
  std::vector<std::optional<Array>> indices;
  indices.reserve(expr.indices.size());
  for (const ast::ExprPtr &index : expr.indices)
    indices.push_back(index ? std::optional(evaluateArray(*index, scope)) : std::nullopt);
  moveTo(span);
  const auto *list = base.as<List>();
  const std::optional<Array> &first = indices.front();
  if (list != nullptr && indices.size() == 1 && first && first->isInteger() && first->rank() == 0) {
    if (std::optional<double> position = ir::constantValue(first->term.value)) {
      if (*position < 0 || *position >= static_cast<double>(list->items.size()))
        fail("the index {0} is out of range for a list of {1}", static_cast<int64_t>(*position),
             list->items.size());
      return list->items[static_cast<size_t>(*position)];
    }
  }
  return likeElementsOf(base, subscript(toElements(*this, base), indices));
}

Object Evaluator::evaluate(const ast::ListMap &expr, const Span & /*span*/, Scope &scope) {
  Object source = evaluate(*expr.list, scope);
  moveTo(expr.list->span);
  List result;
  for (const Object &item : expect<List>(source, "a list, such as `range(3)` gives").items) {
    Scope &inner = newScope(scope);
    inner.define(expr.name.text, item);
    result.items.push_back(evaluate(*expr.item, inner));
  }
  return result;
}

Object Evaluator::evaluate(const ast::Comprehension &expr, const Span & /*span*/, Scope &scope) {
  Scope &inner = newScope(scope);
  ir::Axes axes;
  for (const auto &[name, size] : expr.indices) {
    axes.push_back(indexAxis(name.text, size ? toSize(evaluateArray(*size, scope)) : nullptr));
    inner.define(name.text, Array(terms.iota(axes.back())));
  }
  llvm::SaveAndRestore restore(around.axes);
  llvm::append_range(around.axes, axes);
  Object element = evaluate(*expr.body, inner);
  if (element.as<Record>() == nullptr)
    element = likeElementsOf(element, toElements(*this, element));
  for (auto [axis, index] : llvm::zip(axes, expr.indices)) {
    moveTo(index.name.span);
    if (!hasSize(axis))
      fail("`{0}` is never used alone as an index, so its range is unknown; state it, as in "
           "`({0} < 10) => ...`",
           index.name.text);
  }
  return mapElements(element, [&](Array array) {
    array.dims.insert(array.dims.begin(), axes.begin(), axes.end());
    return array;
  });
}

} // namespace winnow::frontend
