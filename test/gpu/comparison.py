"""Compares a spec's kernels on a device with the same kernels on the CPU."""

import numpy as np
from compiled import library
from kernels import load_kernels
from numpy.testing import assert_allclose, assert_array_equal

# Each is relative to the largest element of an output. For 16 bits, it is one rounding.
TOLERANCES = {"float64": 1e-12, "float32": 2e-5, "float16": 2**-10, "uint16": 2**-7}


def widen(array):
    is_bf16 = array.dtype == np.uint16
    return (array.astype(np.uint32) << 16).view(np.float32) if is_bf16 else array.astype(float)


def assert_same_outputs(actual, expected):
    for name, wanted in vars(expected).items():
        if tolerance := TOLERANCES.get(wanted.dtype.name):
            bound = tolerance * np.abs(widen(wanted)).max(initial=0)
            given = widen(getattr(actual, name))
            assert_allclose(given, widen(wanted), 0, bound, equal_nan=False, err_msg=name)
        else:
            assert_array_equal(getattr(actual, name), wanted, name)


class Twins:
    def __init__(self, spec, device):
        self.device = device
        self.cpu, self.gpu = (load_kernels(library(spec, x)) for x in ("cpu", device.target))

    def on_cpu(self, kernel, *arguments):
        return getattr(self.cpu, kernel)(*arguments)

    def on_gpu(self, kernel, *arguments):
        return self.device.run(getattr(self.gpu, kernel), *arguments)

    def check(self, kernel, *arguments):
        assert_same_outputs(self.on_gpu(kernel, *arguments), self.on_cpu(kernel, *arguments))
