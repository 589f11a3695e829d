#include "dialect/Fusion/Clusters.h"
#include "dialect/Fusion/Tiling.h"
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
    auto stages = llvm::filter_to_vector(cluster.ops, isStage);
    SmallVector<Value> tile;
    if (!targetsGpu(stages.front()))
      tile = cpuTile(terms, cluster.grid, stages);
    else
      for (int32_t size : gpuTile(kind, stages))
        tile.push_back(terms.integer(size).value);
    SmallVector<Value> shapes;
    for (Value output : outputs) {
      Operation *stage = output.getDefiningOp();
      if (auto partials = dyn_cast<PartialsOp>(stage)) {
        Term rows = terms.map(Fn::Max, {cluster.grid[0], terms.integer(1)});
        shapes.push_back(terms.ceilDiv(rows, tile[0]).value);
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
