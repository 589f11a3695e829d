"""Times Python calls, and says what a contender hands back."""

import fcntl
import statistics
import time
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path

WARM_UP_SECONDS = 0.1
SAMPLING_SECONDS = 0.5
TIMED_EPOCHS = 5
QUEUED_STEPS = 20
DEVICE_SAMPLING_SECONDS = 0.1


@dataclass
class Measurement:
    seconds: float
    results: list  # The arrays that contenders must agree on.


def seconds_of(call):
    start = time.perf_counter()
    call()
    return time.perf_counter() - start


def sample(call, duration, fewest):
    samples = []
    deadline = time.perf_counter() + duration
    while len(samples) < fewest or time.perf_counter() < deadline:
        samples.append(seconds_of(call))
    return samples


def median_seconds(call, duration=SAMPLING_SECONDS):
    call()  # This one may compile.
    sample(call, duration * WARM_UP_SECONDS / SAMPLING_SECONDS, fewest=1)
    return statistics.median(sample(call, duration, fewest=TIMED_EPOCHS))


@cache
def device_lock():
    return Path(__file__).open()


@contextmanager
def sharing_device():
    """Lets processes prepare side by side. `queued_seconds` waits until it has the device alone."""
    fcntl.flock(device_lock(), fcntl.LOCK_SH)
    try:
        yield
    finally:
        fcntl.flock(device_lock(), fcntl.LOCK_UN)


def queued_seconds(step, wait):
    """The time of each step on a device, when several are queued before one wait."""

    def queue():
        for _ in range(QUEUED_STEPS):
            step()
        wait()

    queue()
    fcntl.flock(device_lock(), fcntl.LOCK_EX)
    return median_seconds(queue, DEVICE_SAMPLING_SECONDS) / QUEUED_STEPS
