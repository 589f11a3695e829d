"""A contest times one job with Winnow and with its peers, and finds its floor."""

import importlib
import multiprocessing
import sys
from collections import defaultdict
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, field

import numpy as np
from timing import Measurement


@dataclass(frozen=True)
class Job:
    """A call that gives a `Measurement`. Its module is imported only where it runs."""

    function: str
    arguments: tuple = ()

    def __call__(self):
        module, name = self.function.split(".")
        return getattr(importlib.import_module(module), name)(*self.arguments)


def job(function, *arguments):
    return Job(function, arguments)


def within(tolerance):
    """Results agree if each array is this close, as a share of its largest element."""
    return lambda ours, theirs: all(
        np.abs(a - b).max() <= tolerance * np.abs(b).max()
        for a, b in zip(ours, theirs, strict=True)
    )


@dataclass(frozen=True)
class Work:
    """What any implementation must do."""

    read: int = 0  # Bytes.
    written: int = 0
    operations: float = 0  # On f32; one on f64 counts twice.


@dataclass
class Contest:
    name: str
    interface: str
    ours: Job
    peers: dict[str, Job]
    work: Work | None = None
    agree: Callable[[list, list], bool] = field(default=within(1e-4))
    needs_new_process: bool = False  # For each job, which reads its peak memory or compiles.


@dataclass
class Outcome:
    contest: Contest
    ours: Measurement
    peers: dict[str, Measurement]
    floor: float | None


def fresh_process():
    return ProcessPoolExecutor(1, multiprocessing.get_context("spawn"))


class Referee:
    """Gives each contender a process of its own, so that their thread pools never meet."""

    def __init__(self, with_peers):
        self.with_peers = with_peers
        self.processes = defaultdict(fresh_process)
        self.measured = {}

    def measure(self, contender, job, is_fresh=False):
        if job not in self.measured:
            process = self.processes[contender] if not is_fresh else fresh_process()
            self.measured[job] = process.submit(job).result()
            if is_fresh:
                process.shutdown()
        return self.measured[job]

    def hold(self, contest):
        print(contest.name, file=sys.stderr)
        jobs = {"Winnow": contest.ours, **(contest.peers if self.with_peers else {})}
        # Neighbours may share a peer's job. Older results are large, and of no more use.
        self.measured = {job: seen for job, seen in self.measured.items() if job in jobs.values()}
        peers = {name: self.measure(name, x, contest.needs_new_process) for name, x in jobs.items()}
        ours = peers.pop("Winnow")
        for name, theirs in peers.items():
            if not contest.agree(ours.results, theirs.results):
                sys.exit(f"error: Winnow and {name} disagree on {contest.name}")
        floor = contest.work and self.measure("floor", job("floors.measure", contest.work)).seconds
        return Outcome(contest, ours, peers, floor)

    def close(self):
        for process in self.processes.values():
            process.shutdown()
