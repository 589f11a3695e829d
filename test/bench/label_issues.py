"""Flags wrong labels with Winnow and with cleanlab."""

import multiprocessing
import os
from pathlib import Path

import numpy as np
from contest import Contest, Work, job
from interfaces import CALLS, PROGRAMS, caller, seconds_of_process
from timing import Measurement, seconds_and_memory

ROWS = 1_000_000
CLASSES = 100
SPEC = Path(__file__).with_suffix(".wn")

# The share of the flags that may differ. Counts are rounded to keep their total, and cleanlab
# leaves the choice among equal remainders to an unstable sort.
TIES = 0.02


def write_problem(folder):
    """A fairly good model's probabilities, and labels of which a fifth are drawn at random."""
    random = np.random.default_rng(0)
    truth = random.integers(CLASSES, size=ROWS, dtype=np.int32)
    p = random.standard_normal((ROWS, CLASSES), np.float32)
    p[np.arange(ROWS), truth] += 4
    np.exp(p, out=p)
    p /= p.sum(axis=1, keepdims=True)
    np.save(folder / "p.npy", p)
    np.save(folder / "y.npy", np.where(random.random(ROWS) < 0.2, random.permutation(truth), truth))


def with_cleanlab(p, y):
    from cleanlab.filter import find_label_issues

    # Its workers inherit their input, but a spawned process would spawn them too.
    multiprocessing.set_start_method("fork", force=True)
    return lambda: find_label_issues(y, p, n_jobs=len(os.sched_getaffinity(0)))


def measure(contender, folder):
    """`contender` is an interface or cleanlab, whose memory leaves out its worker processes."""
    if contender in PROGRAMS:
        seconds = seconds_of_process(contender, SPEC, folder=folder)
        return Measurement(seconds, np.load(folder / "flags.npy"))
    arrays = np.load(folder / "p.npy"), np.load(folder / "y.npy")
    if contender in CALLS:
        flag = caller(contender, folder / "libkernels.so", "flag", *arrays)
    else:
        flag = with_cleanlab(*arrays)
    seconds, memory, flagged = seconds_and_memory(flag)
    return Measurement(seconds, flagged, memory)


def flags_agree(ours, theirs):
    return np.sum(ours != theirs) <= TIES * ours.sum()


def contests(folder, wanted):
    from kernels import compile_library

    if wanted(name := f"label_issues, {ROWS}x{CLASSES}"):
        write_problem(folder)
        compile_library(SPEC, folder)
        work = Work(read=4 * ROWS * CLASSES)
        peers = {"cleanlab": job("label_issues.measure", "cleanlab", folder)}
        for interface in CALLS + PROGRAMS:
            ours = job("label_issues.measure", interface, folder)
            yield Contest(name, interface, ours, peers, work, flags_agree, needs_new_process=True)
