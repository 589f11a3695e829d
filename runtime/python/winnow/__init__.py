"""Compiles Winnow specs, and calls their kernels on NumPy, PyTorch and JAX arrays."""

from winnow.abi import Parameter, View
from winnow.compiler import compile, compile_text
from winnow.errors import ArgumentError, CompileError, DataError, DeviceError, Error
from winnow.kernel import Call, Kernel
from winnow.label_model import LabelModel
from winnow.library import Library

__version__ = "0.1.0"

__all__ = [
    "ArgumentError",
    "Call",
    "CompileError",
    "DataError",
    "DeviceError",
    "Error",
    "Kernel",
    "LabelModel",
    "Library",
    "Parameter",
    "View",
    "compile",
    "compile_text",
]
