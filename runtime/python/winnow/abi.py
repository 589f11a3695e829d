"""winnow.h, as ctypes sees it."""

import ctypes
import os
from typing import Any

from winnow.errors import ArgumentError, DataError, DeviceError

MAX_RANK = 6
# In the orders of WinnowType and WinnowStatus.
ELEMENTS = ("bool", "i32", "f32", "f64", "i64", "f16", "bf16")
FAILURES = {1: DataError, 2: ArgumentError, 3: MemoryError, 4: DeviceError}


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

    owner: object  # Whatever keeps the memory alive.


# A PYFUNCTYPE keeps the interpreter's lock, which costs more to give up than these calls take.
_capsule_name = ctypes.PYFUNCTYPE(ctypes.c_char_p, ctypes.py_object)(
    ("PyCapsule_GetName", ctypes.pythonapi)
)
_capsule_pointer = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)
_Viewer = ctypes.PYFUNCTYPE(View, ctypes.c_void_p)


class Runtime:
    """The functions that every shared library of kernels has."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.shared = ctypes.CDLL(os.fspath(path))
        self.shared.winnow_context_error.restype = ctypes.c_char_p
        self._viewers = {
            name.encode(): _Viewer((f"winnow_view_{name}", self.shared))
            for name in ("dltensor", "dltensor_versioned")
        }

    def manifest(self) -> bytes:
        start = ctypes.c_char.in_dll(self.shared, "winnow_manifest")
        return ctypes.string_at(ctypes.addressof(start))

    def view(self, capsule: Any) -> View:
        """The capsule is not consumed, so it frees its tensor once the view is gone."""
        name = _capsule_name(capsule)
        view: View = self._viewers[name](_capsule_pointer(capsule, name))
        view.owner = capsule
        return view

    def check(self, status: int) -> None:
        """Raises the failure of the calling thread's last call, if `status` is one."""
        if status:
            raise FAILURES[status](self.shared.winnow_context_error(None).decode(errors="replace"))
