// The names that a spec and the library declare, and the state that evaluation keeps.
#include "compiler/frontend/BuiltinTable.h"
#include "compiler/frontend/Evaluator.h"
#include "compiler/frontend/Texts.h"
#include "compiler/frontend/TrainingData.h"

#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;

namespace winnow::frontend {

Evaluator::Evaluator(const Sources &sources, Product product, Block &body, Places &places,
                     Budget &budget)
    : Emitter(body, places), product(product), body(body), budget(budget),
      standard(sources.library) {
  builder.setListener(&budget);
  if (product == Product::GradientCheck)
    real = builder.getF64Type();
  Scope &builtins = scopes.emplace_back();
  defineBuiltins(*this, builtins);
  defineBuiltins(*this, builtins, learningBuiltins());
  defineBuiltins(*this, builtins, textBuiltins());
  library = &newScope(builtins);
  globals = &newScope(*library);
  for (const ast::Module *module : standard.modulesWithParams())
    declare(*module, *library);
  for (const auto &module : sources.files)
    declare(*module, *globals);
  // The library sees a param that the spec declares again, so the two are one.
  for (const Param &param : paramsOf(sources)) {
    Scope::Deferred read = [this, param] { return evaluateParam(param); };
    for (Scope *scope : {library, globals})
      if (scope->names.contains(param.name) &&
          std::holds_alternative<Scope::InProgress>(scope->names[param.name]))
        scope->names[param.name] = read;
  }
}

void Evaluator::declare(const ast::Module &module, Scope &scope) {
  for (const ast::Statement &statement : module.statements)
    declare(statement, scope);
}

void Evaluator::declare(const ast::Statement &statement, Scope &scope) {
  budget.countValues(1);
  if (const auto *function = std::get_if<ast::Function>(&statement.node)) {
    scope.define(function->name.text,
                 makeFunction(function->name.text, function->kind, function->definition, scope));
  } else if (const auto *external = std::get_if<ast::Extern>(&statement.node)) {
    scope.define(external->name.text, makeExtern(*external));
  } else if (const auto *param = std::get_if<ast::Param>(&statement.node)) {
    scope.names[param->parameter.name.text] = Scope::InProgress();
  } else if (const auto *count = std::get_if<ast::Classes>(&statement.node)) {
    classesDeclaration = count;
    namedClasses = count->names.empty() ? nullptr : count;
    for (auto [position, known] : llvm::enumerate(count->names))
      if (!known.isQuoted)
        scope.names[known.name.text] = [this, number = static_cast<int32_t>(position)] {
          return Object(integer(number));
        };
  } else if (const auto *binding = std::get_if<ast::Binding>(&statement.node)) {
    for (const ast::Name &name : binding->names)
      scope.names[name.text] = [this, binding, &scope] { return evaluate(*binding, scope); };
  }
}

Object Evaluator::atTopLevel(function_ref<Object()> compute) {
  OpBuilder::InsertionGuard guard(builder);
  if (builder.getBlock() != &body)
    builder.setInsertionPoint(body.findAncestorOpInBlock(*builder.getBlock()->getParentOp()));
  Surroundings outside;
  if (product == Product::Library) {
    outside.epoch = around.epoch;
    outside.step = around.step;
  }
  llvm::SaveAndRestore restore(around, outside);
  Span use = here();
  Object value = compute();
  moveTo(use);
  return value;
}

const Object *Evaluator::find(const std::string &name, Scope &scope) {
  Scope *holder = &scope;
  for (; holder != nullptr; holder = holder->parent) {
    if (holder == library && !library->names.contains(name) && standard.names().contains(name))
      declare(standard.module(standard.names().at(name)), *library);
    if (holder->names.contains(name))
      break;
  }
  if (holder == nullptr)
    return nullptr;
  auto &entry = holder->names.find(name)->second;
  if (std::holds_alternative<Scope::InProgress>(entry))
    fail("`{0}` is defined in terms of itself", name);
  if (const auto *deferred = std::get_if<Scope::Deferred>(&entry)) {
    Scope::Deferred compute = *deferred;
    entry = Scope::InProgress();
    entry = atTopLevel(compute);
  }
  return &std::get<Object>(entry);
}

Object Evaluator::lookUp(const std::string &name, Scope &scope) {
  if (const Object *found = find(name, scope))
    return *found;
  if (name == "classes")
    return Array(classCount());
  if (name == "class_names")
    return classNames();
  fail("`{0}` is not defined", name);
}

Object Evaluator::evaluateParam(const Param &param) {
  if (product == Product::Library) {
    if (!param.fallback)
      fail("an exported kernel has no options, so the param `{0}` needs a default; or make it an "
           "argument of the kernel",
           param.name);
    return std::visit(llvm::makeVisitor([&](int32_t x) -> Object { return integer(x); },
                                        [&](double x) -> Object { return number(x); },
                                        [&](bool x) -> Object { return boolean(x); },
                                        [&](const std::string &x) -> Object { return text(x); }),
                      *param.fallback);
  }
  auto read = [&](StringRef callee, Type type) {
    return builder.create<ir::CallOp>(terms.loc, type, true, callee, text(param.name).value)
        .getResult(0);
  };
  if (param.type == Param::Type::Text)
    return Text{read("param_text", builder.getType<ir::TextType>())};
  if (param.type == Param::Type::Real)
    return Array(read("param_f64", builder.getF64Type()));
  Array whole(read("param_i32", builder.getI32Type()));
  return param.type == Param::Type::Bool ? convert(whole, builder.getI1Type()) : whole;
}

Object Evaluator::evaluate(const ast::Binding &binding, Scope &scope) {
  using Kind = ast::Binding::Kind;
  Object value = evaluate(*binding.value, scope);
  moveTo(binding.value->span);
  if (binding.kind == Kind::Noise)
    return toNoise(value);
  if (binding.kind == Kind::Source)
    return asSource(value, binding.names.front().text);
  if (binding.kind == Kind::Model) {
    const auto *model = value.as<Record>();
    if (model == nullptr || model->find("init") == nullptr || model->find("apply") == nullptr)
      fail("a model is a record with `init` and `apply`, such as `mlp(hidden: [256])` gives, not "
           "{0}",
           describe(value));
  }
  if (binding.kind != Kind::Data)
    return value;

  // The fields of a data set share one count of rows.
  Record data = expect<Record>(value, "a record of arrays, such as `{ x: ..., y: ... }`");
  Value rows;
  for (auto [name, column] : llvm::zip(data.names, data.values)) {
    if (!isPerRow(name))
      continue;
    Array array = toElements(*this, column);
    if (array.rank() == 0)
      fail("`{0}` must have a row for each example, but it is {1}", name, describe(column));
    Value own = array.dims.front()->extent;
    rows = !rows ? own : unify(rows, own, [&] {
      return llvm::formatv("`{0}` and `{1}` must have the same number of rows", data.names[0],
                           name);
    });
    ir::Axes dims = terms.axesLike(array.dims);
    dims.front()->extent = rows;
    column = likeElementsOf(column, Array(array.along(dims), dims, array.bound));
  }
  return data;
}

Array Evaluator::asSource(const Object &value, const std::string &name) {
  Array votes = toArray(isTextual(value) ? callLibrary("classes_of", {{value}}) : value);
  if (!votes.isInteger() || votes.rank() != 1)
    fail("a source gives each row a class or -1, as in `source {0} = 1 if condition`, not {1}",
         name, describe(votes));
  votes.source = name;
  return votes;
}

void Evaluator::setClasses(const ast::Classes &declaration) {
  classesDeclaration = nullptr;
  Array count = evaluateArray(*declaration.count, *globals);
  moveTo(declaration.count->span);
  classes = toSize(count);
  require(terms.map(ir::Fn::Le, {terms.integer(2), classes}),
          {text("there must be at least 2 classes, not "), Array(classes)});
}

Value Evaluator::classCount() {
  if (classes)
    return classes;
  if (classesDeclaration == nullptr)
    fail("this needs the number of classes; state it first, as in `classes 10`{0}",
         product == Product::Library ? ", or name a size so, as in `z: f32[N, classes]`" : "");
  atTopLevel([&] {
    setClasses(*classesDeclaration);
    return Object();
  });
  return classes;
}

bool Evaluator::hasClasses() const {
  return classes || (classesDeclaration != nullptr &&
                     std::holds_alternative<ast::Integer>(classesDeclaration->count->node));
}

Object Evaluator::classNames() {
  if (namedClasses == nullptr || product == Product::Library)
    return numbered(*this, classCount());
  List names;
  for (const ast::Classes::Class &known : namedClasses->names)
    names.items.emplace_back(text(known.name.text));
  return toTexts(*this, names);
}

void Evaluator::refuseTextsInKernel() const {
  if (product == Product::Library)
    fail("an exported kernel cannot work on text; take numbers as its arguments");
}

Array Evaluator::randomBits() {
  constexpr int32_t range = 1 << 23;
  SmallVector<ir::Term> keys{terms.integer(randomCalls++)};
  llvm::append_range(keys, around.turns);
  if (around.step)
    keys.push_back(around.step->term);
  for (ir::Axis axis : around.axes)
    keys.push_back(terms.iota(axis));
  ir::Term state = (seed ? *seed : toArray(lookUp("seed", *library))).term;
  state = terms.map(ir::Fn::Hash, {terms.integer(0), state});
  for (const ir::Term &key : keys)
    state = terms.map(ir::Fn::Hash, {state, key});
  return terms.map(ir::Fn::Mod, {state, terms.integer(range)});
}

Array Evaluator::makeVariable(const Array &array) {
  // Each position of the enclosing axes gets its own copy, and so its own gradient.
  ir::Axes dims = terms.axesLike(array.dims);
  ir::Axes all = around.axes;
  llvm::append_range(all, dims);
  Array typed = array.isOnHost() ? convert(array, real) : toFloat(array);
  auto extents = llvm::map_to_vector(all, [](ir::Axis axis) { return axis->extent; });
  Value variable = builder.create<ir::VariableOp>(
      terms.loc, variableCount++, terms.materialize(typed.along(dims), all), extents);
  return {{variable, all}, dims};
}

std::vector<Array> Evaluator::gradients(const Array &objective, ArrayRef<Array> variables) {
  if (objective.rank() != 0)
    fail("a gradient needs a single number to differentiate, not {0}", describe(objective));
  auto values = llvm::map_to_vector(variables, [](const Array &x) { return x.term.value; });
  Array total = terms.reduce(ir::Reduction::Sum, toFloat(objective).term, around.axes);
  auto op = builder.create<ir::GradientOp>(terms.loc, ValueRange(values).getTypes(),
                                           materialize(total), values);
  std::vector<Array> results(variables.begin(), variables.end());
  for (auto [result, gradient] : llvm::zip(results, op.getGradients()))
    result.term.value = gradient;
  return results;
}

void Evaluator::callRuntime(StringRef name, ValueRange arguments) {
  builder.create<ir::CallOp>(terms.loc, name, arguments);
}

} // namespace winnow::frontend
