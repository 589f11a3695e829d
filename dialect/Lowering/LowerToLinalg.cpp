#include "dialect/Passes.h"
#include "dialect/Support/Stages.h"
#include "dialect/Support/Terms.h"

#include "mlir/IR/Iterators.h"

#include <map>

using namespace mlir;

namespace winnow::ir {

#define GEN_PASS_DEF_LOWERTOLINALG
#include "dialect/Passes.h.inc"

namespace {

/// Decides which arrays are stored. The others are recomputed in each stage that reads them.
class StoragePlan {
public:
  explicit StoragePlan(ArrayRef<ArrayOp> ops) {
    for (ArrayOp op : llvm::reverse(ops)) {
      if (isContraction(op))
        products.insert(op.getInputs().front().getDefiningOp());
      if (leadsToLog(op))
        beforeLogs.insert(op);
      SetVector<Operation *> stages;
      for (Operation *user : op->getUsers())
        if (auto found = readers.find(user); found != readers.end())
          stages.insert_range(found->second);
      size_t steps = 1;
      for (Operation *user : op->getUsers())
        steps = std::max(steps, 1 + stepsToStage.lookup(user));
      if (!mustStore(op, stages.size()) && (steps <= longestChain || !isNoLargerThanAnInput(op))) {
        stepsToStage[op] = steps;
      } else {
        stored.insert(op);
        stages.clear();
        stages.insert(op);
      }
      readers[op] = std::move(stages);
    }
  }

  [[nodiscard]] bool stores(Operation *op) const { return stored.contains(op); }
  /// Whether `op` is the multiplication inside a matrix product.
  [[nodiscard]] bool isProduct(Operation *op) const { return products.contains(op); }

private:
  /// Halide's time grows faster than the depth of an expression.
  static constexpr size_t longestChain = 64;

  static bool isNoLargerThanAnInput(ArrayOp op) {
    return llvm::any_of(op.getInputs(),
                        [&](Value input) { return rankOf(input) == rankOf(op->getResult(0)); });
  }

  static bool applies(Operation *op, Fn fn) {
    auto map = dyn_cast<MapOp>(op);
    return map && map.getFn() == fn;
  }

  /// Whether a stage that computes `op` goes on to take the log of something that follows from it.
  bool leadsToLog(ArrayOp op) const {
    return llvm::any_of(op->getUsers(), [&](Operation *user) {
      return applies(user, Fn::Log) || (beforeLogs.contains(user) && !stores(user));
    });
  }

  bool mustStore(ArrayOp op, size_t stageCount) const {
    auto canInline = llvm::IsaPred<MapOp, GatherOp, ReduceOp>;
    if (isa<ReduceOp, ScatterOp, ScanOp>(op) || !llvm::all_of(op->getUsers(), canInline))
      return true;
    if (isFormula(op->getResult(0)) || isOuterTest(op) || (isProduct(op) && op->hasOneUse()))
      return false;
    // A root and then a log are a longer wait than a CPU can fill with the next elements' work.
    if (applies(op, Fn::Sqrt) && beforeLogs.contains(op) && rankOf(op->getResult(0)) > 1 &&
        !targetsGpu(op))
      return true;
    if (llvm::any_of(op->getUses(), [&](OpOperand &use) { return readsRepeatedly(op, use); }))
      return true;
    return stageCount > 1 && !isWorthRepeating(op);
  }

  /// Whether computing `op` at `use` would compute each of its elements many times.
  bool readsRepeatedly(ArrayOp op, OpOperand &use) const {
    Operation *user = use.getOwner();
    if (user->getBlock() != op->getBlock())
      return true;
    // A matrix product can pick rows as it reads them.
    if (isProduct(user) && isa<GatherOp>(op))
      return false;
    if (isa<GatherOp>(user) && use.getOperandNumber() == 0) {
      auto map = dyn_cast<MapOp>(op.getOperation());
      if ((map && map.getFn() == Fn::Copy) ||
          llvm::any_of(user->getUsers(), [&](Operation *next) { return isProduct(next); }))
        return true;
    }
    size_t loops =
        isa<GatherOp>(user) ? rankOf(user->getResult(0)) : cast<ArrayOp>(user).getExtents().size();
    return loops > rankOf(op->getResult(0));
  }

  /// A test of each element of one array against each of another, such as a word's bits, is larger
  /// than both, and as quick to repeat as to load.
  static bool isOuterTest(ArrayOp op) {
    auto test = dyn_cast<MapOp>(op.getOperation());
    if (!test || !isComparison(test.getFn()) || isTensor(test.getInputs().back()))
      return false;
    auto pair = test.getInputs().front().getDefiningOp<MapOp>();
    return pair && isCheap(pair.getFn()) && llvm::all_of(pair.getInputs(), [&](Value input) {
             return rankOf(input) < rankOf(pair);
           });
  }

  /// One cheap step from one other full-size array costs less than a store and a load.
  static bool isWorthRepeating(ArrayOp op) {
    auto map = dyn_cast<MapOp>(op.getOperation());
    if (!map || !isCheap(map.getFn()) || rankOf(map) < 2)
      return false;
    auto full = llvm::filter_to_vector(map.getInputs(), [&](Value input) {
      return rankOf(input) == rankOf(map) && !isFormula(input);
    });
    if (full.size() != 1)
      return full.empty();
    // The input must be in memory anyway, which the result of a product is not, once fused.
    Operation *source = full.front().getDefiningOp();
    return !isa_and_present<ArrayOp>(source) || !source->hasOneUse();
  }

  DenseSet<Operation *> stored;
  DenseMap<Operation *, size_t> stepsToStage;
  DenseSet<Operation *> products;
  DenseSet<Operation *> beforeLogs;
  DenseMap<Operation *, SetVector<Operation *>> readers; ///< The stages that compute each op.
};

/// Builds the stage for one stored array, inlining the arrays that are not stored.
class StageBuilder {
public:
  StageBuilder(const StoragePlan &plan, ArrayOp root)
      : plan(plan), root(root), builder(root.getContext()) {
    builder.setInsertionPointToEnd(body.get());
  }

  Value build() {
    Subscripts subscripts = subscriptsOf(root);
    Subscripts::List order = loopOrder(subscripts);
    Indices axes(root.getExtents().size());
    SmallVector<Value> extents;
    for (auto [loop, axis] : llvm::enumerate(order)) {
      axes[axis] = builder.create<linalg::IndexOp>(root.getLoc(), loop);
      extents.push_back(root.getExtents()[axis]);
    }
    auto reduce = dyn_cast<ReduceOp>(root.getOperation());
    Value element = reduce ? input(root, 0, axes) : compute(root, axes);
    for (Operation &op : llvm::make_early_inc_range(llvm::reverse(*body)))
      if (op.use_empty() && &op != element.getDefiningOp())
        op.erase();
    auto kept = llvm::map_to_vector(subscripts.result, [&](unsigned axis) {
      return static_cast<unsigned>(llvm::find(order, axis) - order.begin());
    });
    OpBuilder outside(root);
    return buildStage(outside, root.getLoc(), extents, kept,
                      reduce ? reduce.getKind() : Reduction::Sum, inputs, maps, std::move(body),
                      element)
        .getResult(0);
  }

private:
  /// A position along each axis: a `linalg.index`, or a computed i32.
  using Indices = SmallVector<Value>;

  /// The axis that each loop runs along. A small reduction keeps its input's rows outermost.
  Subscripts::List loopOrder(const Subscripts &subscripts) {
    Subscripts::List order;
    if (subscripts.result.size() > 1 || !isa<ReduceOp>(root))
      order = subscripts.result;
    for (unsigned axis = 0; axis < root.getExtents().size(); ++axis)
      if (!llvm::is_contained(order, axis) && !llvm::is_contained(subscripts.indexed, axis))
        order.push_back(axis);
    return order;
  }

  Value as(Type type, Value index) {
    if (index.getType() == type)
      return index;
    return builder.create<arith::IndexCastOp>(root.getLoc(), type, index);
  }

  Value input(ArrayOp op, size_t which, const Indices &axes) {
    auto indices = llvm::map_to_vector(subscriptsOf(op).inputs[which],
                                       [&](unsigned axis) { return axes[axis]; });
    return read(op.getInputs()[which], indices);
  }

  Value compute(ArrayOp op, Indices axes) {
    if (isa<IotaOp>(op))
      return as(builder.getI32Type(), axes.front());
    if (isa<GatherOp>(op)) {
      Subscripts subscripts = subscriptsOf(op);
      for (auto [which, axis] : llvm::enumerate(subscripts.indexed))
        axes[axis] = input(op, which + 1, axes);
      return input(op, 0, axes);
    }
    SmallVector<Value> operands;
    for (size_t which = 0; which < op.getInputs().size(); ++which)
      operands.push_back(input(op, which, axes));
    return buildScalar(builder, op.getLoc(), plan.isProduct(op) ? Fn::Mul : cast<MapOp>(op).getFn(),
                       operands, getElementTypeOrSelf(op->getResult(0)));
  }

  Value read(Value array, const Indices &indices) {
    if (!isTensor(array))
      return array;
    std::vector<const void *> key{array.getAsOpaquePointer()};
    for (Value index : indices)
      key.push_back(index.getAsOpaquePointer());
    Value &element = elements[key];
    if (element)
      return element;
    auto op = array.getDefiningOp<ArrayOp>();
    if (!op || plan.stores(op))
      return element = load(array, indices);
    Indices axes(op.getExtents().size());
    Subscripts subscripts = subscriptsOf(op);
    for (auto [axis, index] : llvm::zip(subscripts.result, indices))
      axes[axis] = index;
    return element = compute(op, axes);
  }

  Value load(Value array, const Indices &indices) {
    if (llvm::any_of(indices, [](Value index) { return !index.getType().isIndex(); }))
      return builder.create<tensor::ExtractOp>(
          root.getLoc(), array,
          llvm::map_to_vector(indices, [&](Value i) { return as(builder.getIndexType(), i); }));
    inputs.push_back(array);
    maps.push_back(llvm::map_to_vector<4>(indices, [](Value index) {
      return static_cast<unsigned>(index.getDefiningOp<linalg::IndexOp>().getDim());
    }));
    return body->addArgument(getElementTypeOrSelf(array), root.getLoc());
  }

  const StoragePlan &plan;
  ArrayOp root;
  std::unique_ptr<Block> body = std::make_unique<Block>();
  OpBuilder builder;
  SmallVector<Value> inputs;
  SmallVector<Subscripts::List> maps;
  std::map<std::vector<const void *>, Value> elements;
};

/// Each takes Halide some 50 ms, and the passes that follow compare them in pairs.
constexpr size_t maxStages = 5000;

struct LowerToLinalg : impl::LowerToLinalgBase<LowerToLinalg> {
  void runOnOperation() override {
    getOperation().walk<WalkOrder::PostOrder, ReverseIterator>([](ArrayOp op) {
      if (isOpTriviallyDead(op))
        op.erase();
    });
    SmallVector<ArrayOp> ops = collect<ArrayOp>(getOperation());
    StoragePlan plan(ops);
    if (auto stored = llvm::filter_to_vector(ops, [&](ArrayOp op) { return plan.stores(op); });
        stored.size() > maxStages) {
      emitError(stored[maxStages].getLoc(), "the spec is too large: it stores over 5,000 arrays");
      signalPassFailure();
      return;
    }
    for (ArrayOp op : ops)
      if (plan.stores(op) && !isStage(op))
        op->getResult(0).replaceAllUsesWith(StageBuilder(plan, op).build());
    for (ArrayOp op : llvm::reverse(ops))
      if (!isStage(op))
        op.erase();
  }
};

} // namespace
} // namespace winnow::ir
