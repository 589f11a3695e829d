#include "RobustLoss.h"

#include "on_cpu.hpp"
#include "on_cuda.hpp"

#include <ATen/DeviceAccelerator.h>
#include <ATen/TensorOperators.h>
#include <c10/core/DeviceGuard.h>
#include <torch/csrc/autograd/custom_function.h>

namespace {

using torch::autograd::AutogradContext;
using torch::autograd::variable_list;

/// It keeps the kernels' working memory from one step to the next.
thread_local winnow::Context context; // NOLINT(bugprone-throwing-static-initialization)

/// Shows a tensor to a kernel, with no copy.
winnow::Array view(const at::Tensor &tensor, WinnowType type) {
  const winnow::Array array = winnow_array(
      tensor.const_data_ptr(), type, static_cast<int32_t>(tensor.dim()), tensor.sizes().data());
  return array.on(tensor.is_cuda() ? WINNOW_CUDA : WINNOW_HOST);
}

struct RobustLoss : torch::autograd::Function<RobustLoss> {
  /// The kernel gives the gradient with the loss, from the same read of the logits.
  static at::Tensor forward(AutogradContext *autograd, const at::Tensor &logits,
                            const at::Tensor &labels, float keep) {
    at::Tensor loss = logits.new_empty({});
    const at::Tensor gradient = logits.new_empty(logits.sizes());
    const winnow::Array z = view(logits, WINNOW_F32);
    const winnow::Array y = view(labels, WINNOW_I64);
    const winnow::Array dz = view(gradient, WINNOW_F32);
    if (logits.is_cuda()) {
      const c10::DeviceGuard guard(logits.device());
      const c10::Stream stream = at::accelerator::getCurrentStream(logits.device().index());
      context.useCuda(/*cuContext=*/nullptr, stream.native_handle());
      on_cuda::step(context, z, y, keep, /*scale=*/1, view(loss, WINNOW_F32), dz);
    } else {
      on_cpu::step(context, z, y, keep, /*scale=*/1, loss.mutable_data_ptr<float>(), dz);
    }
    autograd->save_for_backward({gradient});
    return loss;
  }

  /// Passing the upstream gradient as `scale` would bring it to the host, and so wait for it.
  static variable_list backward(AutogradContext *autograd, const variable_list &upstream) {
    return {autograd->get_saved_variables()[0] * upstream[0], at::Tensor(), at::Tensor()};
  }
};

} // namespace

at::Tensor robustLoss(const at::Tensor &logits, const at::Tensor &labels, float keep) {
  TORCH_CHECK(logits.scalar_type() == at::kFloat && labels.scalar_type() == at::kLong,
              "robustLoss takes f32 logits and i64 labels");
  return RobustLoss::apply(logits.contiguous(), labels.contiguous(), keep);
}

void finishRobustLosses() { context.finish(); }
