"""A kernel with `minimize` as a loss that JAX can differentiate."""

from collections.abc import Sequence
from typing import Any

import jax

from winnow.frameworks import JAX, framework_of
from winnow.loss import BaseLoss


class Loss(BaseLoss):
    def _differentiable(
        self, arguments: Sequence[Any], skipped: tuple[str, ...]
    ) -> tuple[jax.Array, dict[str, Any]]:
        # Only JAX's own values pass through its rule, so that a number may still give a shape.
        models = len(self.gradients)
        given = {
            position: jax.numpy.asarray(x)
            for position, x in enumerate(arguments)
            if position < models or framework_of(type(x)) is JAX
        }

        def merged(values: dict[int, Any]) -> list[Any]:
            return [values.get(position, x) for position, x in enumerate(arguments)]

        @jax.custom_vjp
        def loss(values: dict[int, Any]) -> Any:
            total, _, others = self._forward(merged(values), skipped, learns=False)
            return total, others

        def forward(primals: dict[int, Any]) -> Any:
            self._require_constant(
                i in primals and primals[i].perturbed for i in range(len(arguments))
            )
            values = {position: primal.value for position, primal in primals.items()}
            total, gradients, others = self._forward(merged(values), skipped, learns=True)
            return (total, others), values if self.is_narrow else gradients

        def backward(kept: Any, upstream: Any) -> Any:
            if isinstance(scale := upstream[0], jax.custom_derivatives.SymbolicZero):
                gradients = []
            elif self.is_narrow:
                gradients = self._scaled_gradients(merged(kept), scale)
            else:
                gradients = [scale.astype(x.dtype) * x for x in kept]
            return (dict.fromkeys(given) | dict(enumerate(gradients)),)

        loss.defvjp(forward, backward, symbolic_zeros=True)
        total, others = loss(given)
        return total, jax.lax.stop_gradient(others)
