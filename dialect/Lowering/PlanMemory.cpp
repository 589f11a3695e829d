#include "dialect/Passes.h"
#include "dialect/Support/Scalars.h"
#include "dialect/Support/Stages.h"

#include "mlir/Dialect/SCF/IR/SCF.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;

namespace winnow::ir {

#define GEN_PASS_DEF_PLANMEMORY
#include "dialect/Passes.h.inc"

namespace {

/// The op in the block of `value` that uses it last, or null.
Operation *lastUser(Value value) {
  Operation *last = nullptr;
  for (Operation *user : value.getUsers()) {
    user = value.getParentBlock()->findAncestorOpInBlock(*user);
    if (last == nullptr || last->isBeforeInBlock(user))
      last = user;
  }
  return last;
}

/// Whether the program owns the memory of `value`. The caller owns inputs, and the runtime may
/// remember the result of a pure call.
bool isOwned(Value value) {
  auto call = value.getDefiningOp<CallOp>();
  return !value.getDefiningOp<InputOp>() && !(call && call.getPure());
}

/// Whether `op` may take over the memory of its operand `value`.
bool canConsume(Operation *op, Value value) {
  size_t uses =
      llvm::count_if(value.getUsers(), [&](Operation *user) { return op->isAncestor(user); });
  return isOwned(value) && value.getParentBlock() == op->getBlock() && lastUser(value) == op &&
         uses == 1;
}

/// Whether `output` can overwrite `input`: only its own stage reads it, and element by element.
bool canOverwrite(Value input, Value output) {
  Operation *stage = output.getDefiningOp();
  return input.getType() == output.getType() && input.hasOneUse() && *input.user_begin() == stage &&
         isElementwise(stage) && llvm::any_of(accessesOf(stage), [&](const Access &access) {
           return access.array == input && access.isIdentity(rankOf(output));
         });
}

/// Builds the ops on slots beside the ops on tensors, whose uses it still needs, then erases those.
class Planner {
public:
  explicit Planner(func::FuncOp function) : function(function), builder(function.getContext()) {}

  void run() {
    Block &entry = function.front();
    for (arith::SelectOp select : collect<arith::SelectOp>(function))
      if (isTensor(select))
        restoreBranch(select);
    planReleases(entry);
    plan(entry);
    for (auto [old, replacement] : scalars)
      old.replaceAllUsesWith(replacement);
    for (Operation *op : llvm::reverse(obsolete)) {
      op->dropAllUses();
      op->erase();
    }
    for (scf::ForOp loop : collect<scf::ForOp>(function))
      dropState(loop);
    for (scf::IfOp branch : collect<scf::IfOp>(function))
      dropResults(branch);
  }

private:
  /// Canonicalisation makes a select of a branch that only yields.
  void restoreBranch(arith::SelectOp select) {
    builder.setInsertionPoint(select);
    auto yielding = [](Value value) {
      return [value](OpBuilder &inside, Location loc) { inside.create<scf::YieldOp>(loc, value); };
    };
    select->replaceAllUsesWith(builder.create<scf::IfOp>(select.getLoc(), select.getCondition(),
                                                         yielding(select.getTrueValue()),
                                                         yielding(select.getFalseValue())));
    select.erase();
  }

  Value newSlot() {
    return OpBuilder::atBlockBegin(&function.front())
        .create<SlotOp>(function.getLoc(), slotCount++);
  }

  Value lowered(Value value) const { return isTensor(value) ? slots.at(value) : value; }

  SmallVector<Value> lowered(ValueRange values) const {
    return llvm::map_to_vector(values, [&](Value value) { return lowered(value); });
  }

  /// Calls the form of a runtime function that is for the memory in which kernels work.
  void call(Location loc, StringRef callee, ValueRange arguments) {
    builder.create<CallOp>(loc, (isGpu ? "gpu_" : "") + callee.str(), arguments);
  }

  void release(Location loc, Value value) {
    auto source = value.getDefiningOp<CallOp>();
    if (source && source.getCallee() != uploadCall)
      builder.create<CallOp>(loc, "release", lowered(value));
    else
      call(loc, "release", lowered(value));
  }

  Value copyOf(Value slot, Location loc) {
    Value copy = newSlot();
    call(loc, "copy", {slot, copy});
    return copy;
  }

  /// A program runs once, so it frees its data early. A kernel keeps its memory for the next call.
  void planReleases(Block &entry) {
    if (!entry.getOps<OutputOp>().empty())
      return;
    for (Operation &op : entry)
      for (Value result : op.getResults())
        if (isTensor(result) && rankOf(result) > 1 && isOwned(result))
          dying[lastUser(result)].push_back(result);
  }

  void plan(Block &block) {
    for (Operation *op : llvm::to_vector(llvm::make_pointer_range(block))) {
      builder.setInsertionPoint(op);
      llvm::TypeSwitch<Operation *>(op)
          .Case<CallOp, EndPartOp, InputOp, OutputOp, ExtentOp, tensor::ExtractOp, LaunchOp>(
              [&](auto typed) {
                if (lower(typed))
                  obsolete.push_back(op);
              })
          .Case<scf::ForOp, scf::IfOp>([&](auto typed) { lower(typed); });
      builder.setInsertionPointAfter(op);
      for (Value value : dying.lookup(op))
        if (!consumed.contains(value))
          release(op->getLoc(), value);
    }
  }

  bool worksInPlace(CallOp op) {
    return op.getInPlace() && canConsume(op, op.getArguments().front()) &&
           consumed.insert(op.getArguments().front()).second;
  }

  // These return whether they replaced the op.

  bool lower(CallOp op) {
    // Each result becomes an argument or stays a result, and the runtime takes them in that order.
    SmallVector<Value> arguments = lowered(op.getArguments());
    SmallVector<Value> kept;
    for (Value result : op.getResults()) {
      if (isTensor(result))
        arguments.push_back(slots[result] = worksInPlace(op) ? arguments.front() : newSlot());
      else
        kept.push_back(result);
    }
    auto replacement = builder.create<CallOp>(op.getLoc(), ValueRange(kept).getTypes(), false,
                                              op.getCallee(), arguments);
    for (auto [old, result] : llvm::zip(kept, replacement.getResults()))
      scalars.emplace_back(old, result);
    return true;
  }

  bool lower(EndPartOp op) {
    builder.create<CallOp>(op.getLoc(), "end_part", op.getMark());
    return true;
  }

  bool lower(InputOp op) {
    Location loc = op.getLoc();
    auto integer = [&](double value) {
      return buildConstant(builder, loc, builder.getI32Type(), value);
    };
    // On a GPU, integers come with an axis of their own for their words.
    size_t rank = rankOf(op) - (isGpu && op.getType().getElementType().isInteger(32) ? 1 : 0);
    call(loc, "bind_input",
         {op.getHandle(), builder.create<TextOp>(loc, op.getName()),
          integer(runtimeTypeOf(op.getType().getElementType())), integer(static_cast<double>(rank)),
          slots[op] = newSlot()});
    return true;
  }

  Value bind(OutputOp output) {
    Value slot = newSlot();
    Location loc = output.getLoc();
    call(loc, "bind_output",
         {output.getHandle(), builder.create<TextOp>(loc, output.getName()), slot});
    return bound[output] = slot;
  }

  bool lower(OutputOp op) {
    if (!isTensor(op.getValue()))
      return false;
    if (!bound.contains(op))
      call(op.getLoc(), "copy", {lowered(op.getValue()), bind(op)});
    call(op.getLoc(), "deliver", bound.at(op));
    return true;
  }

  bool lower(ExtentOp op) {
    scalars.emplace_back(
        op, builder.create<ExtentOp>(op.getLoc(), lowered(op.getSource()), op.getAxis()));
    return true;
  }

  bool lower(tensor::ExtractOp op) {
    auto indices = llvm::map_to_vector(op.getIndices(), [&](Value index) {
      return builder.createOrFold<arith::IndexCastOp>(op.getLoc(), builder.getI32Type(), index);
    });
    scalars.emplace_back(
        op, builder.create<ElementOp>(op.getLoc(), op.getType(), lowered(op.getTensor()), indices));
    return true;
  }

  /// The slot of an input that `result` can overwrite, or null.
  Value slotToReuse(LaunchOp launch, OpResult result) {
    auto kernel = SymbolTable::lookupNearestSymbolFrom<KernelOp>(launch, launch.getKernelAttr());
    for (auto [argument, input] :
         llvm::zip(launch.getArguments(), kernel.getBody().getArguments())) {
      // In a loop only state is worth it, and other reuse would mix up its slots.
      bool suits = isa<BlockArgument>(argument) || argument.getDefiningOp<CallOp>() ||
                   launch->getParentOp() == function;
      // A GPU may compute an output again for each stage that reads it.
      Value output = kernel.getOutputs()[result.getResultNumber()];
      if (isTensor(argument) && suits && (!isGpu || output.hasOneUse()) &&
          canConsume(launch, argument) && canOverwrite(input, output) &&
          consumed.insert(argument).second)
        return lowered(argument);
    }
    return nullptr;
  }

  /// The slot of a branch's result, if `value` is made only to become that.
  Value slotOfBranchResult(Value value) const {
    if (!value.hasOneUse())
      return nullptr;
    OpOperand &use = *value.use_begin();
    auto branch = dyn_cast<scf::IfOp>(use.getOwner()->getParentOp());
    return branch && isa<scf::YieldOp>(use.getOwner()) &&
                   use.getOwner()->getBlock() == value.getParentBlock()
               ? lowered(branch.getResult(use.getOperandNumber()))
               : nullptr;
  }

  bool lower(LaunchOp op) {
    SmallVector<Value> arguments = lowered(op.getArguments());
    ValueRange shapes = op.getShapes();
    for (OpResult result : op.getResults()) {
      auto output = llvm::find_if(result.getUsers(), llvm::IsaPred<OutputOp>);
      bool isOutput = output != result.user_end();
      Value destination = isOutput ? bind(cast<OutputOp>(*output)) : slotOfBranchResult(result);
      Value slot = destination ? nullptr : slotToReuse(op, result);
      if (!slot) {
        slot = destination ? destination : newSlot();
        builder.create<ResizeOp>(op.getLoc(), slot, shapes.take_front(rankOf(result)),
                                 getElementTypeOrSelf(result));
      }
      shapes = shapes.drop_front(rankOf(result));
      arguments.push_back(slots[result] = slot);
    }
    builder.create<DispatchOp>(op.getLoc(), op.getKernel(), arguments, op.getGrid(), op.getTile());
    return true;
  }

  /// Otherwise each pass over a stream would hold on to a part of it.
  void releaseParts(scf::ForOp loop, unsigned firstSlot) {
    if (loop->getParentOp() != function || collect<EndPartOp>(loop).empty())
      return;
    builder.setInsertionPointAfter(loop);
    loop.getBody()->walk([&](Operation *op) {
      for (Value result : op->getResults())
        if (Value slot = slots.lookup(result);
            slot && slot.getDefiningOp<SlotOp>().getNumber() >= firstSlot)
          release(loop.getLoc(), result);
    });
  }

  void lower(scf::ForOp loop) {
    Location loc = loop.getLoc();
    SmallVector<Value> state;
    for (auto [init, argument, result] :
         llvm::zip(loop.getInitArgs(), loop.getRegionIterArgs(), loop.getResults())) {
      bool takesOver = canConsume(loop, init) && consumed.insert(init).second;
      state.push_back(takesOver ? lowered(init) : copyOf(lowered(init), loc));
      slots[argument] = state.back();
      slots[result] = state.back();
    }
    unsigned firstSlot = slotCount;
    plan(*loop.getBody());
    releaseParts(loop, firstSlot);

    // All new state is put aside before any old state is replaced.
    Operation *yield = loop.getBody()->getTerminator();
    builder.setInsertionPoint(yield);
    SmallVector<Value> next = lowered(yield->getOperands());
    for (auto [value, from, to] : llvm::zip(yield->getOperands(), next, state))
      if (from != to && (!canConsume(yield, value) || llvm::is_contained(state, from)))
        from = copyOf(from, loc);
    for (auto [from, to] : llvm::zip(next, state))
      if (from != to)
        builder.create<CallOp>(loc, "swap", ValueRange{from, to});
    builder.create<scf::YieldOp>(loc);
    obsolete.push_back(yield);
  }

  void lower(scf::IfOp branch) {
    for (Value result : branch.getResults())
      slots[result] = newSlot();
    for (Region &region : branch->getRegions()) {
      if (region.empty())
        continue;
      plan(region.front());
      Operation *yield = region.front().getTerminator();
      builder.setInsertionPoint(yield);
      for (auto [value, result] : llvm::zip(yield->getOperands(), branch.getResults()))
        if (lowered(value) != lowered(result))
          call(branch.getLoc(), "copy", {lowered(value), lowered(result)});
      yield->setOperands({});
    }
  }

  void dropResults(scf::IfOp branch) {
    builder.setInsertionPoint(branch);
    auto plain = builder.create<scf::IfOp>(branch.getLoc(), TypeRange(), branch.getCondition(),
                                           false, false);
    plain.getThenRegion().takeBody(branch.getThenRegion());
    plain.getElseRegion().takeBody(branch.getElseRegion());
    branch->dropAllUses();
    branch.erase();
  }

  /// Once no op uses a loop's tensors, the loop need not carry them.
  void dropState(scf::ForOp loop) {
    builder.setInsertionPoint(loop);
    auto plain = builder.create<scf::ForOp>(loop.getLoc(), loop.getLowerBound(),
                                            loop.getUpperBound(), loop.getStep());
    loop.getBody()->eraseArguments(1, loop.getNumResults());
    plain.getRegion().takeBody(loop.getRegion());
    loop->dropAllUses();
    loop.erase();
  }

  func::FuncOp function;
  bool isGpu = targetsGpu(function);
  OpBuilder builder;
  unsigned slotCount = 0;
  DenseMap<Value, Value> slots;
  DenseMap<Operation *, Value> bound;              ///< The slot of each `winnow.output`.
  DenseMap<Operation *, SmallVector<Value>> dying; ///< The tensors that each op is last to use.
  DenseSet<Value> consumed;                        ///< Tensors whose slot another took over.
  SmallVector<std::pair<Value, Value>> scalars;
  SmallVector<Operation *> obsolete;
};

struct PlanMemory : impl::PlanMemoryBase<PlanMemory> {
  void runOnOperation() override { Planner(getOperation()).run(); }
};

} // namespace
} // namespace winnow::ir
