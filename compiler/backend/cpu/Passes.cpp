#include "compiler/backend/cpu/Passes.h"

#include "compiler/backend/Algorithm.h"
#include "compiler/backend/cpu/Interleave.h"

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

Expr addressOf(const std::string &buffer, Type element, const Expr &index) {
  return reinterpret(Handle(), reinterpret<uint64_t>(Variable::make(Handle(), buffer)) +
                                   cast<uint64_t>(cast<int64_t>(index) * element.bytes()));
}

/// Has the runtime do the work of two scalar loops that transpose a matrix.
class CallTranspose : public IRMutator {
  using IRMutator::visit;

  /// The statement inside some lets of positions, with their values put in.
  static Stmt unwrapped(Stmt statement) {
    for (const auto *let = statement.as<LetStmt>(); let != nullptr && let->value.type() == Int(32);
         let = statement.as<LetStmt>())
      statement = substitute(let->name, let->value, let->body);
    return statement;
  }

  Stmt visit(const For *op) override {
    Stmt body = unwrapped(op->body);
    const auto *inner = body.as<For>();
    Stmt copy = inner != nullptr ? unwrapped(inner->body) : Stmt();
    const auto *store = copy.as<Store>();
    const auto *load = store != nullptr ? store->value.as<Load>() : nullptr;
    if (load == nullptr || load->type.is_vector() || load->name == store->name ||
        expr_uses_var(inner->min + inner->extent, op->name))
      return IRMutator::visit(op);
    auto stride = [](const Expr &index, const For *loop) {
      return simplify(substitute(loop->name, Variable::make(Int(32), loop->name) + 1, index) -
                      index);
    };
    auto isFixed = [&](const Expr &x) {
      return !expr_uses_var(x, op->name) && !expr_uses_var(x, inner->name);
    };
    auto first = [&](const Expr &index) {
      return substitute({{op->name, op->min}, {inner->name, inner->min}}, index);
    };
    for (auto [row, column] : {std::pair(op, inner), std::pair(inner, op)}) {
      Expr from = stride(load->index, row);
      Expr to = stride(store->index, column);
      if (is_const_one(stride(load->index, column)) && is_const_one(stride(store->index, row)) &&
          isFixed(from) && isFixed(to))
        return Evaluate::make(
            Call::make(Int(32), "winnow_transpose",
                       {addressOf(load->name, load->type, first(load->index)), from,
                        addressOf(store->name, load->type, first(store->index)), to, row->extent,
                        column->extent, load->type.bytes()},
                       Call::Extern));
    }
    return IRMutator::visit(op);
  }
};

/// Stores a known number of leading lanes in plain pieces. Before AVX-512 a masked store is slow.
class SplitMaskedStores : public IRMutator {
  using IRMutator::visit;

  Stmt visit(const Store *op) override {
    const auto *ramp = op->index.as<Ramp>();
    if (is_const_one(op->predicate) || ramp == nullptr || !is_const_one(ramp->stride))
      return op;
    int count = 0;
    for (int lane = 0; lane < ramp->lanes; ++lane) {
      Expr holds = simplify(extract_lane(op->predicate, lane));
      if (is_const_one(holds) && count == lane)
        ++count;
      else if (!is_const_zero(holds))
        return op;
    }
    std::string name = unique_name("stored");
    std::vector<Stmt> pieces;
    for (int done = 0, lanes = 0; done < count; done += lanes) {
      lanes = static_cast<int>(std::bit_floor(static_cast<unsigned>(count - done)));
      Expr index = lanes == 1 ? ramp->base + done : Ramp::make(ramp->base + done, 1, lanes);
      Expr value = Shuffle::make_slice(Variable::make(op->value.type(), name), done, 1, lanes);
      pieces.push_back(Store::make(op->name, value, index, op->param, const_true(lanes), {}));
    }
    return pieces.empty() ? Stmt(op) : LetStmt::make(name, op->value, Block::make(pieces));
  }
};

/// Hands all of a pipeline's arguments to another function, where a condition holds.
class Divert : public IRMutator {
public:
  Divert(Expr condition, Stmt call) : condition(std::move(condition)), call(std::move(call)) {}

  using IRMutator::mutate;
  Stmt mutate(const Stmt &body) override { return IfThenElse::make(condition, call, body); }

private:
  Expr condition;
  Stmt call;
};

} // namespace

void addCpuPasses(Pipeline &pipeline, const Expr &scratch, bool interleaves) {
  // The pipeline takes ownership.
  pipeline.add_custom_lowering_pass(new ForgetAlignment(pipeline.outputs()));
  pipeline.add_custom_lowering_pass(new ReduceByHalves);
  pipeline.add_custom_lowering_pass(new CallTranspose);
  pipeline.add_custom_lowering_pass(new SplitMaskedStores);
  if (interleaves)
    pipeline.add_custom_lowering_pass(interleavingPass().release());
  pipeline.add_custom_lowering_pass(new UseScratch(scratch));
}

Expr bufferNamed(const std::string &name, const Parameter &input) {
  return Variable::make(type_of<halide_buffer_t *>(), name + ".buffer", input);
}

void divertWhen(const Expr &condition, Pipeline &pipeline, const std::vector<Argument> &inputs,
                const std::string &other) {
  Exprs arguments;
  for (const Argument &input : inputs)
    arguments.push_back(input.is_buffer() ? bufferNamed(input.name)
                                          : Variable::make(input.type, input.name));
  for (const Func &output : pipeline.outputs())
    arguments.push_back(bufferNamed(output.name()));
  pipeline.add_custom_lowering_pass(
      new Divert(condition, Evaluate::make(Call::make(Int(32), other, arguments, Call::Extern))));
}

} // namespace winnow::backend
