"""Calls exported kernels on NumPy arrays, knowing only what their C header says."""

import ctypes
import re
from dataclasses import dataclass
from types import SimpleNamespace

import numpy as np
from toolchain import execute, winnow

BAD_DATA = 1
BAD_ARGUMENT = 2
MAX_RANK = 6

# In the order of WinnowType.
ELEMENTS = {
    "BOOL": np.bool_,
    "I32": np.int32,
    "F32": np.float32,
    "F64": np.float64,
    "I64": np.int64,
}
SCALARS = {"int32_t": ctypes.c_int32, "float": ctypes.c_float, "double": ctypes.c_double}


class KernelError(Exception):
    def __init__(self, status, message):
        super().__init__(message)
        self.status = status


class WinnowArray(ctypes.Structure):
    _fields_ = (
        ("data", ctypes.c_void_p),
        ("type", ctypes.c_int),
        ("rank", ctypes.c_int32),
        ("shape", ctypes.c_int64 * MAX_RANK),
        ("strides", ctypes.c_int64 * MAX_RANK),
        ("device", ctypes.c_int),
    )


def view(array):
    if array is None:
        return None
    element = list(ELEMENTS.values()).index(array.dtype)
    strides = tuple(stride // array.itemsize for stride in array.strides)
    return ctypes.byref(WinnowArray(array.ctypes.data, element, array.ndim, array.shape, strides))


@dataclass
class Parameter:
    name: str
    shape: list[str]  # Empty for a scalar.
    element: type


def parse_parameters(comment):
    lines = re.findall(r"\*   (\w+): (?:\[(.*?)\] of WINNOW_)?(\w+)", comment)
    return [
        Parameter(name, shape.split(", "), ELEMENTS[element])
        if shape
        else Parameter(name, [], SCALARS[element])
        for name, shape, element in lines
    ]


def unwritten(shape, element):
    """An array of values that no kernel gives, so that an element which is left out shows."""
    return np.full(shape, np.nan if np.issubdtype(element, np.floating) else -99).astype(element)


@dataclass
class Kernel:
    function: object
    last_error: object
    inputs: list[Parameter]
    outputs: list[Parameter]

    def __call__(self, *arguments, scale=1, allocate=unwritten, **outputs):
        """Gives the outputs by name. Each is allocated, unless it is given as an array or None."""
        if self.inputs[-1].name == "scale":
            arguments = (*arguments, scale)
        sizes, words = {}, []
        for parameter, argument in zip(self.inputs, arguments, strict=True):
            sizes = dict(zip(parameter.shape, np.shape(argument), strict=False)) | sizes
            words.append(view(argument) if parameter.shape else parameter.element(argument))
        for parameter in self.outputs:
            if parameter.name not in outputs:
                shape = [int(sizes.get(size, size)) for size in parameter.shape]
                outputs[parameter.name] = allocate(shape, np.dtype(parameter.element))
            output = outputs[parameter.name]
            is_pointer = output is not None and not parameter.shape
            words.append(ctypes.c_void_p(output.ctypes.data) if is_pointer else view(output))
        if status := self.function(None, *words):
            raise KernelError(status, self.last_error(None).decode())
        return SimpleNamespace(**outputs)


def compile_library(spec, folder, *sources):
    """Makes a shared library of a spec's kernels, whose symbols start with `kernels_`."""
    shared = folder / "libkernels.so"
    winnow("lib", spec, "--name", "kernels", "-o", folder)
    archive = ["-Wl,--whole-archive", folder / "libkernels.a", "-Wl,--no-whole-archive"]
    options = ["-shared", "-fPIC", "-O2", f"-I{folder}", "-o", shared]
    execute("c++" if sources else "cc", *options, *sources, *archive, "-lm", "-lpthread")
    return shared


def load_kernels(shared):
    """Gives the kernels of a library from `compile_library`, by name."""
    library = ctypes.CDLL(shared)
    last_error = library.winnow_context_error
    last_error.restype = ctypes.c_char_p
    header = (shared.parent / "kernels.h").read_text()
    declarations = re.findall(r"Inputs:(.*?)Outputs(.*?)WinnowStatus kernels_(\w+)", header, re.S)
    kernels = {
        name: Kernel(library[f"kernels_{name}"], last_error, *map(parse_parameters, comments))
        for *comments, name in declarations
    }
    return SimpleNamespace(**kernels)
