# mypy: allow-subclassing-any, disable-error-code="import-not-found"
"""A kernel with `minimize` as a loss that PyTorch can differentiate."""

from types import SimpleNamespace
from typing import Any

import torch

from winnow.errors import ArgumentError
from winnow.kernel import Kernel


class Loss:
    """Takes the kernel's arguments, but for `scale`. With several models, it gives their total."""

    def __init__(self, kernel: Kernel) -> None:
        if not kernel.defaults:
            raise ArgumentError(f"a loss needs a kernel with `minimize`, not {kernel}")
        self.kernel = kernel
        names = [output.name for output in kernel.outputs]
        self.losses = [name for name in names if name.startswith("loss")]
        self.gradients = [name for name in names if name.startswith("gradient")]
        self.others = [name for name in names if name not in self.losses + self.gradients]

    def __call__(self, /, *arguments: Any, **named: Any) -> torch.Tensor:
        return self._apply(dict.fromkeys(self.others), arguments, named)

    def with_outputs(
        self, /, *arguments: Any, **named: Any
    ) -> tuple[torch.Tensor, SimpleNamespace]:
        """Also gives the kernel's other outputs, such as `kept`. No gradient flows through them."""
        outputs: dict[str, Any] = {}
        return self._apply(outputs, arguments, named), SimpleNamespace(**outputs)

    def _apply(self, outputs: dict[str, Any], arguments: Any, named: Any) -> torch.Tensor:
        if named.keys() & self.kernel.defaults or len(arguments) >= len(self.kernel.inputs):
            raise ArgumentError("a loss takes no `scale`; multiply its value instead")
        ordered = self.kernel.in_order(arguments, named)[:-1]
        return _Function.apply(self, outputs, torch.is_grad_enabled(), *ordered)


class _Function(torch.autograd.Function):
    """One call of the kernel gives the loss and its gradient. A second is needed only if the loss
    is scaled, which the kernel does before it rounds a gradient to 16 bits."""

    @staticmethod
    def forward(
        context: Any, loss: Loss, outputs: dict[str, Any], learns: bool, *arguments: Any
    ) -> torch.Tensor:
        models = len(loss.gradients)
        for parameter, needs in zip(
            loss.kernel.inputs[models:], context.needs_input_grad[3 + models :], strict=False
        ):
            if needs and learns:
                raise ArgumentError(
                    f"`{parameter.name}` requires a gradient, but only logits get one; detach it"
                )
        unwanted = outputs if learns else outputs | dict.fromkeys(loss.gradients)
        call = loss.kernel.bind([*arguments, 1], unwanted)
        call()
        context.loss = loss
        context.gradients = [call.outputs.pop(name) for name in loss.gradients]
        # Saving the tensors lets PyTorch notice if one is changed before the backward pass.
        context.save_for_backward(*[x if isinstance(x, torch.Tensor) else None for x in arguments])
        context.constants = [None if isinstance(x, torch.Tensor) else x for x in arguments]
        outputs.update(call.outputs)
        first, *rest = [call.outputs[name].detach() for name in loss.losses]
        return sum(rest, first)

    @staticmethod
    def backward(context: Any, upstream: torch.Tensor) -> tuple[torch.Tensor | None, ...]:
        if torch.is_grad_enabled():
            raise ArgumentError(
                "a kernel has no second derivative, so `create_graph` cannot be used"
            )
        loss, saved, scale = context.loss, context.saved_tensors, upstream.item()
        # PyTorch may keep these and add to them, so they are given away only once.
        gradients, context.gradients = context.gradients, None
        if gradients is None or scale != 1:
            arguments = [
                c if x is None else x for x, c in zip(saved, context.constants, strict=True)
            ]
            call = loss.kernel.bind([*arguments, scale], dict.fromkeys(loss.losses + loss.others))
            call()
            gradients = [call.outputs[name] for name in loss.gradients]
        return None, None, None, *gradients, *[None] * (len(saved) - len(gradients))
