#include "dialect/Fusion/Clusters.h"

#include "dialect/Fusion/Tiling.h"
#include "dialect/Passes.h"
#include "dialect/Support/Stages.h"

#include "mlir/Dialect/Math/IR/Math.h"

#include <deque>

using namespace mlir;

namespace winnow::ir {
namespace {

/// Halide's compile time grows faster than the number of stages in a pipeline.
constexpr size_t maxStages = 48;
/// Trying every earlier stage would take cubic time.
constexpr size_t mostPartners = 48;
constexpr unsigned longestRecomputedChain = 2;

bool hasOnlyCheapOps(Operation *stage) {
  return llvm::none_of(stage->getRegion(0).front(), [](Operation &op) {
    return isa<arith::DivFOp, tensor::ExtractOp>(op) ||
           (isa<math::MathDialect>(op.getDialect()) && !isa<math::AbsFOp>(op));
  });
}

Cluster clusterFor(Operation *op) {
  Cluster cluster{.ops = {op}, .kind = std::nullopt, .grid = {}};
  if (!isStage(op))
    return cluster;
  SmallVector<Value> extents = loopExtents(op);
  Subscripts::List kept = resultLoops(op);
  bool keepsRows = !kept.empty() && kept.front() == 0;
  if (auto array = dyn_cast<ArrayOp>(op))
    keepsRows &=
        isa<ScanOp>(op) ? kept.size() > 1 : !llvm::is_contained(subscriptsOf(array).indexed, 0U);
  // On a GPU a scatter or a scan arranges its own threads, and the fault log is a few scalars.
  auto keepsLog = [](Operation *user) {
    return isa<CallOp>(user) && cast<CallOp>(user).getCallee() == keepFaultLogCall;
  };
  if (targetsGpu(op) && (isa<ArrayOp>(op) || llvm::any_of(op->getUsers(), keepsLog)))
    keepsRows = false;
  if (factorsOfProduct(op))
    cluster.kind = KernelKind::Product;
  else if (keepsRows || llvm::any_of(op->getUsers(), llvm::IsaPred<PartialsOp>))
    cluster.kind = KernelKind::Rows;
  else
    cluster.kind = KernelKind::Whole;
  cluster.grid.assign(extents.begin(), extents.begin() + static_cast<int>(*cluster.kind));
  return cluster;
}

class Partition {
public:
  explicit Partition(Block &block) : block(block) {
    Operation *lastEffect = nullptr;
    for (Operation &op : block) {
      SetVector<Operation *> &needs = dependencies[&op];
      op.walk([&](Operation *nested) {
        for (Value operand : nested->getOperands())
          if (Operation *def = operand.getDefiningOp(); def && def->getBlock() == &block)
            needs.insert(def);
      });
      if (lastEffect != nullptr)
        needs.insert(lastEffect);
      if (!isMemoryEffectFree(&op))
        lastEffect = &op;
      if (auto partials = dyn_cast<PartialsOp>(op)) {
        owner[&op] = owner.at(partials.getSource().getDefiningOp());
        owner[&op]->ops.push_back(&op);
      } else {
        owner[&op] = &clusters.emplace_back(clusterFor(&op));
      }
      if (isa<linalg::GenericOp>(op))
        stages.push_back(&op);
    }
  }

  /// The merges that save the most come first, since each may rule out later ones.
  std::vector<Cluster> run() {
    for (Operation *stage : stages) {
      mergeWithProducers(stage, KernelKind::Product);
      mergeWithProducers(stage, KernelKind::Rows);
    }
    mergeRowsThatShareInputs();
    mergeScalars();
    recomputeAcrossKernels();
    for (Operation &op : block)
      if (owner.at(&op)->ops.back() == &op)
        emit(owner.at(&op));
    return std::move(ordered);
  }

private:
  Cluster *producerOf(Value value) const { return owner.lookup(value.getDefiningOp()); }

  void mergeWithProducers(Operation *stage, KernelKind kind) {
    for (const Access &access : accessesOf(stage))
      if (Cluster *producer = producerOf(access.array); producer && producer->kind == kind)
        tryMerge(*producer, *owner.at(stage));
  }

  void mergeRowsThatShareInputs() {
    DenseMap<Value, SmallVector<Operation *>> readers;
    for (Operation *stage : stages) {
      for (const Access &access : accessesOf(stage)) {
        bool mergesTiles = access.array.getDefiningOp<PartialsOp>() && !access.loops.front();
        if (owner.at(stage)->kind != KernelKind::Rows || !(access.followsRows() || mergesTiles))
          continue;
        // Merges of tiles are too small to deserve a launch each.
        SmallVector<Operation *> &alike = readers[mergesTiles ? Value() : access.array];
        for (Operation *earlier : ArrayRef(alike).take_back(mostPartners))
          tryMerge(*owner.at(earlier), *owner.at(stage));
        alike.push_back(stage);
      }
    }
  }

  void mergeScalars() {
    SetVector<Cluster *> earlier;
    for (Operation *stage : stages) {
      if (owner.at(stage)->kind != KernelKind::Whole)
        continue;
      if (llvm::none_of(earlier.getArrayRef().take_back(mostPartners),
                        [&](Cluster *other) { return tryMerge(*other, *owner.at(stage)); }))
        earlier.insert(owner.at(stage));
    }
  }

  static bool canShareTiles(const Cluster &host, const Cluster &guest) {
    if (host.kind == KernelKind::Product)
      return llvm::all_of(guest.ops, [&](Operation *op) {
        return isElementwise(op) && llvm::equal(loopExtents(op), host.grid, sameExtent);
      });
    auto isGeneric = [](const Cluster &c) { return isa<linalg::GenericOp>(c.ops.front()); };
    return host.kind == guest.kind && isGeneric(host) && isGeneric(guest) &&
           llvm::equal(host.grid, guest.grid, sameExtent);
  }

  /// Whether each tile of `consumer` reads only its own tile of `producer`.
  bool readsWithinTiles(const Cluster &consumer, const Cluster &producer,
                        std::optional<KernelKind> kind) const {
    for (Operation *stage : llvm::make_filter_range(consumer.ops, isStage)) {
      for (const Access &access : accessesOf(stage)) {
        if (producerOf(access.array) != &producer || kind == KernelKind::Whole)
          continue;
        bool local = kind == KernelKind::Product ? isElementwise(stage) && access.isIdentity(2)
                                                 : access.followsRows();
        Operation *source = access.array.getDefiningOp();
        if (!local || isa<PartialsOp>(source) || outgrowsSharedMemory(source))
          return false;
      }
    }
    return true;
  }

  /// Whether `later` needs `earlier` by way of some third cluster.
  bool dependsIndirectly(const Cluster &later, const Cluster &earlier) const {
    SetVector<const Cluster *> reached;
    reached.insert(&later);
    for (size_t next = 0; next < reached.size(); ++next) {
      for (Operation *op : reached[next]->ops) {
        for (Operation *needed : dependencies.at(op)) {
          const Cluster *cluster = owner.at(needed);
          if (cluster != &earlier)
            reached.insert(cluster);
          else if (next > 0)
            return true;
        }
      }
    }
    return false;
  }

  bool tryMerge(Cluster &host, Cluster &guest) {
    if (&host == &guest)
      return true;
    if (host.ops.size() + guest.ops.size() > maxStages || !canShareTiles(host, guest) ||
        !readsWithinTiles(guest, host, host.kind) || !readsWithinTiles(host, guest, host.kind) ||
        dependsIndirectly(guest, host) || dependsIndirectly(host, guest))
      return false;
    for (Operation *op : guest.ops)
      owner[op] = &host;
    llvm::append_range(host.ops, guest.ops);
    guest.ops.clear();
    sortOps(host);
    return true;
  }

  static void sortOps(Cluster &cluster) {
    llvm::sort(cluster.ops, [](Operation *a, Operation *b) { return a->isBeforeInBlock(b); });
  }

  /// Collects the wide arrays from other kernels that a stage follows from, if it is a function of
  /// one of those, or a few instructions away from such functions.
  bool findSources(Operation *stage, SetVector<Value> &sources, unsigned depth = 0) const {
    if (!isElementwise(stage) || depth > longestRecomputedChain)
      return false;
    auto wide = llvm::filter_to_vector(
        accessesOf(stage), [](const Access &access) { return access.loops.size() > 1; });
    auto isOutside = [&](const Access &access) {
      return producerOf(access.array) != owner.at(stage);
    };
    if (wide.size() == 1 && isOutside(wide.front())) {
      sources.insert(wide.front().array);
      return true;
    }
    return !wide.empty() && hasOnlyCheapOps(stage) && llvm::all_of(wide, [&](const Access &access) {
      if (isOutside(access))
        sources.insert(access.array);
      return isOutside(access) || findSources(access.array.getDefiningOp(), sources, depth + 1);
    });
  }

  /// Writing a wide array out for a later kernel moves as many bytes as reading two others, which
  /// are in memory anyway.
  bool isCheaperToRecompute(Operation *stage) const {
    SetVector<Value> sources;
    return owner.at(stage)->kind == KernelKind::Rows && rankOf(stage->getResult(0)) > 1 &&
           findSources(stage, sources) && sources.size() <= 2;
  }

  /// Later stages come first, since their copies need the earlier ones.
  void recomputeAcrossKernels() {
    for (Operation *stage : llvm::reverse(stages)) {
      Cluster *home = owner.at(stage);
      SetVector<Cluster *> readers;
      bool readByAll = true;
      for (Operation *user : stage->getUsers()) {
        Cluster *reader = owner.at(block.findAncestorOpInBlock(*user));
        readers.insert(reader);
        readByAll &= reader == home || (canShareTiles(*home, *reader) &&
                                        readsWithinTiles(*reader, *home, home->kind));
      }
      if (!readByAll || !readers.remove(home) || !isCheaperToRecompute(stage))
        continue;
      for (Cluster *reader : readers)
        copyInto(*reader, stage);
    }
  }

  void copyInto(Cluster &reader, Operation *stage) {
    Operation *copy = OpBuilder(stage).clone(*stage);
    stage->replaceUsesWithIf(copy->getResults(), [&](OpOperand &use) {
      return owner.at(block.findAncestorOpInBlock(*use.getOwner())) == &reader;
    });
    SetVector<Operation *> needs = dependencies.at(stage);
    dependencies[copy] = std::move(needs);
    owner[copy] = &reader;
    reader.ops.push_back(copy);
    sortOps(reader);
  }

  void emit(Cluster *cluster) {
    if (!emitted.insert(cluster).second)
      return;
    for (Operation *op : cluster->ops)
      for (Operation *needed : dependencies.at(op))
        emit(owner.at(needed));
    ordered.push_back(*cluster);
  }

  Block &block;
  SmallVector<Operation *> stages; ///< Those that can share a kernel.
  std::deque<Cluster> clusters;
  DenseMap<Operation *, Cluster *> owner;
  DenseMap<Operation *, SetVector<Operation *>> dependencies;
  DenseSet<Cluster *> emitted;
  std::vector<Cluster> ordered;
};

} // namespace

std::vector<Cluster> formClusters(Block &block) { return Partition(block).run(); }

} // namespace winnow::ir
