#include "dialect/Fusion/Clusters.h"
#include "dialect/Fusion/Tiling.h"
#include "dialect/Passes.h"
#include "dialect/Support/Stages.h"
#include "dialect/Support/Terms.h"

#include "mlir/IR/IRMapping.h"
#include "mlir/Transforms/RegionUtils.h"

#include <map>

using namespace mlir;

namespace winnow::ir {

#define GEN_PASS_DEF_FUSE
#include "dialect/Passes.h.inc"

namespace {

/// Merges a number from each tile in two steps, because one block of a GPU is slow over many. With
/// few rows the first step has no groups, and is not launched.
class GroupedMerges {
public:
  Value merge(TermBuilder &terms, Reduction kind, PartialsOp partials, Value rows) {
    Term tiles = terms.builder.create<ExtentOp>(terms.loc, partials, 0).getResult();
    Term areMany = terms.map(Fn::Lt, {terms.integer(mostRowsForOneStep), rows});
    Value &groups = groupCounts[{rows, partials->getBlock()}];
    if (!groups)
      groups = terms.select(areMany, terms.integer(groupsOfMany), terms.integer(0)).value;
    Term span = terms.ceilDiv(tiles, terms.integer(groupsOfMany));
    Type type = getElementTypeOrSelf(partials.getResult());
    Term identity = terms.constant(type, identityOf(kind, type));

    Value first = reduceLastLoop(terms, kind, {groups, span.value}, [&](ArrayRef<Term> at) {
      Term tile = terms.add(terms.mul(at[0], span), at[1]);
      return terms.select(terms.map(Fn::Lt, {tile, tiles}), read(terms, partials, tile), identity);
    });
    return reduceLastLoop(terms, kind, terms.select(areMany, groups, tiles).value,
                          [&](ArrayRef<Term> at) {
                            Term grouped = read(terms, first, at[0]);
                            // What is read in vain is the last tile, which is still in the cache.
                            Term tile = terms.select(areMany, tiles, at[0]);
                            return terms.select(areMany, grouped, read(terms, partials, tile));
                          });
  }

private:
  static constexpr int32_t mostRowsForOneStep = 16384;
  static constexpr int32_t groupsOfMany = 256;

  static Term read(TermBuilder &terms, Value vector, const Term &position) {
    OpBuilder &builder = terms.builder;
    Value index =
        builder.create<arith::IndexCastOp>(terms.loc, builder.getIndexType(), position.value);
    return builder.create<tensor::ExtractOp>(terms.loc, vector, index).getResult();
  }

  static Value reduceLastLoop(TermBuilder &terms, Reduction kind, ValueRange extents,
                              function_ref<Term(ArrayRef<Term>)> elementAt) {
    OpBuilder &builder = terms.builder;
    OpBuilder outside = builder;
    OpBuilder::InsertionGuard guard(builder);
    auto body = std::make_unique<Block>();
    builder.setInsertionPointToEnd(body.get());
    SmallVector<Term> at;
    for (size_t loop = 0; loop < extents.size(); ++loop) {
      Value index = builder.create<linalg::IndexOp>(terms.loc, loop);
      at.emplace_back(builder.create<arith::IndexCastOp>(terms.loc, builder.getI32Type(), index));
    }
    Value element = elementAt(at).value;
    auto kept = llvm::to_vector(llvm::seq<unsigned>(extents.size() - 1));
    return buildStage(outside, terms.loc, extents, kept, kind, {}, {}, std::move(body), element)
        .getResult(0);
  }

  /// Equal counts are one value, so that the first steps can share a kernel.
  DenseMap<std::pair<Value, Block *>, Value> groupCounts;
};

/// Splits a reduction across rows into one for each tile and a merge of those.
void splitAcrossTiles(linalg::GenericOp stage, GroupedMerges *grouped) {
  std::optional<Reduction> kind = reductionOf(stage);
  if (!kind || llvm::is_contained(resultLoops(stage), 0U))
    return;
  OpBuilder builder(stage->getNextNode());
  Location loc = stage.getLoc();
  Value result = stage.getResult(0);
  Type element = getElementTypeOrSelf(result);
  auto rank = static_cast<unsigned>(rankOf(result));
  auto partials = builder.create<PartialsOp>(loc, tensorType(element, rank + 1), result);
  Value rows = loopExtents(stage).front();
  if (grouped != nullptr && rank == 0 && !constantValue(rows)) {
    TermBuilder terms(builder, loc);
    result.replaceAllUsesExcept(grouped->merge(terms, *kind, partials, rows), partials);
    return;
  }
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

size_t hashOf(KernelOp kernel) {
  llvm::hash_code hash(0);
  kernel.getBody().walk(
      [&](Operation *op) { hash = llvm::hash_combine(hash, op->getName(), op->hashProperties()); });
  return hash;
}

struct Fuse : impl::FuseBase<Fuse> {
  void runOnOperation() override {
    for (func::FuncOp function : collect<func::FuncOp>(getOperation())) {
      // A program's steps are small, and it has too many kernels to compile another for each merge.
      GroupedMerges grouped;
      bool mergesInGroups = targetsGpu(function) && !function.getOps<OutputOp>().empty();
      for (auto stage : collect<linalg::GenericOp>(function))
        splitAcrossTiles(stage, mergesInGroups ? &grouped : nullptr);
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
      std::string name = ("winnow_kernel_" + function.getName() + "_" + Twine(kernelCount)).str();
      KernelOp kernel;
      LaunchOp launch = Outliner(cluster, *cluster.kind).run(kernel, name);
      SmallVector<KernelOp> &alike = kernels[hashOf(kernel)];
      auto *twin = llvm::find_if(alike, [&](KernelOp other) {
        return other.getKind() == kernel.getKind() &&
               OperationEquivalence::isRegionEquivalentTo(&other.getBody(), &kernel.getBody(),
                                                          OperationEquivalence::IgnoreLocations);
      });
      if (twin != alike.end()) {
        launch.setKernel(twin->getSymName());
        kernel.erase();
      } else {
        OpBuilder(function).insert(kernel);
        alike.push_back(kernel);
        ++kernelCount;
      }
    }
    terminator->moveBefore(&block, block.end());
  }

  std::map<size_t, SmallVector<KernelOp>> kernels; ///< By their hashes.
  size_t kernelCount = 0;
};

} // namespace
} // namespace winnow::ir
