#include "dialect/Fusion/Clusters.h"
#include "dialect/Passes.h"
#include "dialect/Support/Stages.h"
#include "dialect/Support/Terms.h"

#include "mlir/IR/IRMapping.h"
#include "mlir/Transforms/RegionUtils.h"

using namespace mlir;

namespace winnow::ir {

#define GEN_PASS_DEF_FUSE
#include "dialect/Passes.h.inc"

namespace {

/// A few arrays of this many elements fit in a core's first cache.
constexpr int32_t tileElements = 4096;
constexpr int32_t tileRowMultiple = 16;
constexpr int32_t productTileRows = 192;
constexpr int32_t productTileColumns = 64;

/// Splits a reduction across rows into one for each tile and a merge of those.
void splitAcrossTiles(linalg::GenericOp stage) {
  std::optional<Reduction> kind = reductionOf(stage);
  if (!kind || llvm::is_contained(resultLoops(stage), 0U))
    return;
  OpBuilder builder(stage->getNextNode());
  Location loc = stage.getLoc();
  Value result = stage.getResult(0);
  Type element = getElementTypeOrSelf(result);
  auto rank = static_cast<unsigned>(rankOf(result));
  auto partials = builder.create<PartialsOp>(loc, tensorType(element, rank + 1), result);
  SmallVector<Value> extents = resultExtents(stage);
  extents.push_back(builder.create<ExtentOp>(loc, partials, 0));
  auto kept = llvm::to_vector(llvm::seq(rank));
  Subscripts::List loops{rank};
  llvm::append_range(loops, kept);
  auto body = std::make_unique<Block>();
  Value part = body->addArgument(element, loc);
  auto merge = buildStage(builder, loc, extents, kept, *kind, partials.getResult(), loops,
                          std::move(body), part);
  result.replaceAllUsesExcept(merge.getResult(0), partials);
}

/// Tiles depend on shapes alone, never on the machine's threads.
SmallVector<Value> tileSizes(TermBuilder &terms, const Cluster &cluster) {
  auto atLeastOne = [&](const Term &x) { return terms.map(Fn::Max, {x, terms.integer(1)}); };
  if (cluster.kind == KernelKind::Whole)
    return {};
  if (cluster.kind == KernelKind::Product) {
    // Equal shares, so that threads finish together.
    auto ceilDiv = [&](const Term &a, const Term &b) {
      return terms.add(terms.div(terms.sub(a, terms.integer(1)), b), terms.integer(1));
    };
    Term rows = atLeastOne(cluster.grid[0]);
    return {ceilDiv(rows, ceilDiv(rows, terms.integer(productTileRows))).value,
            terms.integer(productTileColumns).value};
  }
  Term rows = terms.integer(tileElements / 2);
  for (Operation *stage : llvm::make_filter_range(cluster.ops, isStage)) {
    Term fitting = terms.integer(tileElements);
    SmallVector<Value> extents = loopExtents(stage);
    for (Value extent : llvm::drop_begin(extents))
      fitting = terms.div(fitting, atLeastOne(extent));
    rows = terms.map(Fn::Min, {rows, fitting});
  }
  Term multiple = terms.integer(tileRowMultiple);
  return {terms
              .select(terms.map(Fn::Lt, {rows, multiple}), atLeastOne(rows),
                      terms.mul(terms.div(rows, multiple), multiple))
              .value};
}

/// Moves one cluster into a kernel, and launches that at the end of the block.
class Outliner {
public:
  Outliner(const Cluster &cluster, KernelKind kind)
      : cluster(cluster), kind(kind), members(llvm::from_range, cluster.ops),
        loc(cluster.ops.back()->getLoc()) {}

  LaunchOp run(KernelOp &kernel, StringRef name) {
    for (Operation *op : cluster.ops)
      import(op);
    std::ranges::stable_partition(arguments, [](Value value) { return !isTensor(value); });
    for (Operation *op : cluster.ops)
      if (llvm::any_of(op->getUsers(), [&](Operation *user) { return !contains(user); }))
        outputs.push_back(op->getResult(0));
    std::ranges::stable_partition(outputs, [](Value v) { return !v.getDefiningOp<PartialsOp>(); });
    kernel = buildKernel(name);
    return buildLaunch(name);
  }

private:
  bool contains(Operation *op) const {
    return members.contains(op) || members.contains(op->getParentOp());
  }

  /// Lists `op` after the constants and shapes that it needs; its other operands become arguments.
  void import(Operation *op) {
    if (body.contains(op))
      return;
    SetVector<Value> needed(llvm::from_range, op->getOperands());
    getUsedValuesDefinedAbove(op->getRegions(), needed);
    for (Value value : needed) {
      Operation *def = value.getDefiningOp();
      if (isa_and_present<arith::ConstantOp, arith::IndexCastOp, tensor::EmptyOp, linalg::FillOp>(
              def))
        import(def);
      else if (!members.contains(def) && !llvm::is_contained(arguments, value))
        arguments.push_back(value);
    }
    body.insert(op);
  }

  KernelOp buildKernel(StringRef name) {
    OpBuilder builder(loc.getContext());
    auto kernel = builder.create<KernelOp>(loc, name, kind);
    Block *block = builder.createBlock(&kernel.getBody());
    IRMapping mapping;
    for (Value argument : arguments)
      mapping.map(argument, block->addArgument(argument.getType(), loc));
    for (Operation *op : body)
      builder.clone(*op, mapping);
    builder.create<YieldOp>(
        loc, llvm::map_to_vector(outputs, [&](Value output) { return mapping.lookup(output); }));
    return kernel;
  }

  LaunchOp buildLaunch(StringRef name) {
    OpBuilder builder = OpBuilder::atBlockEnd(cluster.ops.front()->getBlock());
    TermBuilder terms(builder, loc);
    SmallVector<Value> tile = tileSizes(terms, cluster);
    SmallVector<Value> shapes;
    for (Value output : outputs) {
      Operation *stage = output.getDefiningOp();
      if (auto partials = dyn_cast<PartialsOp>(stage)) {
        Term lastRow =
            terms.map(Fn::Max, {terms.sub(cluster.grid[0], terms.integer(1)), terms.integer(0)});
        shapes.push_back(terms.add(terms.div(lastRow, tile[0]), terms.integer(1)).value);
        stage = partials.getSource().getDefiningOp();
      }
      llvm::append_range(shapes, resultExtents(stage));
    }
    auto launch = builder.create<LaunchOp>(loc, ValueRange(outputs).getTypes(), name, arguments,
                                           cluster.grid, tile, shapes);
    for (auto [output, result] : llvm::zip(outputs, launch.getResults()))
      output.replaceAllUsesWith(result);
    for (Operation *op : llvm::reverse(cluster.ops))
      op->erase();
    return launch;
  }

  const Cluster &cluster;
  KernelKind kind;
  DenseSet<Operation *> members;
  Location loc;
  SetVector<Operation *> body;
  SmallVector<Value> arguments;
  SmallVector<Value> outputs;
};

struct Fuse : impl::FuseBase<Fuse> {
  void runOnOperation() override {
    for (func::FuncOp function : collect<func::FuncOp>(getOperation())) {
      for (auto stage : collect<linalg::GenericOp>(function))
        splitAcrossTiles(stage);
      SetVector<Block *> blocks;
      function.walk([&](Operation *op) {
        if (isStage(op))
          blocks.insert(op->getBlock());
      });
      for (Block *block : blocks)
        fuse(*block, function);
      IRRewriter rewriter(&getContext());
      (void)runRegionDCE(rewriter, function.getBody());
    }
  }

  void fuse(Block &block, func::FuncOp function) {
    Operation *terminator = block.getTerminator();
    for (const Cluster &cluster : formClusters(block)) {
      if (!cluster.kind) {
        cluster.ops.front()->moveBefore(&block, block.end());
        continue;
      }
      // The function's name keeps apart the kernels of libraries that are linked together.
      std::string name =
          ("winnow_kernel_" + function.getName() + "_" + Twine(kernels.size())).str();
      KernelOp kernel;
      LaunchOp launch = Outliner(cluster, *cluster.kind).run(kernel, name);
      auto *twin = llvm::find_if(kernels, [&](KernelOp other) {
        return other.getKind() == kernel.getKind() &&
               OperationEquivalence::isRegionEquivalentTo(&other.getBody(), &kernel.getBody(),
                                                          OperationEquivalence::IgnoreLocations);
      });
      if (twin != kernels.end()) {
        launch.setKernel(twin->getSymName());
        kernel.erase();
      } else {
        OpBuilder(function).insert(kernel);
        kernels.push_back(kernel);
      }
    }
    terminator->moveBefore(&block, block.end());
  }

  SmallVector<KernelOp> kernels;
};

} // namespace
} // namespace winnow::ir
