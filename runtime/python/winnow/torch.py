# mypy: allow-subclassing-any, disable-error-code="import-not-found"
"""A kernel with `minimize` as a loss that PyTorch can differentiate."""

from collections.abc import Sequence
from typing import Any

import torch

from winnow.errors import ArgumentError
from winnow.loss import BaseLoss


class Loss(BaseLoss):
    def _differentiable(
        self, arguments: Sequence[Any], skipped: tuple[str, ...]
    ) -> tuple[torch.Tensor, dict[str, Any]]:
        varies = [getattr(x, "requires_grad", False) for x in arguments]
        learns = torch.is_grad_enabled() and any(varies)
        if learns:
            self._require_constant(varies)
        total, gradients, others = self._forward(arguments, skipped, learns)
        if learns:
            logits = arguments[: len(self.gradients)]
            total = _Function.apply((self, arguments, total, gradients), *logits)
        return total, others


class _Function(torch.autograd.Function):
    """Ties a total that is already known to its logits."""

    @staticmethod
    def forward(context: Any, known: tuple[Any, ...], *_logits: torch.Tensor) -> torch.Tensor:
        context.loss, arguments, total, gradients = known
        if gradients:
            context.save_for_backward(*gradients)
        else:
            # Saving the tensors lets PyTorch notice if one is changed before the backward pass.
            context.save_for_backward(*[x if torch.is_tensor(x) else None for x in arguments])
            context.constants = [None if torch.is_tensor(x) else x for x in arguments]
        return total

    @staticmethod
    def backward(context: Any, upstream: torch.Tensor) -> tuple[torch.Tensor | None, ...]:
        if torch.is_grad_enabled():
            raise ArgumentError(
                "a kernel has no second derivative, so `create_graph` cannot be used"
            )
        saved, scale = context.saved_tensors, upstream.item()
        if not context.loss.is_narrow:
            return None, *(saved if scale == 1 else [gradient * upstream for gradient in saved])
        arguments = [c if x is None else x for x, c in zip(saved, context.constants, strict=True)]
        return None, *context.loss._scaled_gradients(arguments, scale)
