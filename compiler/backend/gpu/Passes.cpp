#include "compiler/backend/gpu/Passes.h"

namespace winnow::backend {
namespace {

using namespace Halide;
using namespace Halide::Internal;

class Redirect : public IRMutator {
public:
  explicit Redirect(Expr handle) : handle(std::move(handle)) {}

private:
  using IRMutator::visit;

  Expr visit(const Call *op) override {
    if (ends_with(op->name, "_initialize_kernels")) {
      source = op->args[1];
      return 0;
    }
    if (op->name == "halide_cuda_run" || op->name == "halide_opencl_run") {
      std::vector<Expr> arguments{handle, source};
      arguments.insert(arguments.end(), op->args.begin() + 1, op->args.end());
      return Call::make(op->type, "winnow_gpu_run", arguments, Call::Extern);
    }
    bool managesMemory = op->name == "halide_copy_to_device" ||
                         op->name == Call::buffer_set_device_dirty ||
                         op->is_intrinsic(Call::register_destructor);
    return managesMemory ? make_zero(op->type) : IRMutator::visit(op);
  }

  Expr visit(const Load *op) override {
    if (op->param.defined())
      throw std::logic_error("host code reads the device array " + op->name);
    return IRMutator::visit(op);
  }

  Expr handle;
  Expr source;
};

/// Halide guards each output in case the others have more blocks, which they never do. A barrier
/// under a guard is slow, and some OpenCL compilers take exponential time over many.
class DropBlockGuards : public IRMutator {
public:
  explicit DropBlockGuards(std::vector<Expr> blockCounts) : blockCounts(std::move(blockCounts)) {}

private:
  using IRMutator::visit;

  Stmt visit(const For *op) override {
    if (op->for_type != ForType::GPUBlock)
      return IRMutator::visit(op);
    Stmt loop = IRMutator::visit(op);
    Expr block = Variable::make(Int(32), op->name);
    const Expr &count = blockCounts[ends_with(op->name, gpu_block_name(0)) ? 0 : 1];
    for (const Expr &guard : {block < count, block + 1 <= count})
      loop = substitute(guard, const_true(), loop);
    return simplify(loop);
  }

  std::vector<Expr> blockCounts;
};

/// Halide's OpenCL back end rounds every f64 constant to f32, but not one that is given as bits.
class SpellDoublesAsBits : public IRMutator {
  using IRMutator::visit;

  Expr visit(const FloatImm *op) override {
    if (op->type != Float(64))
      return op;
    return Reinterpret::make(op->type, make_const(UInt(64), std::bit_cast<uint64_t>(op->value)));
  }
};

} // namespace

void addGpuPasses(Pipeline &pipeline, const std::vector<Expr> &blockCounts) {
  // The pipeline takes ownership.
  pipeline.add_custom_lowering_pass(new DropBlockGuards(blockCounts));
  pipeline.add_custom_lowering_pass(new SpellDoublesAsBits);
}

void launchThroughRuntime(Module &module, const Expr &handle) {
  for (LoweredFunc &function : module.functions())
    function.body = Redirect(handle).mutate(function.body);

  // Halide uses the 32-bit name at both widths. The other name serves both.
  constexpr std::string_view narrow = "atomic_cmpxchg";
  constexpr std::string_view general = "  atom_cmpxchg";
  for (Buffer<> source : module.buffers()) {
    auto *text = static_cast<char *>(source.data());
    std::string_view all(
        text, source.name().starts_with("opencl_gpu_source") ? source.size_in_bytes() : 0);
    for (size_t at = all.find(narrow); at != std::string_view::npos; at = all.find(narrow, at))
      general.copy(text + at, general.size());
  }
}

} // namespace winnow::backend
