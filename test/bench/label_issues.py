"""Flags wrong labels with Winnow and with cleanlab, from probabilities that are in memory."""

import multiprocessing
import os

import numpy as np
from contest import Contest, Work, job
from timing import Measurement, seconds_and_memory

ROWS = 1_000_000
CLASSES = 100
KERNEL = "export kernel flag(p: f32[N, K], y: class[N]) = label_issues(p, y)"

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


def with_winnow(folder):
    from kernels import compile_library, load_kernels

    (folder / "flag.wn").write_text(KERNEL)
    kernel = load_kernels(compile_library(folder / "flag.wn", folder)).flag
    return lambda p, y: kernel(p, y).result


def with_cleanlab(_folder):
    from cleanlab.filter import find_label_issues

    # Its workers inherit their input, but a spawned process would spawn them too.
    multiprocessing.set_start_method("fork", force=True)
    return lambda p, y: find_label_issues(y, p, n_jobs=len(os.sched_getaffinity(0)))


def measure(folder, prepare):
    """The memory leaves out cleanlab's worker processes."""
    flag = prepare(folder)
    p, y = np.load(folder / "p.npy"), np.load(folder / "y.npy")
    seconds, memory, flagged = seconds_and_memory(lambda: flag(p, y))
    return Measurement(seconds, flagged, memory)


def flags_agree(ours, theirs):
    return np.sum(ours != theirs) <= TIES * ours.sum()


def contests(folder, wanted):
    if wanted(name := f"label_issues, {ROWS}x{CLASSES}"):
        write_problem(folder)
        ours, theirs = (
            job("label_issues.measure", folder, x) for x in (with_winnow, with_cleanlab)
        )
        work, peers = Work(read=4 * ROWS * CLASSES), {"cleanlab": theirs}
        yield Contest(name, "C", ours, peers, work, flags_agree, needs_new_process=True)
