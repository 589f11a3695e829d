#include "compiler/backend/gpu/Launches.h"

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

  Expr handle;
  Expr source;
};

} // namespace

void launchThroughRuntime(Module &module, const Expr &handle) {
  for (LoweredFunc &function : module.functions())
    function.body = Redirect(handle).mutate(function.body);
}

} // namespace winnow::backend
