"""Winnow's side of the GPU benchmarks. Its times include the call from Python."""

from functools import cache

import numpy as np
import with_winnow
from compiled import library, program
from devices import DEVICES
from kernels import load_kernels
from timing import Measurement, queued_seconds

EPOCH = with_winnow.EPOCH
# Enough that they outweigh the variation in opening a device.
TIMED_EPOCHS = 40
# Several times a GPU's cache.
COPIED_BYTES = 512 << 20


@cache
def device_for(target):
    return DEVICES[target]()


def measure_copy(target):
    """The device's name, and the bytes that a copy reads and writes in a second."""
    device = device_for(target)
    source, destination = (device.upload(np.ones(COPIED_BYTES, bool)) for _ in range(2))
    seconds = queued_seconds(lambda: device.copy(source, destination), device.wait)
    return device.name, 2 * COPIED_BYTES / seconds


def measure_step(case, target, captured=False):
    device = device_for(target)
    kernel = load_kernels(library(case.spec(), target)).step
    wanted, unwanted = with_winnow.choose_outputs(kernel)
    call, outputs = device.bind(kernel, *case.arguments(), **unwanted)
    call()
    seconds = queued_seconds(device.capture(kernel, call).replay if captured else call, device.wait)
    device.finish(kernel)
    return Measurement(seconds, [device.download(getattr(outputs, name)) for name in wanted])


def measure_epoch(target):
    return with_winnow.measure_epoch_of([program(EPOCH, target)], TIMED_EPOCHS)
