"""How the arrays of each framework are lent to a kernel, and made for its outputs."""

import sys
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

import numpy as np

from winnow.abi import View

# All three frameworks know the types by these names.
TYPE_NAMES = {
    "bool": "bool",
    "i32": "int32",
    "f16": "float16",
    "bf16": "bfloat16",
    "f32": "float32",
    "f64": "float64",
}


class Framework:
    """NumPy, and whatever else has `__dlpack__`."""

    def lend(self, array: Any, writable: bool) -> object:
        try:
            return array.__dlpack__()
        except BufferError:
            if writable:
                raise
            # Only the later protocol lends an array that is read-only.
            return array.__dlpack__(max_version=(1, 0))

    def allocate(self, shape: Sequence[int], element: str) -> tuple[Any, object]:
        """A new array, and its loan."""
        # NumPy has no bfloat16. The kernel then refuses the logits, and says why.
        array = np.empty(shape, TYPE_NAMES["f16" if element == "bf16" else element])
        return array, array.__dlpack__()


class Views(Framework):
    def lend(self, array: View, writable: bool) -> object:
        return bytes(array)


class Torch(Framework):
    def __init__(self) -> None:
        self.torch = sys.modules["torch"]
        self.types = {element: getattr(self.torch, name) for element, name in TYPE_NAMES.items()}
        self.cpu = self.torch.device("cpu")

    def lend(self, array: Any, writable: bool) -> object:
        if array.is_neg():
            raise BufferError("its sign is yet to be applied; call `resolve_neg` first")
        # Unlike `__dlpack__`, this takes a tensor that requires a gradient, and is much faster.
        return self.torch.to_dlpack(array)

    def allocate(self, shape: Sequence[int], element: str) -> tuple[Any, object]:
        tensor = self.torch.empty(size=shape, dtype=self.types[element], device=self.cpu)
        return tensor, self.torch.to_dlpack(tensor)


class Jax(Framework):
    """Its arrays cannot be written, so a kernel that gives them runs as an operation of XLA."""

    def lend(self, array: Any, writable: bool) -> object:
        if writable:
            raise BufferError("JAX arrays cannot be written")
        if isinstance(array, sys.modules["jax"].core.Tracer):
            raise BufferError("it is being traced, so the kernel's first array must be JAX's")
        return super().lend(array, writable)


NUMPY, JAX = Framework(), Jax()


def _recognize(kind: type) -> Framework:
    """No framework is imported here: if an array is of one, the caller has done so."""
    packages = {base.__module__.partition(".")[0] for base in kind.__mro__}
    if issubclass(kind, View):
        return Views()
    if "torch" in packages:
        return Torch()
    return JAX if packages & {"jax", "jaxlib"} else NUMPY


framework_of: Callable[[type], Framework] = cache(_recognize)
