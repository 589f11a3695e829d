#include "compiler/backend/cpu/Passes.h"

#include "compiler/backend/Algorithm.h"

namespace winnow::backend {
namespace {

using namespace Halide;
using namespace Halide::Internal;

/// Takes a pipeline's memory from the runtime's scratch space, so that it never allocates.
class UseScratch : public IRMutator {
public:
  explicit UseScratch(Expr handle) : handle(std::move(handle)) {}

private:
  using IRMutator::visit;
  static constexpr int64_t largestOnStack = 4096;
  /// A vector may start inside an array and end outside it.
  static constexpr int slack = 256;

  Stmt visit(const Allocate *op) override {
    int64_t fixed = int64_t{op->constant_allocation_size()} * op->type.bytes();
    if (fixed > 0 && fixed <= largestOnStack)
      return IRMutator::visit(op);
    Expr bytes = make_const(UInt(64), op->type.bytes());
    for (const Expr &extent : op->extents)
      bytes *= cast<uint64_t>(max(extent, 0));
    moved.insert(op->name);
    Expr memory =
        Call::make(Handle(), "winnow_scratch",
                   {handle, bytes + slack + op->padding * op->type.bytes()}, Call::Extern);
    Expr succeeded = reinterpret<uint64_t>(Variable::make(Handle(), op->name)) != 0;
    return LetStmt::make(op->name, memory, IfThenElse::make(succeeded, mutate(op->body)));
  }

  Stmt visit(const Free *op) override { return moved.contains(op->name) ? Evaluate::make(0) : op; }

  Expr handle;
  std::set<std::string> moved;
};

/// Halide takes an output that a later stage reads to be aligned, as its own buffers are.
class ForgetAlignment : public IRMutator {
public:
  explicit ForgetAlignment(const std::vector<Func> &outputs) {
    for (const Func &output : outputs)
      names.insert(output.name());
  }

private:
  using IRMutator::visit;

  Expr visit(const Load *op) override {
    if (!names.contains(op->name))
      return IRMutator::visit(op);
    return Load::make(op->type, op->name, mutate(op->index), op->image, op->param,
                      mutate(op->predicate), ModulusRemainder());
  }

  std::set<std::string> names;
};

/// Reduces a vector by halves. With IEEE maths LLVM would take its lanes one at a time.
class ReduceByHalves : public IRMutator {
  using IRMutator::visit;

  Expr visit(const VectorReduce *op) override {
    if (!op->type.is_float() || !op->type.is_scalar())
      return IRMutator::visit(op);
    using enum ir::Reduction;
    return halve(op->op == VectorReduce::Add   ? Sum
                 : op->op == VectorReduce::Min ? Min
                                               : Max,
                 mutate(op->value));
  }

  /// Halide joins the reduced vector to the total with an operator that assumes no infinities.
  template <typename Operator>
  Expr join(const Operator *op, ir::Reduction kind) {
    if (!op->type.is_float() ||
        !(op->a.template as<VectorReduce>() || op->b.template as<VectorReduce>()))
      return IRMutator::visit(op);
    return combine(kind, mutate(op->a), mutate(op->b));
  }
  Expr visit(const Add *op) override { return join(op, ir::Reduction::Sum); }
  Expr visit(const Min *op) override { return join(op, ir::Reduction::Min); }
  Expr visit(const Max *op) override { return join(op, ir::Reduction::Max); }

  static Expr halve(ir::Reduction kind, const Expr &vector) {
    int half = vector.type().lanes() / 2;
    if (half == 0)
      return vector;
    std::string name = unique_name("halved");
    Expr whole = Variable::make(vector.type(), name);
    return Let::make(name, vector,
                     halve(kind, combine(kind, Shuffle::make_slice(whole, 0, 1, half),
                                         Shuffle::make_slice(whole, half, 1, half))));
  }
};

} // namespace

void addCpuPasses(Pipeline &pipeline, const Expr &scratch) {
  // The pipeline takes ownership.
  pipeline.add_custom_lowering_pass(new ForgetAlignment(pipeline.outputs()));
  pipeline.add_custom_lowering_pass(new ReduceByHalves);
  pipeline.add_custom_lowering_pass(new UseScratch(scratch));
}

} // namespace winnow::backend
