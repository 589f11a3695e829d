# mypy: allow-untyped-calls
"""Runs a kernel as a custom call of XLA, which JAX can trace and compile with what is round it."""

import re
from collections.abc import Sequence
from typing import Any

import jax
import numpy as np
from jax.core import Tracer

from winnow import _native
from winnow.abi import Parameter
from winnow.errors import ArgumentError, failure
from winnow.frameworks import JAX, TYPE_NAMES, framework_of
from winnow.kernel import Kernel, word_for

TARGET = "winnow_kernel"
jax.ffi.register_ffi_target(TARGET, _native.xla_handler(), platform="cpu")


class Operation:
    """A kernel that gives the outputs which are not `skipped`."""

    def __init__(self, kernel: Kernel, skipped: tuple[str, ...]) -> None:
        self.kernel = kernel
        self.outputs = [output for output in kernel.outputs if output.name not in skipped]
        self.names = [output.name for output in self.outputs]
        sizes = {size for output in self.outputs for size in output.shape}
        # Numbers that give a shape must be known when JAX compiles.
        static = [i for i, x in enumerate(kernel.inputs) if not x.is_array and x.name in sizes]
        self.compiled = jax.jit(self._trace, static_argnums=static)

    def __call__(self, arguments: Sequence[Any]) -> dict[str, Any]:
        operands = [*arguments]
        # JAX takes longer to pass in a number than a small kernel does to run.
        if self.kernel.defaults and type(operands[-1]) is int and operands[-1] == 1:
            operands.pop()
        for position, operand in enumerate(operands):
            if framework_of(type(operand)) is not JAX:
                operands[position] = _checked(self.kernel.inputs[position], operand)
        try:
            arrays = self.compiled(*operands)
            if not isinstance(arrays[0], Tracer):
                arrays[0].block_until_ready()  # So a fault is raised here, as it is for NumPy.
        except (jax.errors.JaxRuntimeError, ValueError) as error:
            if fault := re.search(r"Winnow's status (\d): (.*)", str(error)):
                raise failure(int(fault[1]), fault[2].encode()) from None
            raise
        return dict(zip(self.names, arrays, strict=True))

    def _trace(self, *operands: Any) -> Any:
        kernel = self.kernel
        arguments = kernel.in_order(operands, {})
        results = [
            jax.ShapeDtypeStruct(kernel.shape_of(x, arguments), _type(x)) for x in self.outputs
        ]
        positions = [*range(len(arguments))]
        positions += [len(arguments) + kernel.outputs.index(x) for x in self.outputs]
        return jax.ffi.ffi_call(TARGET, results, vmap_method="sequential")(
            *map(_converted, kernel.inputs, arguments),
            function=np.int64(kernel.address),
            positions=np.array(positions, np.int32),
        )


def _checked(parameter: Parameter, value: Any) -> Any:
    """What is not JAX's own gets the checks of any call, before JAX converts it."""
    word_for(parameter, value)
    return np.from_dlpack(value) if hasattr(value, "__dlpack__") else value


def _converted(parameter: Parameter, value: Any) -> Any:
    element = _type(parameter)
    if parameter.is_array:
        return value
    number = jax.numpy.asarray(value)
    if number.ndim or (parameter.element == "i32" and number.dtype.kind not in "biu"):
        raise ArgumentError(f"`{parameter.name}` must be one {parameter.element}")
    return number.astype(element).astype(TYPE_NAMES[parameter.passed_as])


def _type(parameter: Parameter) -> np.dtype[Any]:
    wanted = np.dtype(TYPE_NAMES[parameter.element])
    if jax.dtypes.canonicalize_dtype(wanted) != wanted:
        raise ArgumentError(f"JAX would round `{parameter}` to 32 bits; set `jax_enable_x64`")
    return wanted
