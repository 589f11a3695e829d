#include "dialect/Support/Stages.h"

#include "dialect/Support/Scalars.h"

#include "llvm/ADT/SmallBitVector.h"

using namespace mlir;

namespace winnow::ir {
namespace {

bool isFormula(Value value, unsigned &budget) {
  if (!isTensor(value) || value.getDefiningOp<IotaOp>())
    return true;
  auto map = value.getDefiningOp<MapOp>();
  if (!map || budget == 0)
    return false;
  --budget;
  return (isCheap(map.getFn()) || map.getFn() == Fn::Mod) &&
         llvm::all_of(map.getInputs(), [&](Value input) { return isFormula(input, budget); });
}

Subscripts::List loopsOf(AffineMap map) {
  Subscripts::List loops;
  for (unsigned dimension = 0; dimension < map.getNumResults(); ++dimension)
    loops.push_back(map.getDimPosition(dimension));
  return loops;
}

/// The loops along which a value in the body of `stage` varies.
llvm::SmallBitVector loopsUsedBy(linalg::GenericOp stage, Value root) {
  llvm::SmallBitVector used(stage.getNumLoops());
  SetVector<Value> values;
  values.insert(root);
  for (size_t next = 0; next < values.size(); ++next) {
    Value value = values[next];
    if (value.getParentBlock() != stage.getBody())
      continue;
    if (auto argument = dyn_cast<BlockArgument>(value)) {
      for (unsigned loop : loopsOf(stage.getIndexingMapsArray()[argument.getArgNumber()]))
        used.set(loop);
    } else if (auto index = value.getDefiningOp<linalg::IndexOp>()) {
      used.set(index.getDim());
    } else {
      values.insert_range(value.getDefiningOp()->getOperands());
    }
  }
  return used;
}

} // namespace

bool isFormula(Value value) {
  unsigned budget = 24;
  return isFormula(value, budget);
}

bool isCheap(Fn fn) {
  static constexpr std::array costly{Fn::Exp, Fn::Log, Fn::Sqrt, Fn::Tanh, Fn::Sin,
                                     Fn::Cos, Fn::Div, Fn::Mod,  Fn::Pow,  Fn::Hash};
  return !llvm::is_contained(costly, fn);
}

bool isStage(Operation *op) { return isa<linalg::GenericOp, ScatterOp, ScanOp>(op); }

Value buildShape(OpBuilder &builder, Location loc, ValueRange extents, Type element) {
  auto sizes = llvm::map_to_vector(extents, [&](Value extent) -> Value {
    return builder.create<arith::IndexCastOp>(loc, builder.getIndexType(), extent);
  });
  return builder.create<tensor::EmptyOp>(loc, tensorType(element, sizes.size()), sizes);
}

linalg::GenericOp buildStage(OpBuilder &builder, Location loc, ValueRange extents,
                             ArrayRef<unsigned> kept, Reduction kind, ValueRange inputs,
                             ArrayRef<Subscripts::List> maps, std::unique_ptr<Block> body,
                             Value element) {
  Type type = element.getType();
  bool reduces = kept.size() < extents.size();
  auto mapOf = [&](ArrayRef<unsigned> loops) {
    return AffineMap::getMultiDimMapWithTargets(extents.size(), loops, builder.getContext());
  };
  SmallVector<Value> operands(inputs);
  auto indexing = llvm::map_to_vector(maps, mapOf);
  indexing.push_back(mapOf(kept));
  SmallVector iterators(extents.size(), utils::IteratorType::reduction);
  SmallVector<Value> shape;
  for (unsigned loop : kept) {
    iterators[loop] = utils::IteratorType::parallel;
    shape.push_back(extents[loop]);
  }
  Value init = buildShape(builder, loc, shape, type);
  Value accumulator = body->addArgument(type, loc);
  OpBuilder inside(builder.getContext());
  inside.setInsertionPointToEnd(body.get());
  if (reduces) {
    Value identity = buildConstant(builder, loc, type, identityOf(kind, type));
    init = builder.create<linalg::FillOp>(loc, identity, init).getResult(0);
    operands.insert(operands.begin(), buildShape(builder, loc, extents, builder.getI1Type()));
    indexing.insert(indexing.begin(), builder.getMultiDimIdentityMap(extents.size()));
    body->insertArgument(0U, builder.getI1Type(), loc);
    static constexpr std::array<StringLiteral, 3> onFloats{"arith.addf", "arith.minnumf",
                                                           "arith.maxnumf"};
    static constexpr std::array<StringLiteral, 3> onIntegers{"arith.addi", "arith.minsi",
                                                             "arith.maxsi"};
    StringRef name = (type.isInteger() ? onIntegers : onFloats)[static_cast<size_t>(kind)];
    element =
        inside.create(loc, builder.getStringAttr(name), {accumulator, element}, type)->getResult(0);
  }
  inside.create<linalg::YieldOp>(loc, element);
  auto stage =
      builder.create<linalg::GenericOp>(loc, init.getType(), operands, init, indexing, iterators);
  stage.getRegion().push_back(body.release());
  return stage;
}

SmallVector<Value> loopExtents(Operation *stage) {
  if (auto array = dyn_cast<ArrayOp>(stage))
    return array.getExtents();
  Value shape = isElementwise(stage) ? stage->getOperands().back() : stage->getOperand(0);
  return llvm::map_to_vector(shape.getDefiningOp<tensor::EmptyOp>().getDynamicSizes(),
                             [](Value size) { return size.getDefiningOp()->getOperand(0); });
}

Subscripts::List resultLoops(Operation *stage) {
  if (auto array = dyn_cast<ArrayOp>(stage))
    return subscriptsOf(array).result;
  return loopsOf(cast<linalg::GenericOp>(stage).getIndexingMapsArray().back());
}

SmallVector<Value> resultExtents(Operation *stage) {
  SmallVector<Value> extents = loopExtents(stage);
  return llvm::map_to_vector(resultLoops(stage), [&](unsigned loop) { return extents[loop]; });
}

bool Access::isIdentity(size_t loopCount) const {
  return llvm::equal(loops, llvm::seq<unsigned>(loopCount));
}

SmallVector<Access> accessesOf(Operation *stage) {
  SmallVector<Access> accesses;
  auto add = [&](Value array, const Subscripts::List &loops) {
    if (isTensor(array) && !array.getDefiningOp<tensor::EmptyOp>())
      accesses.push_back({.array = array, .loops = {loops.begin(), loops.end()}});
  };
  if (auto array = dyn_cast<ArrayOp>(stage)) {
    Subscripts subscripts = subscriptsOf(array);
    for (auto [input, loops] : llvm::zip(array.getInputs(), subscripts.inputs))
      add(input, loops);
    return accesses;
  }
  auto generic = cast<linalg::GenericOp>(stage);
  for (auto [input, map] : llvm::zip(generic.getInputs(), generic.getIndexingMapsArray()))
    add(input, loopsOf(map));
  for (auto extract : generic.getBody()->getOps<tensor::ExtractOp>()) {
    Access &access = accesses.emplace_back(Access{.array = extract.getTensor(), .loops = {}});
    for (Value index : extract.getIndices()) {
      auto loop = index.getDefiningOp<linalg::IndexOp>();
      access.loops.push_back(loop ? std::optional<unsigned>(loop.getDim()) : std::nullopt);
    }
  }
  return accesses;
}

unsigned innermostLoop(Operation *stage) {
  auto loop = static_cast<unsigned>(loopExtents(stage).size() - 1);
  size_t widest = 0;
  // Where all are as wide, an array that every row reads again has the say.
  bool isShared = false;
  for (const Access &access : accessesOf(stage)) {
    const bool wins =
        access.loops.size() > widest || (access.loops.size() == widest && widest > 1 && !isShared &&
                                         !llvm::is_contained(access.loops, 0U));
    if (wins && access.loops.back()) {
      widest = access.loops.size();
      isShared = !llvm::is_contained(access.loops, 0U);
      loop = access.loops.back().value_or(loop);
    }
  }
  return loop;
}

bool reducesColumns(Operation *stage) {
  return isa<linalg::GenericOp>(stage) && !isElementwise(stage) &&
         resultLoops(stage) == Subscripts::List{0} && innermostLoop(stage) == 0;
}

bool isElementwise(Operation *stage) {
  auto generic = dyn_cast<linalg::GenericOp>(stage);
  return generic && generic.getNumReductionLoops() == 0;
}

std::optional<Reduction> reductionOf(linalg::GenericOp stage) {
  if (isElementwise(stage))
    return std::nullopt;
  Operation *combiner = stage.getBody()->getTerminator()->getOperand(0).getDefiningOp();
  if (isa<arith::AddFOp, arith::AddIOp>(combiner))
    return Reduction::Sum;
  return isa<arith::MinNumFOp, arith::MinSIOp>(combiner) ? Reduction::Min : Reduction::Max;
}

Value elementOf(linalg::GenericOp stage) {
  Value yielded = stage.getBody()->getTerminator()->getOperand(0);
  if (isElementwise(stage))
    return yielded;
  Operation *combiner = yielded.getDefiningOp();
  bool accumulatorFirst = combiner->getOperand(0) == stage.getBody()->getArguments().back();
  return combiner->getOperand(accumulatorFirst ? 1 : 0);
}

std::optional<Factors> factorsOfProduct(Operation *op) {
  auto stage = dyn_cast<linalg::GenericOp>(op);
  if (!stage || stage.getNumLoops() != 3 || resultLoops(stage) != Subscripts::List{0, 1} ||
      reductionOf(stage) != Reduction::Sum)
    return std::nullopt;
  auto product = elementOf(stage).getDefiningOp<arith::MulFOp>();
  if (!product)
    return std::nullopt;
  Factors factors{.left = product.getLhs(), .right = product.getRhs()};
  if (loopsUsedBy(stage, factors.left).test(1))
    std::swap(factors.left, factors.right);
  if (loopsUsedBy(stage, factors.left).test(1) || loopsUsedBy(stage, factors.right).test(0))
    return std::nullopt;
  return factors;
}

} // namespace winnow::ir
