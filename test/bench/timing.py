"""Times Python calls, and says what a contender hands back."""

import statistics
import time
from dataclasses import dataclass

WARM_UP_SECONDS = 0.1
SAMPLING_SECONDS = 0.5
TIMED_EPOCHS = 5
QUEUED_STEPS = 20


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


def median_seconds(call):
    call()  # This one may compile.
    sample(call, WARM_UP_SECONDS, fewest=1)
    return statistics.median(sample(call, SAMPLING_SECONDS, fewest=TIMED_EPOCHS))


def queued_seconds(step, wait):
    """The time of each step on a device, when several are queued before one wait."""

    def queue():
        for _ in range(QUEUED_STEPS):
            step()
        wait()

    return median_seconds(queue) / QUEUED_STEPS
