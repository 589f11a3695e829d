"""The least time that some work can take here: its bytes' or its operations', whichever is more."""

import ctypes
import os
import tempfile
from functools import cache
from pathlib import Path

import numpy as np
from timing import Measurement
from toolchain import execute

# Beyond this no cache helps, and time is in proportion to size.
MOST_BYTES = 1 << 30


@cache
def probes():
    with tempfile.TemporaryDirectory() as folder:
        options = ["-std=c++20", "-shared", "-fPIC", "-O2", "-march=native", "-fopenmp"]
        options += ["-o", "floors.so"]
        execute("c++", *options, Path(__file__).with_name("Floors.cpp"), cwd=folder)
        library = ctypes.CDLL(f"{folder}/floors.so")
    library.secondsToMove.argtypes = [ctypes.c_void_p, ctypes.c_size_t] * 2 + [ctypes.c_int]
    library.secondsToMove.restype = library.peakOperations.restype = ctypes.c_double
    return library


def cores():
    return len(os.sched_getaffinity(0))


def seconds_to_move(read, written):
    parts = -(-(read + written) // MOST_BYTES)
    source, target = (np.ones(size // parts, np.uint8) for size in (read, written))
    arrays = (source.ctypes.data, source.size, target.ctypes.data, target.size)
    return parts * min(probes().secondsToMove(*arrays, threads) for threads in {1, cores()})


@cache
def peak_operations():
    return max(probes().peakOperations(cores()) for _ in range(3))


def measure(work):
    moving = seconds_to_move(work.read, work.written) if work.read + work.written else 0
    return Measurement(max(moving, work.operations / peak_operations()), [])


def describe():
    bandwidth = MOST_BYTES / seconds_to_move(MOST_BYTES // 2, MOST_BYTES // 2)
    return f"{peak_operations() / 1e9:.0f} GFLOP/s in f32, {bandwidth / 1e9:.0f} GB/s in a copy"
