"""Winnow's side of the benchmarks."""

import ctypes
import json
import statistics
import tempfile
from functools import cache
from pathlib import Path

import numpy as np
from cases import KEEP, epoch_data
from kernels import compile_library, load_kernels
from timing import (
    TIMED_EPOCHS,
    Measurement,
    seconds_of,
)
from toolchain import execute, flags, winnow

HERE = Path(__file__).resolve().parent
SCRATCH = tempfile.TemporaryDirectory()
CACHE_LINE = 64

DRIVER = f"""
#include "{HERE}/Driver.h"
#include "kernels.h"
double seconds;
decltype(&kernels_step) timedStep = bench::timed<kernels_step, seconds>;
"""


def new_folder():
    return Path(tempfile.mkdtemp(dir=SCRATCH.name))


def aligned(shape, element):
    """An array that starts on a cache line, as the peers' tensors do."""
    size = int(np.prod(shape)) * element.itemsize
    memory = np.zeros(size + CACHE_LINE, np.uint8)
    start = -memory.ctypes.data % CACHE_LINE
    return memory[start : start + size].view(element).reshape(shape)


def aligned_copy(array):
    copy = aligned(array.shape, array.dtype)
    copy[...] = array
    return copy


@cache
def timed_kernel(spec):
    folder = new_folder()
    (folder / "step.wn").write_text(spec)
    (folder / "driver.cpp").write_text(DRIVER)
    shared = compile_library(folder / "step.wn", folder)
    options = ["-std=c++20", "-shared", "-fPIC", "-O2", "-I.", "-o", "driver.so"]
    execute("c++", *options, "driver.cpp", shared, cwd=folder)
    driver = ctypes.CDLL(folder / "driver.so")
    kernel = load_kernels(shared).step
    timed = ctypes.c_void_p.in_dll(driver, "timedStep")
    kernel.plain.function, _ = kernel.runtime.describe(timed, kernel.inputs, kernel.outputs)
    return kernel, ctypes.c_double.in_dll(driver, "seconds")


def choose_outputs(kernel):
    """The names of the outputs that the peers give too, and the options that leave out others."""
    names = [output.name for output in kernel.outputs]
    wanted = [name for name in names if name.startswith(("loss", "gradient"))]
    return wanted, dict.fromkeys(name for name in names if name.startswith("row_losses"))


def measure_step(case):
    kernel, seconds = timed_kernel(case.spec())
    wanted, unwanted = choose_outputs(kernel)
    arguments = [aligned_copy(x) if np.ndim(x) else x for x in case.arguments()]
    outputs = kernel(*arguments, allocate=aligned, **unwanted)
    return Measurement(seconds.value, [getattr(outputs, name) for name in wanted])


def measure_epoch(program=None, epochs=TIMED_EPOCHS):
    """Times `program`, which is a build of epoch.wn, or else one for the CPU."""
    folder = new_folder()
    for name, array in zip(("x.npy", "y.npy"), epoch_data(), strict=True):
        np.save(folder / name, array)
    if not program:
        program = folder / "epoch"
        winnow("build", HERE / "epoch.wn", "-o", program)

    def run(epochs):
        options = flags(features="x.npy", labels="y.npy", keep=KEEP, epochs=epochs, out=".")
        return seconds_of(lambda: execute(program, *options, cwd=folder))

    run(1)
    accuracy = json.loads((folder / "metrics.json").read_text())["accuracy"]
    # The difference leaves out starting, reading and scoring.
    extra = [run(1 + epochs) - run(1) for _ in range(3)]
    return Measurement(statistics.median(extra) / epochs, [accuracy])


def seconds_of_each_turn(spec, options, option, count, out):
    """Runs a spec that repeats its work as often as `option` says. It also gives the figures."""

    def run(turns):
        return seconds_of(lambda: winnow("run", spec, *options, *flags(out=out, **{option: turns})))

    run(count)  # This one may compile.
    # The difference leaves out starting and reading.
    extra = [run(2 * count) - run(count) for _ in range(3)]
    return statistics.median(extra) / count, json.loads((out / "metrics.json").read_text())
