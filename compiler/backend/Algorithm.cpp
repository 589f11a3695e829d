#include "compiler/backend/Algorithm.h"

#include "compiler/backend/Floats.h"
#include "dialect/Support/Scalars.h"

#include "mlir/Dialect/Math/IR/Math.h"
#include "llvm/ADT/TypeSwitch.h"
#include "llvm/Support/SaveAndRestore.h"

namespace winnow::backend {
namespace {

namespace arith = mlir::arith;
namespace math = mlir::math;
using Halide::Expr;

Halide::Type valueType(mlir::Type type) {
  if (type.isInteger(1))
    return Halide::Bool();
  if (type.isF16() || type.isBF16() || type.isInteger(64))
    return Halide::UInt(static_cast<int>(type.getIntOrFloatBitWidth()));
  return type.isIntOrIndex() ? Halide::Int(32)
                             : Halide::Float(static_cast<int>(type.getIntOrFloatBitWidth()));
}

Expr constant(Halide::Type type, double value) {
  return type.is_float() ? floats::constant(type, value)
                         : Halide::Internal::make_const(type, static_cast<int64_t>(value));
}

Expr loaded(const Expr &stored, mlir::Type element) {
  return element.isInteger(1) ? stored != 0 : stored;
}

/// Halide assumes that signed integers never overflow, but a hash relies on their wrapping round.
template <typename Operator>
Expr wrapping(Operator apply, const Expr &a, const Expr &b) {
  return Halide::cast<int32_t>(apply(Halide::cast<uint32_t>(a), Halide::cast<uint32_t>(b)));
}

Expr compare(arith::CmpFPredicate predicate, const Expr &a, const Expr &b) {
  using enum arith::CmpFPredicate;
  if (predicate == OLT)
    return floats::less(a, b);
  if (predicate == OLE)
    return floats::lessOrEqual(a, b);
  return predicate == OEQ ? floats::equal(a, b) : !floats::equal(a, b);
}

Expr compare(arith::CmpIPredicate predicate, const Expr &a, const Expr &b) {
  using enum arith::CmpIPredicate;
  // Folding may have swapped the operands.
  if (predicate == slt || predicate == sgt)
    return predicate == slt ? a < b : a > b;
  if (predicate == sle || predicate == sge)
    return predicate == sle ? a <= b : a >= b;
  // Halide would move a loop's position to the other side, and broadcast that for every vector.
  Expr differs = a.type().is_bool() ? a != b : (a ^ b) != 0;
  return predicate == eq ? !differs : differs;
}

/// One of the scalar ops that `buildScalar` makes.
Expr applyScalarOp(mlir::Operation *op, const Exprs &operands) {
  const Expr &a = operands.front();
  const Expr &b = operands.back();
  return llvm::TypeSwitch<mlir::Operation *, Expr>(op)
      .Case([&](arith::AddFOp) { return floats::add(a, b); })
      .Case([&](arith::SubFOp) { return floats::sub(a, b); })
      .Case([&](arith::MulFOp) { return floats::mul(a, b); })
      .Case([&](arith::DivFOp) { return floats::div(a, b); })
      .Case([&](arith::NegFOp) { return floats::negate(a); })
      .Case([&](math::ExpOp) { return floats::exp(a); })
      .Case([&](math::LogOp) { return floats::log(a); })
      .Case([&](math::PowFOp) { return floats::pow(a, b); })
      .Case([&](math::TanhOp) { return floats::tanh(a); })
      .Case([&](math::AbsFOp) { return floats::magnitude(a); })
      .Case([&](math::SqrtOp) { return Halide::sqrt(a); })
      .Case([&](math::SinOp) { return floats::sin(a); })
      .Case([&](math::CosOp) { return floats::cos(a); })
      .Case([&](math::FloorOp) { return Halide::floor(a); })
      .Case([&](arith::AddIOp) { return wrapping(std::plus(), a, b); })
      .Case([&](arith::SubIOp) { return wrapping(std::minus(), a, b); })
      .Case([&](arith::MulIOp) { return wrapping(std::multiplies(), a, b); })
      .Case(
          [&](arith::BitcastOp cast) { return Halide::reinterpret(valueType(cast.getType()), a); })
      .Case([&](arith::ShRUIOp) {
        if (a.type().is_uint())
          return a >> b;
        return wrapping([](const Expr &x, const Expr &y) { return x >> y; }, a, b);
      })
      // Halide rounds so that the remainder is not negative.
      .Case(
          [&](arith::FloorDivSIOp) { return (a / b) - Halide::cast<int32_t>(b < 0 && a % b != 0); })
      .Case([&](arith::MinSIOp) { return Halide::min(a, b); })
      .Case([&](arith::MaxSIOp) { return Halide::max(a, b); })
      .Case([&](arith::ShLIOp) {
        return wrapping([](const Expr &x, const Expr &y) { return x << y; }, a, b);
      })
      .Case([&](math::CtPopOp) {
        return Halide::cast<int32_t>(Halide::popcount(Halide::cast<uint32_t>(a)));
      })
      .Case([&](arith::AndIOp) { return a.type().is_bool() ? a && b : a & b; })
      .Case([&](arith::OrIOp) { return a || b; })
      .Case([&](arith::XOrIOp) { return a.type().is_bool() ? a != b : a ^ b; })
      .Case([&](arith::SelectOp) { return floats::choose(a, operands[1], b); })
      .Case<arith::CmpFOp, arith::CmpIOp>(
          [&](auto comparison) { return compare(comparison.getPredicate(), a, b); })
      .Case<arith::IndexCastOp, arith::SIToFPOp, arith::FPToSIOp, arith::TruncIOp>(
          [&](auto cast) { return Halide::cast(valueType(cast.getType()), a); })
      .Default([](mlir::Operation *other) -> Expr {
        throw std::logic_error("a kernel holds " + other->getName().getStringRef().str());
      });
}

} // namespace

Halide::Type storageType(mlir::Type element) {
  return element.isInteger(1) ? Halide::UInt(8) : valueType(element);
}

bool feedsOneMap(mlir::Operation *stage) {
  mlir::Value array = stage->getResult(0);
  if (!ir::isElementwise(stage) || ir::rankOf(array) != 2 || !array.hasOneUse())
    return false;
  mlir::Operation *reader = *array.user_begin();
  return ir::isElementwise(reader) && ir::rankOf(reader->getResult(0)) == 2 &&
         llvm::any_of(ir::accessesOf(reader), [&](const ir::Access &access) {
           return access.array == array && access.isIdentity(2);
         });
}

Expr identityOf(ir::Reduction kind, Halide::Type type) {
  if (kind == ir::Reduction::Sum)
    return constant(type, 0);
  return kind == ir::Reduction::Min ? type.max() : type.min();
}

std::vector<Halide::VarOrRVar> loopsOf(const Halide::RDom &domain) {
  std::vector<Halide::VarOrRVar> loops;
  loops.reserve(domain.dimensions());
  for (int dimension = 0; dimension < domain.dimensions(); ++dimension)
    loops.emplace_back(domain[dimension]);
  return loops;
}

Halide::RDom fillWithDomain(Exprs &positions, const Halide::Region &ranges) {
  Halide::Region open;
  for (size_t loop = positions.size(); loop-- > 0;)
    if (!positions[loop].defined())
      open.push_back(ranges[loop]);
  Halide::RDom domain(open, "r");
  int dimension = 0;
  for (Expr &position : llvm::reverse(positions))
    if (!position.defined())
      position = domain[dimension++];
  return domain;
}

Expr over(const Halide::RDom &domain, const Expr &element) {
  Expr position = domain[0];
  return Halide::select(Halide::Internal::EQ::make(position, position), element,
                        constant(element.type(), 0));
}

Expr combine(ir::Reduction kind, const Expr &total, const Expr &element) {
  bool isFloat = total.type().is_float();
  if (kind == ir::Reduction::Sum)
    return isFloat ? floats::add(total, element) : total + element;
  if (!isFloat)
    return kind == ir::Reduction::Min ? Halide::min(total, element) : Halide::max(total, element);
  return floats::choose(kind == ir::Reduction::Min ? floats::less(element, total)
                                                   : floats::less(total, element),
                        element, total);
}

Vars makeVars(size_t rank) {
  Vars vars;
  for (size_t axis = 0; axis < rank; ++axis)
    vars.emplace_back(std::string(1, static_cast<char>('i' + axis)));
  return vars;
}

Algorithm::Algorithm(ir::KernelOp kernel, const Halide::Target &target)
    : op(kernel), isCuda(target.has_feature(Halide::Target::CUDA)),
      isOpenCl(target.has_feature(Halide::Target::OpenCL)),
      convertsHalves(isCuda || target.has_feature(Halide::Target::F16C)) {
  // Halide would silently leave one of the two unwritten.
  for (mlir::Value output : kernel.getOutputs())
    if (llvm::count(kernel.getOutputs(), output) > 1)
      throw std::logic_error("a kernel gives the same array twice");
  for (mlir::BlockArgument argument : kernel.getBody().getArguments()) {
    std::string name = "argument" + std::to_string(argument.getArgNumber());
    mlir::Type element = mlir::getElementTypeOrSelf(argument);
    if (!ir::isTensor(argument)) {
      Halide::Param<> scalar(storageType(element), name);
      scalars[argument] = loaded(scalar, element);
      parameters.push_back(scalar);
      continue;
    }
    Halide::ImageParam input(storageType(element), static_cast<int>(ir::rankOf(argument)), name);
    for (int dimension = 0; dimension < input.dimensions(); ++dimension)
      input.dim(dimension).set_min(0);
    inputs.try_emplace(argument, input);
    place(argument, [input](const Exprs &at) { return input(reversed(at)); }, Padding::None);
    parameters.push_back(input);
  }
}

std::vector<mlir::Operation *> Algorithm::stages() const {
  std::vector<mlir::Operation *> all;
  for (mlir::Operation &candidate : kernel().getBody().front())
    if (ir::isStage(&candidate))
      all.push_back(&candidate);
  return all;
}

Expr Algorithm::scalar(mlir::Value value) {
  Known known = scalars;
  return translate(value, {}, known);
}

Exprs Algorithm::loopExtents(mlir::Operation *stage) {
  Exprs extents;
  for (mlir::Value extent : ir::loopExtents(stage))
    extents.push_back(scalar(extent));
  return extents;
}

Exprs Algorithm::extentsOf(mlir::Value array) {
  Exprs extents;
  if (mlir::Operation *stage = array.getDefiningOp()) {
    for (mlir::Value extent : ir::resultExtents(stage))
      extents.push_back(scalar(extent));
    return extents;
  }
  for (int dimension = input(array).dimensions() - 1; dimension >= 0; --dimension)
    extents.push_back(input(array).dim(dimension).extent());
  if (widths.contains(array))
    extents.back() = widths.at(array);
  return extents;
}

std::optional<Expr> Algorithm::widthIfReadByRows(mlir::Value array) {
  std::optional<Expr> width;
  for (mlir::Operation *stage : stages()) {
    for (const ir::Access &access : ir::accessesOf(stage)) {
      if (access.array != array)
        continue;
      if (access.loops.size() != 2 || !access.followsRows() || access.loops[1] == 0U)
        return std::nullopt;
      if (std::optional<unsigned> loop = access.loops[1])
        width = loopExtents(stage)[*loop];
    }
  }
  return width;
}

Algorithm::Overrun::Overrun(const Expr &position, const Halide::Range &range) {
  Expr last = range.min + range.extent - 1;
  this->position = Halide::unsafe_promise_clamped(position, range.min, last);
  clamped = Halide::min(position, last);
  isInside = position <= last;
}

Expr Algorithm::read(mlir::Value array, const Exprs &coordinates) {
  const auto &[reader, padding] = places.at(array);
  if (!currentOverrun)
    return reader(coordinates);
  const Overrun &overrun = *currentOverrun;
  auto runsOver = [&](const Expr &coordinate) { return coordinate.same_as(overrun.position); };
  bool isDense = llvm::count_if(coordinates, runsOver) == 1 && runsOver(coordinates.back());
  if (isDense && padding == Padding::None) {
    using Halide::Internal::Call;
    Expr element = reader(coordinates);
    return Call::make(element.type(), Call::if_then_else, {overrun.isInside, element},
                      Call::PureIntrinsic);
  }
  Exprs safe = coordinates;
  for (auto [axis, coordinate] : llvm::enumerate(safe))
    if (runsOver(coordinate) && !(padding == Padding::Rows ? axis == 0 : isDense))
      coordinate = overrun.clamped;
  return reader(safe);
}

Expr Algorithm::extract(mlir::tensor::ExtractOp extract, const Exprs &loops, Known &known) {
  Exprs coordinates = extentsOf(extract.getTensor());
  // Halide would drop the whole of a pipeline that it can prove to read an empty array.
  if (llvm::any_of(coordinates, Halide::Internal::is_const_zero))
    return constant(valueType(extract.getType()), 0);
  for (auto [coordinate, index] : llvm::zip(coordinates, extract.getIndices())) {
    Expr position = translate(index, loops, known);
    // A computed index may be wrong: its check runs after the kernel, or its branch is not taken.
    coordinate = index.getDefiningOp<mlir::linalg::IndexOp>()
                     ? position
                     : Halide::max(Halide::min(position, coordinate - 1), 0);
  }
  return loaded(read(extract.getTensor(), coordinates), extract.getType());
}

Expr Algorithm::convert(const Expr &value, mlir::Type from, mlir::Type to) const {
  using namespace Halide;
  Expr wide = value;
  if (from.isBF16())
    wide = reinterpret<float>(cast<uint32_t>(value) << 16);
  else if (from.isF16())
    wide = convertsHalves
               ? cast<float>(reinterpret(Float(16), value))
               : Internal::simplify(Internal::float16_to_float32(reinterpret(Float(16), value)));
  if (to.isBF16()) {
    // To nearest, and on a tie to even.
    Expr bits = reinterpret<uint32_t>(cast<float>(wide));
    return cast<uint16_t>((bits + 0x7fff + ((bits >> 16) & 1)) >> 16);
  }
  if (to.isF16())
    return Internal::simplify(
        reinterpret<uint16_t>(convertsHalves ? cast(Float(16), cast<float>(wide))
                                             : Internal::float32_to_float16(cast<float>(wide))));
  return cast(valueType(to), wide);
}

Expr Algorithm::translate(mlir::Value value, const Exprs &loops, Known &known) {
  if (auto found = known.find(value); found != known.end())
    return found->second;
  mlir::Operation *def = value.getDefiningOp();
  Expr result;
  if (std::optional<double> number = ir::constantValue(value)) {
    result = constant(valueType(value.getType()), *number);
  } else if (auto index = llvm::dyn_cast<mlir::linalg::IndexOp>(def)) {
    result = loops[index.getDim()];
  } else if (llvm::isa<arith::ExtFOp, arith::TruncFOp>(def)) {
    mlir::Value source = def->getOperand(0);
    result = convert(translate(source, loops, known), source.getType(), value.getType());
  } else if (isCuda && llvm::isa<math::ExpOp>(def) && value.getType().isF32()) {
    result = floats::expOnCuda(translate(def->getOperand(0), loops, known));
  } else if (isOpenCl && llvm::isa<math::CtPopOp>(def)) {
    // Halide's own form calls a function that its OpenCL code lacks.
    result = Halide::Internal::Call::make(Halide::Int(32), "popcount",
                                          {translate(def->getOperand(0), loops, known)},
                                          Halide::Internal::Call::PureExtern);
  } else if (auto gather = llvm::dyn_cast<mlir::tensor::ExtractOp>(def)) {
    result = extract(gather, loops, known);
  } else {
    Exprs operands;
    for (mlir::Value operand : def->getOperands())
      operands.push_back(translate(operand, loops, known));
    using Halide::Internal::Call;
    result = branches.contains(def) ? Call::make(operands.back().type(), Call::if_then_else,
                                                 operands, Call::PureIntrinsic)
                                    : applyScalarOp(def, operands);
  }
  return known[value] = result;
}

Expr Algorithm::evaluate(mlir::linalg::GenericOp stage, mlir::Value value, const Exprs &loops,
                         const std::optional<Overrun> &overrun) {
  llvm::SaveAndRestore restore(currentOverrun, overrun);
  Known known = scalars;
  for (auto [array, map, element] : llvm::zip(stage.getInputs(), stage.getIndexingMapsArray(),
                                              stage.getBody()->getArguments())) {
    if (element.use_empty())
      continue;
    Exprs coordinates;
    for (unsigned dimension = 0; dimension < map.getNumResults(); ++dimension)
      coordinates.push_back(loops[map.getDimPosition(dimension)]);
    known[element] = loaded(read(array, coordinates), element.getType());
  }
  return Halide::cast(storageType(value.getType()), translate(value, loops, known));
}

Expr Algorithm::operand(ir::ArrayOp stage, size_t which, const Exprs &axes) {
  mlir::Value input = stage.getInputs()[which];
  if (!ir::isTensor(input))
    return scalar(input);
  Exprs coordinates;
  ir::Subscripts subscripts = ir::subscriptsOf(stage);
  for (unsigned axis : subscripts.inputs[which])
    coordinates.push_back(axes[axis]);
  return read(input, coordinates);
}

Algorithm::Scatter Algorithm::scatter(ir::ScatterOp stage, bool loopsOverAllAxes) {
  ir::Subscripts subscripts = ir::subscriptsOf(stage);
  Exprs extents = loopExtents(stage);
  Vars vars = makeVars(subscripts.result.size());
  Exprs axes(extents.size());
  for (auto [axis, var] : llvm::zip(subscripts.result, vars))
    if (!loopsOverAllAxes || llvm::is_contained(subscripts.indexed, axis))
      axes[axis] = var;
  Halide::Region ranges;
  for (const Expr &extent : extents)
    ranges.emplace_back(0, extent);
  Halide::RDom domain = fillWithDomain(axes, ranges);

  Exprs targets = axes;
  for (auto [which, axis] : llvm::enumerate(subscripts.indexed))
    targets[axis] = Halide::max(Halide::min(operand(stage, which + 1, axes), extents[axis] - 1), 0);
  Scatter scatter{.total = Halide::Func("scatter"),
                  .domain = domain,
                  .target = {},
                  .update = over(domain, operand(stage, 0, axes))};
  for (unsigned axis : llvm::reverse(subscripts.result))
    scatter.target.push_back(targets[axis]);
  scatter.total(reversed(vars)) = constant(scatter.update.type(), 0);
  return scatter;
}

Halide::Func Algorithm::scan(ir::ScanOp stage) {
  Expr length = loopExtents(stage).back();
  Vars vars = makeVars(stage.getExtents().size());
  Halide::Func running("scan");
  running(reversed(vars)) = operand(stage, 0, asExprs(vars));
  Halide::RDom r(1, Halide::max(length - 1, 0), "r");
  Exprs here = reversed(asExprs(vars));
  Exprs before = here;
  here.front() = stage.getReverse() ? length - 1 - r : Expr(r);
  before.front() = here.front() + (stage.getReverse() ? 1 : -1);
  running(here) = combine(ir::Reduction::Sum, running(before), running(here));
  return running;
}

} // namespace winnow::backend
