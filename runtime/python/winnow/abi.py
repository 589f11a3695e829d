"""winnow.h and a library's manifest, as Python sees them."""

import ctypes
import os
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from winnow import _native
from winnow.errors import failure

MAX_RANK = 6
# In the order of WinnowType.
ELEMENTS = ("bool", "i32", "f32", "f64", "i64", "f16", "bf16")
# In the order of Parameter::Passing.
ARRAY, NUMBER, ADDRESS_OF_NUMBER = range(3)


class View(ctypes.Structure):
    """A `WinnowArray`. It stands for memory that DLPack cannot describe."""

    _fields_ = (
        ("data", ctypes.c_void_p),
        ("type", ctypes.c_int),
        ("rank", ctypes.c_int32),
        ("shape", ctypes.c_int64 * MAX_RANK),
        ("strides", ctypes.c_int64 * MAX_RANK),
        ("device", ctypes.c_int),
    )


@dataclass(frozen=True)
class Parameter:
    """An input or an output of a kernel."""

    name: str
    element: str
    shape: Sequence[int | str]  # Numbers, names of sizes, or `_`. Empty for a scalar.
    is_array: bool  # On a GPU, a scalar output is too.

    def __str__(self) -> str:
        sizes = f"[{', '.join(map(str, self.shape))}]" if self.shape else ""
        return f"{self.name}: {self.element}{sizes}"

    @property
    def passed_as(self) -> str:
        """The element type of an input that is a number."""
        return "i32" if self.element == "bool" else self.element


def _address(function: Any) -> int:
    return ctypes.cast(function, ctypes.c_void_p).value or 0


class Runtime:
    """The functions that every shared library of kernels has."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.shared = ctypes.CDLL(os.fspath(path))
        self.shared.winnow_context_error.restype = ctypes.c_char_p

    def manifest(self) -> bytes:
        start = ctypes.c_char.in_dll(self.shared, "winnow_manifest")
        return ctypes.string_at(ctypes.addressof(start))

    def describe(
        self, entry: Any, inputs: Sequence[Parameter], outputs: Sequence[Parameter]
    ) -> tuple[object, int]:
        """What `_native` needs to call `entry`, and the address of that."""

        def described(parameter: Parameter, passing: int) -> tuple[str, int, int]:
            element = parameter.passed_as if passing == NUMBER else parameter.element
            return str(parameter), ELEMENTS.index(element), ARRAY if parameter.is_array else passing

        parameters = [described(x, NUMBER) for x in inputs]
        parameters += [described(x, ADDRESS_OF_NUMBER) for x in outputs]
        error_of = self.shared.winnow_context_error
        return _native.describe(_address(entry), _address(error_of), parameters)

    def check(self, status: int) -> None:
        """Raises the failure of the calling thread's last call, if `status` is one."""
        if status:
            raise failure(status, self.shared.winnow_context_error(None))
