"""How the arrays of each framework are lent to a kernel, and made for its outputs."""

import math
import sys
from collections.abc import Sequence
from typing import Any

import numpy as np

from winnow.abi import ELEMENTS, Runtime, View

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

    def view(self, runtime: Runtime, array: Any, writable: bool) -> View:
        try:
            return runtime.view(array.__dlpack__())
        except BufferError:
            if writable:
                raise
            # Only the later protocol lends an array that is read-only.
            return runtime.view(array.__dlpack__(max_version=(1, 0)))

    def allocate(self, runtime: Runtime, shape: Sequence[int], element: str) -> tuple[Any, View]:
        """Memory for an output."""
        array = np.empty(shape, TYPE_NAMES[element])
        return array, runtime.view(array.__dlpack__())

    def adopt(self, written: list[Any]) -> Any:
        """What `allocate` gave, as the caller gets them once the kernel has run."""
        return written


class Views(Framework):
    def view(self, runtime: Runtime, array: View, writable: bool) -> View:
        return array


class Torch(Framework):
    def __init__(self) -> None:
        self.torch = sys.modules["torch"]
        self.types = {element: getattr(self.torch, name) for element, name in TYPE_NAMES.items()}

    def view(self, runtime: Runtime, array: Any, writable: bool) -> View:
        if array.is_neg():
            raise BufferError("its sign is yet to be applied; call `resolve_neg` first")
        # Unlike `__dlpack__`, this takes a tensor that requires a gradient, and is much faster.
        return runtime.view(self.torch.to_dlpack(array))

    def allocate(self, runtime: Runtime, shape: Sequence[int], element: str) -> tuple[Any, View]:
        tensor = self.torch.empty(shape, dtype=self.types[element], device="cpu")
        return tensor, runtime.view(self.torch.to_dlpack(tensor))


class Jax(Framework):
    """Its arrays cannot be written, so an output is made in NumPy's memory and then handed over."""

    ALIGNMENT = 64  # JAX copies memory that has less.

    def __init__(self) -> None:
        self.jax = sys.modules["jax"]
        on_cpu = self.jax.sharding.SingleDeviceSharding(self.jax.devices("cpu")[0])
        # A compiled function takes arrays in five times as fast as `device_put` does.
        self.take = self.jax.jit(lambda arrays: arrays, out_shardings=on_cpu)

    def view(self, runtime: Runtime, array: Any, writable: bool) -> View:
        if writable:
            raise BufferError("JAX arrays cannot be written")
        if isinstance(array, self.jax.core.Tracer):
            raise BufferError("it is being traced, and has no value yet")
        return super().view(runtime, array, writable)

    def allocate(self, runtime: Runtime, shape: Sequence[int], element: str) -> tuple[Any, View]:
        dtype = np.dtype(TYPE_NAMES[element])
        size = math.prod(shape) * dtype.itemsize
        memory = np.empty(size + self.ALIGNMENT, np.uint8)
        start = -memory.ctypes.data % self.ALIGNMENT
        array = memory[start : start + size].view(dtype).reshape(shape)
        # NumPy cannot lend bfloat16, so that goes as the other type of its size.
        view = runtime.view((array.view(np.float16) if element == "bf16" else array).__dlpack__())
        view.type = ELEMENTS.index(element)
        return array, view

    def adopt(self, written: list[Any]) -> Any:
        return self.take(written)


NUMPY = Framework()


_frameworks: dict[type, Framework] = {}


def framework_of(array: Any) -> Framework:
    kind = type(array)
    return _frameworks.get(kind) or _frameworks.setdefault(kind, _recognize(kind))


def _recognize(kind: type) -> Framework:
    """No framework is imported here: if an array is of one, the caller has done so."""
    packages = {base.__module__.partition(".")[0] for base in kind.__mro__}
    if issubclass(kind, View):
        return Views()
    if "torch" in packages:
        return Torch()
    if packages & {"jax", "jaxlib"}:
        return Jax()
    return NUMPY
