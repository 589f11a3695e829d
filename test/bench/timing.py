"""Times Python calls, and says what a contender hands back."""

import fcntl
import re
import statistics
import time
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

WARM_UP_SECONDS = 0.1
SAMPLING_SECONDS = 0.5
FEWEST_SAMPLES = 5
SLOW_SECONDS = 2
QUEUED_STEPS = 20
DEVICE_SAMPLING_SECONDS = 0.1


@dataclass
class Measurement:
    seconds: float
    results: list  # The arrays that contenders must agree on.
    figures: dict[str, str] = field(default_factory=dict)  # Others that are worth printing.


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
    return statistics.median(sample(call, duration, fewest=FEWEST_SAMPLES))


def megabytes(count):
    return {"MB": f"{count / 1e6:,.0f}"}


def memory_bytes(field):
    return 1024 * int(re.search(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())[1])


def seconds_and_result(call, after_first=lambda: None):
    """A slow call runs only once."""
    results = []
    first = seconds_of(lambda: results.append(call()))
    after_first()
    return first if first > SLOW_SECONDS else median_seconds(call), results[0]


def seconds_and_memory(call):
    """Also the peak memory that the first call adds, and its result."""
    Path("/proc/self/clear_refs").write_text("5")  # This forgets the peak so far.
    before, peaks = memory_bytes("VmRSS"), []
    seconds, result = seconds_and_result(call, lambda: peaks.append(memory_bytes("VmHWM")))
    return seconds, megabytes(peaks[0] - before), result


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
