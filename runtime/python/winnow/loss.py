"""What makes a kernel with `minimize` a loss, in any framework that differentiates."""

from collections.abc import Iterable, Mapping, Sequence
from types import SimpleNamespace
from typing import Any

from winnow.errors import ArgumentError
from winnow.kernel import Kernel


class BaseLoss:
    """Takes the kernel's arguments, but for `scale`. With several models, it gives their total.

    One call of the kernel gives the loss and its gradient, which the backward pass only scales.
    Gradients of 16 bits take a second call instead, since they must be scaled before rounding.
    """

    def __init__(self, kernel: Kernel) -> None:
        if not kernel.defaults:
            raise ArgumentError(f"a loss needs a kernel with `minimize`, not {kernel}")
        self.kernel = kernel
        names = [output.name for output in kernel.outputs]
        self.losses = tuple(name for name in names if name.startswith("loss"))
        self.gradients = tuple(name for name in names if name.startswith("gradient"))
        self.others = tuple(name for name in names if name not in self.losses + self.gradients)
        self.is_narrow = any(x.element.endswith("16") for x in kernel.inputs[: len(self.gradients)])

    def __call__(self, /, *arguments: Any, **named: Any) -> Any:
        return self._differentiable(self._in_order(arguments, named), self.others)[0]

    def with_outputs(self, /, *arguments: Any, **named: Any) -> tuple[Any, SimpleNamespace]:
        """Also gives the kernel's other outputs, such as `kept`. No gradient flows through them."""
        total, others = self._differentiable(self._in_order(arguments, named), ())
        return total, SimpleNamespace(**others)

    def _differentiable(
        self, arguments: Sequence[Any], skipped: tuple[str, ...]
    ) -> tuple[Any, dict[str, Any]]:
        """The total, and the other outputs that are not `skipped`."""
        raise NotImplementedError

    def _in_order(self, arguments: Sequence[Any], named: Mapping[str, Any]) -> Sequence[Any]:
        if len(arguments) >= len(self.kernel.inputs) or self.kernel.inputs[-1].name in named:
            raise ArgumentError("a loss takes no `scale`; multiply its value instead")
        return self.kernel.in_order(arguments, named)[:-1]

    def _require_constant(self, varies: Iterable[bool]) -> None:
        """`varies` says whether each argument wants a gradient."""
        for position, does in enumerate(varies):
            if does and position >= len(self.gradients):
                name = self.kernel.inputs[position].name
                raise ArgumentError(f"`{name}` requires a gradient, but only logits get one")

    def _forward(
        self, arguments: Sequence[Any], skipped: tuple[str, ...], learns: bool
    ) -> tuple[Any, list[Any], dict[str, Any]]:
        """The total, any gradients that the backward pass can use, and the other outputs."""
        keeps = learns and not self.is_narrow
        outputs = self.kernel.evaluate(
            (*arguments, 1), skipped if keeps else skipped + self.gradients
        )
        first, *rest = map(outputs.pop, self.losses)
        return sum(rest, first), [*map(outputs.pop, self.gradients)] if keeps else [], outputs

    def _scaled_gradients(self, arguments: Sequence[Any], scale: Any) -> list[Any]:
        outputs = self.kernel.evaluate((*arguments, scale), self.losses + self.others)
        return [outputs[name] for name in self.gradients]
