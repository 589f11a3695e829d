// The kernel of robust_loss.wn, as a function that PyTorch can differentiate.
#ifndef WINNOW_EXAMPLES_LIBTORCH_ROBUSTLOSS_H
#define WINNOW_EXAMPLES_LIBTORCH_ROBUSTLOSS_H

#include <ATen/core/Tensor.h>

/// The loss of f32 `logits` and i64 `labels`, which are both on the CPU or both on a CUDA device.
/// There it is queued on PyTorch's current stream, and neither pass waits for the device. Each
/// thread may use one CUDA device.
at::Tensor robustLoss(const at::Tensor &logits, const at::Tensor &labels, float keep);

/// Waits for this thread's losses, and throws a winnow::Error if one met bad data on the device.
/// On the CPU, `robustLoss` throws that itself.
void finishRobustLosses();

#endif
