"""Calls exported kernels on NumPy arrays, knowing only what their C header says."""

import ctypes
import fcntl
import re
import shutil
from dataclasses import dataclass
from types import SimpleNamespace

import numpy as np
from toolchain import BUILD, ROOT, default_target, execute, winnow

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
    "F16": np.float16,
    "BF16": np.uint16,  # NumPy has no such type, so these are its bits.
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


def describe(array):
    element = list(ELEMENTS.values()).index(array.dtype)
    strides = tuple(stride // array.itemsize for stride in array.strides)
    return WinnowArray(array.ctypes.data, element, array.ndim, array.shape, strides)


def view(array):
    """Takes None, a NumPy array, or an array elsewhere that carries its own `description`."""
    if array is None:
        return None
    return ctypes.byref(describe(array) if isinstance(array, np.ndarray) else array.description)


@dataclass
class Parameter:
    name: str
    shape: list[str]  # Empty for a scalar.
    element: type
    is_array: bool  # On a GPU, a scalar output is too.


def parse_parameters(comment):
    lines = re.findall(r"\*   (\w+): (\[.*?\] of WINNOW_)?(\w+)", comment)
    return [
        Parameter(name, re.findall(r"\w+", shape.partition("]")[0]), ELEMENTS[element], True)
        if shape
        else Parameter(name, [], SCALARS[element], False)
        for name, shape, element in lines
    ]


def unwritten(shape, element):
    """An array of values that no kernel gives, so that an element which is left out shows."""
    return np.full(shape, np.nan if np.issubdtype(element, np.floating) else -99).astype(element)


def check_status(library, status):
    if status:
        raise KernelError(status, library.winnow_context_error(None).decode())


@dataclass
class Kernel:
    function: object
    library: ctypes.CDLL
    inputs: list[Parameter]
    outputs: list[Parameter]

    def __call__(self, *arguments, **options):
        call, outputs = self.bind(*arguments, **options)
        call()
        return outputs

    def bind(self, *arguments, scale=1, allocate=unwritten, **outputs):
        """Gives a function that makes the call, and the outputs that it writes, by name.

        Each output is allocated, unless it is given as an array or None.
        """
        if self.inputs[-1].name == "scale":
            arguments = (*arguments, scale)
        sizes, words = {}, []
        for parameter, argument in zip(self.inputs, arguments, strict=True):
            sizes = dict(zip(parameter.shape, np.shape(argument), strict=False)) | sizes
            words.append(view(argument) if parameter.is_array else parameter.element(argument))
        for parameter in self.outputs:
            if parameter.name not in outputs:
                shape = [int(sizes.get(size, size)) for size in parameter.shape]
                outputs[parameter.name] = allocate(shape, np.dtype(parameter.element))
            output = outputs[parameter.name]
            is_pointer = output is not None and not parameter.is_array
            words.append(ctypes.c_void_p(output.ctypes.data) if is_pointer else view(output))

        def call():
            check_status(self.library, self.function(None, *words))

        call.arrays = (arguments, outputs)  # `words` only points to them.
        return call, SimpleNamespace(**outputs)


def make_library(spec, folder, target):
    """Runs `winnow lib`. The result for a spec of this project is kept until its inputs change."""
    target = target or default_target()
    if not spec.is_relative_to(ROOT):
        winnow("lib", spec, "--name", "kernels", "-o", folder, target=target)
        return
    kept = BUILD / "test" / "libraries" / target / spec.relative_to(ROOT)
    inputs = sorted([*spec.parent.glob("*.wn"), *(BUILD / "lib" / "winnow").rglob("*")])
    stamp = "".join(f"{path} {path.stat().st_mtime_ns}\n" for path in inputs if path.is_file())
    kept.mkdir(parents=True, exist_ok=True)
    with (kept / "inputs").open("a+") as record:
        fcntl.flock(record, fcntl.LOCK_EX)
        record.seek(0)
        if record.read() != stamp:
            record.truncate(0)
            winnow("lib", spec, "--name", "kernels", "-o", kept, target=target)
            record.write(stamp)
        shutil.copytree(kept, folder, dirs_exist_ok=True)


def compile_library(spec, folder, *sources, target=None):
    """Makes a shared library of a spec's kernels, whose symbols start with `kernels_`."""
    shared = folder / "libkernels.so"
    make_library(spec, folder, target)
    archive = ["-Wl,--whole-archive", folder / "libkernels.a", "-Wl,--no-whole-archive"]
    options = ["-shared", "-fPIC", "-O2", f"-I{folder}", "-o", shared]
    execute("c++" if sources else "cc", *options, *sources, *archive, "-ldl", "-lm", "-lpthread")
    return shared


def load_kernels(shared):
    """Gives the kernels of a library from `compile_library`, by name."""
    library = ctypes.CDLL(shared)
    library.winnow_context_error.restype = ctypes.c_char_p
    header = (shared.parent / "kernels.h").read_text()
    declarations = re.findall(r"Inputs:(.*?)Outputs(.*?)WinnowStatus kernels_(\w+)", header, re.S)
    kernels = {
        name: Kernel(library[f"kernels_{name}"], library, *map(parse_parameters, comments))
        for *comments, name in declarations
    }
    return SimpleNamespace(**kernels)
