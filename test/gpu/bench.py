"""Times Winnow on a GPU beside PyTorch, torch.compile and JAX, and prints the times as Markdown."""

import argparse
import importlib
import importlib.util
import multiprocessing
import os
import re
import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np

sys.path.insert(1, str(Path(__file__).resolve().parents[1] / "bench"))
sys.path.insert(1, str(Path(__file__).resolve().parents[1] / "python"))

from cases import SHAPES, STEPS, Case
from devices import DEVICES
from on_device import measure_copy
from table import figure, print_table
from timing import sharing_device

LARGE_SHAPES = [(8 << 20, 10), (1 << 20, 100), (128 << 10, 1000)]
CASES = [
    Case(step, *shape, True)
    for step in STEPS
    # On a GPU, selection within each class compares all pairs of rows.
    for shape in SHAPES + ([] if step.name == "per_class" else LARGE_SHAPES)
]
SMALL_CASES = "^(gce|coteaching) 128x10$"

COMPARED_ROWS = 4096
# Where two losses all but tie at the cut, contenders may keep different rows.
TOLERANCE, ROWS_THAT_MAY_DIFFER = 1e-3, 2
# Each contender draws its own weights and batches, so their accuracies are only close.
EPOCH_TOLERANCE = 0.1


def parse_options():
    parser = argparse.ArgumentParser(prog="./run bench", description=__doc__)
    parser.add_argument("--gpu", choices=list(DEVICES), required=True, help=argparse.SUPPRESS)
    parser.add_argument("--only", default="", help="a pattern for the cases, such as gce or epoch")
    parser.add_argument("--no-peers", action="store_true", help="time Winnow alone")
    parser.add_argument("--small", action="store_const", const=SMALL_CASES, dest="only")
    return parser.parse_args()


def jax_backend():
    return importlib.util.find_spec("jax") and importlib.import_module("jax").default_backend()


def measure(module, function, *arguments, **options):
    with sharing_device():
        measurement = getattr(importlib.import_module(module), function)(*arguments, **options)
    measurement.results = [np.atleast_2d(x)[:COMPARED_ROWS] for x in measurement.results]
    return measurement


class Worker:
    """A process for one contender, so that its libraries and its faults touch no other."""

    def __init__(self, module, **options):
        self.module, self.options = module, options
        self.start()

    def start(self):
        self.process = ProcessPoolExecutor(1, multiprocessing.get_context("spawn"))

    def submit(self, function, *arguments):
        return self.process.submit(measure, self.module, function, *arguments, **self.options)

    def collect(self, job):
        if job.exception():
            self.process.shutdown()
            self.start()
        return job.result()


def choose_contenders(target, with_peers):
    """Gives Winnow's workers and the peers', by name. The peers have no OpenCL, and use the CPU."""
    on_cuda = target == "cuda"
    ours, peers = {"Winnow": Worker("on_device", target=target)}, {}
    if on_cuda:
        ours["Winnow, captured"] = Worker("on_device", target=target, captured=True)
    if with_peers:
        device = "cuda" if on_cuda else "cpu"
        peers["PyTorch"] = Worker("with_torch", device=device)
        peers["torch.compile"] = Worker("with_torch", device=device, compiled=True)
        if on_cuda:
            peers["with CUDA graphs"] = Worker(
                "with_torch", device=device, compiled=True, graphs=True
            )
        jax = Worker("with_jax")
        if jax.process.submit(jax_backend).result() == ("gpu" if on_cuda else "cpu"):
            peers["JAX"] = jax
        else:
            print("JAX is left out: it is not installed, or it does not use the device.")
    return ours, peers


def agree(ours, theirs, tolerance):
    for a, b in zip(ours.results, theirs.results, strict=True):
        is_close = (np.abs(a - b) <= tolerance * np.abs(b).max()).all(1)
        if (~is_close).sum() > (ROWS_THAT_MAY_DIFFER if len(a) > 1 else 0):
            return False
    return True


class Contest:
    def __init__(self, ours, peers):
        self.ours, self.peers = ours, peers
        self.problems = []

    def time(self, workers, name, tolerance, *job, together):
        """Gives the seconds of each worker that runs the job and agrees with the first that did."""
        measurements = {}
        started = {worker: worker.submit(*job) for worker in workers.values() if together}
        for contender, worker in workers.items():
            try:
                measurement = worker.collect(started.get(worker) or worker.submit(*job))
            except Exception as error:  # The other figures are still worth having.
                self.problems.append(f"{contender} failed on {name}: {error!r}")
                continue
            first, expected = next(iter(measurements.items()), (contender, measurement))
            if agree(expected, measurement, tolerance):
                measurements[contender] = measurement
            else:
                self.problems.append(f"{first} and {contender} disagree on {name}")
        return {contender: x.seconds for contender, x in measurements.items()}

    def cells(self, workers, times, unit):
        """Each worker's time, and then the fastest peer's over Winnow's."""
        fastest = min((times[peer] for peer in self.peers if peer in times), default=None)
        ratio = f"{fastest / times['Winnow']:.2f}x" if fastest and "Winnow" in times else "-"
        return [figure(times[x] / unit) if x in times else "failed" for x in workers] + [ratio]

    def steps(self, cases, bandwidth):
        workers = self.ours | self.peers
        ratios = ["Fastest peer / Winnow", "Share of copy bandwidth"]
        print_table(["Value and gradient, µs", *workers, *ratios], [])
        for case in cases:
            times = self.time(workers, case.name, TOLERANCE, "measure_step", case, together=True)
            # Each f32 logit is read and its gradient written, and each i64 label is read.
            moved = case.rows * (2 * 4 * case.classes * len(case.step.models) + 8)
            share = f"{moved / times['Winnow'] / bandwidth:.0%}" if "Winnow" in times else "-"
            row = [case.name, *self.cells(workers, times, 1e-6), share]
            print("|", " | ".join(row), "|", flush=True)

    def epoch(self):
        workers = {"Winnow": self.ours["Winnow"]} | self.peers
        times = self.time(workers, "the epoch", EPOCH_TOLERANCE, "measure_epoch", together=False)
        row = ["An epoch of co-teaching", *self.cells(workers, times, 1e-3)]
        print_table(["Whole job, ms", *workers, "Fastest peer / Winnow"], [row])


def main():
    options = parse_options()
    cases = [case for case in CASES if re.search(options.only, case.name)]
    has_epoch = re.search(options.only, "epoch")
    if not (cases or has_epoch):
        sys.exit("error: no case has that name")

    os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"
    contest = Contest(*choose_contenders(options.gpu, not options.no_peers))
    with sharing_device():
        name, bandwidth = measure_copy(options.gpu)
    print(f"{name}: a copy reads and writes {figure(bandwidth / 1e9)} GB/s. Times are medians.")
    if cases:
        contest.steps(cases, bandwidth)
    if has_epoch:
        contest.epoch()
    sys.exit("\n".join(f"error: {problem}" for problem in contest.problems) or None)


if __name__ == "__main__":
    main()
