"""Calls kernels through the Python package, on memory that the tests lay out themselves."""

import fcntl
import shutil
from types import SimpleNamespace

import numpy as np
from toolchain import BUILD, ROOT, default_target, winnow
from winnow import Error, Library, View
from winnow.abi import ELEMENTS
from winnow.frameworks import TYPE_NAMES

KernelError = Error
# NumPy has no bfloat16, so tests hold its bits.
DTYPES = TYPE_NAMES | {"bf16": "uint16", "i64": "int64"}


def describe(array):
    [element] = (element for element, dtype in DTYPES.items() if dtype == array.dtype)
    strides = tuple(stride // array.itemsize for stride in array.strides)
    return View(array.ctypes.data, ELEMENTS.index(element), array.ndim, array.shape, strides)


def lend(array):
    """Also takes what DLPack cannot: the bits of bfloat16, and an array with a `description`."""
    if isinstance(array, np.ndarray) and array.dtype == DTYPES["bf16"]:
        return describe(array)
    return getattr(array, "description", array)


def unwritten(shape, element):
    """An array of values that no kernel gives, so that an element which is left out shows."""
    return np.full(shape, np.nan if np.issubdtype(element, np.floating) else -99).astype(element)


class Kernel:
    def __init__(self, plain):
        self.plain = plain
        self.runtime, self.inputs, self.outputs = plain.runtime, plain.inputs, plain.outputs

    def __call__(self, *arguments, **options):
        call, outputs = self.bind(*arguments, **options)
        call()
        return outputs

    def bind(self, *arguments, scale=1, allocate=unwritten, **outputs):
        """Gives a function that makes the call, and the outputs that it writes, by name.

        Each output is allocated, unless it is given as an array or None.
        """

        def lend_new(output, shape):
            outputs[output.name] = allocate(shape, np.dtype(DTYPES[output.element]))
            return lend(outputs[output.name])

        inputs = [*map(lend, arguments), *[scale] * len(self.plain.defaults)]
        call = self.plain.bind(inputs, {name: lend(x) for name, x in outputs.items()}, lend_new)
        call.arrays = (arguments, outputs)  # A description only points to its array.
        return call, SimpleNamespace(**outputs)


def make_library(spec, folder, target):
    """Runs `winnow lib`. The result for a spec of this project is kept until its inputs change."""
    target = target or default_target()
    if not spec.is_relative_to(ROOT):
        winnow("lib", spec, "--shared", "--name", "kernels", "-o", folder, target=target)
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
            winnow("lib", spec, "--shared", "--name", "kernels", "-o", kept, target=target)
            record.write(stamp)
        shutil.copytree(kept, folder, dirs_exist_ok=True)


def compile_library(spec, folder, target=None):
    """Makes a shared library of a spec's kernels, whose symbols start with `kernels_`."""
    make_library(spec, folder, target)
    return folder / "libkernels.so"


def load_kernels(shared):
    """Gives the kernels of a library from `compile_library`, by name."""
    return SimpleNamespace(**{kernel.name: Kernel(kernel) for kernel in Library(shared)})
