"""Winnow's side of the benchmarks."""

import ctypes
from functools import cache
from pathlib import Path

import numpy as np
from cases import KEEP, epoch_data
from interfaces import (
    command_for,
    figures_in,
    library_of,
    new_folder,
    seconds_of_each_turn,
    starter,
)
from kernels import load_kernels
from timing import Measurement
from toolchain import execute

HERE = Path(__file__).resolve().parent
EPOCH = HERE / "epoch.wn"
TIMED_EPOCHS = 2
CACHE_LINE = 64

DRIVER = f"""
#include "{HERE}/Driver.h"
#include "kernels.h"
double seconds;
decltype(&kernels_step) timedStep = bench::timed<kernels_step, seconds>;
"""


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
    folder = (shared := library_of(spec)).parent
    (folder / "driver.cpp").write_text(DRIVER)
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


def measure_epoch_of(command, epochs):
    """`command` starts a build of epoch.wn."""
    folder = new_folder()
    files = {"features": folder / "x.npy", "labels": folder / "y.npy"}
    for path, array in zip(files.values(), epoch_data(), strict=True):
        np.save(path, array)
    starter(command, **files, keep=KEEP, epochs=1, out=folder)()
    accuracy = figures_in(folder)["accuracy"]
    seconds = seconds_of_each_turn(command, "epochs", epochs, **files, keep=KEEP, out=folder)
    return Measurement(seconds, [accuracy])


def measure_epoch(interface):
    return measure_epoch_of(command_for(interface, EPOCH), TIMED_EPOCHS)
