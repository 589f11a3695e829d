#include "dialect/Passes.h"
#include "dialect/Support/Scalars.h"

#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;

namespace winnow::ir {

#define GEN_PASS_DEF_INSERTTRANSFERS
#include "dialect/Passes.h.inc"

namespace {

Value transfer(OpBuilder &builder, StringRef callee, Value tensor) {
  return builder.create<CallOp>(tensor.getLoc(), tensor.getType(), false, callee, tensor)
      .getResult(0);
}

struct InsertTransfers : impl::InsertTransfersBase<InsertTransfers> {
  void runOnOperation() override {
    func::FuncOp function = getOperation();
    std::optional<int> api = gpuApiOf(function);
    if (!api)
      return;
    OpBuilder builder(&getContext());
    for (Operation *op : collect<Operation *>(function)) {
      auto call = dyn_cast<CallOp>(op);
      if (call ? call.getCallee().starts_with("gpu_") : !isa<tensor::ExtractOp>(op))
        continue;
      builder.setInsertionPoint(op);
      for (OpOperand &operand : op->getOpOperands())
        if (isTensor(operand.get()))
          operand.set(transfer(builder, "gpu_download", operand.get()));
      builder.setInsertionPointAfter(op);
      for (Value result : llvm::make_filter_range(op->getResults(), isTensor)) {
        Value uploaded = transfer(builder, uploadCall, result);
        result.replaceAllUsesExcept(uploaded, uploaded.getDefiningOp());
      }
    }
    Location loc = function.getLoc();
    builder.setInsertionPointToStart(&function.front());
    builder.create<CallOp>(loc, "gpu_begin",
                           buildConstant(builder, loc, builder.getI32Type(), *api));
    builder.setInsertionPoint(function.front().getTerminator());
    builder.create<CallOp>(loc, "gpu_end", ValueRange());
  }
};

} // namespace
} // namespace winnow::ir
