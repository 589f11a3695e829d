"""Labels simulated votes in each space, with Winnow through the C API and with NumPy."""

from pathlib import Path

import numpy as np
from contest import Contest, Work, job
from timing import Measurement, median_seconds, seconds_of

SPEC = Path(__file__).with_suffix(".wn")
SIZES = [1000, 1_000_000]
SPACES = ["numbers", "vectors", "orders", "points", "nodes", "graphs", "trees", "own"]


def narrow(array):
    return np.ascontiguousarray(array, np.float32 if array.dtype.kind == "f" else np.int32)


def simulate(space, items):
    """A simulation, and the arguments that follow its votes."""
    import simulated_labels as simulated

    random = np.random.default_rng(0)
    x = random.normal(size=(items, 10))
    if space == "numbers":
        numbers = simulated.vectors(random, x, width=1)
        numbers.truth, numbers.votes = numbers.truth[:, 0], numbers.votes[..., 0]
        numbers.distance = lambda a, b: (a - b) ** 2
        return numbers, []
    if space == "orders":
        return simulated.rankings(random, x, objects=5), []
    drawn = getattr(simulated, "own_continuous" if space == "own" else space)(random, x)
    if space == "nodes":
        return drawn, [drawn.distance(*np.indices((31, 31)))]
    return drawn, [drawn.options["offsets"]] if space == "trees" else []


def load(problem):
    with np.load(problem) as arrays:
        return list(arrays.values())


def with_winnow(folder, space, problem):
    from kernels import load_kernels

    truth, votes, *more = load(problem)
    kernel = getattr(load_kernels(folder / "libkernels.so"), space)
    call, outputs = kernel.bind(np.nan_to_num(votes, nan=-np.inf), *more, result=0 * truth)
    return Measurement(median_seconds(call), outputs.result)


def with_numpy(space, problem):
    label = job(f"label_spaces_with_numpy.{space}", *load(problem)[1:])
    labels = []
    first = seconds_of(lambda: labels.append(label()))
    return Measurement(first if first > 1 else median_seconds(label), labels[0])


def contests(folder, wanted):
    from kernels import compile_library

    for items in SIZES:
        for space in SPACES:
            if not wanted(name := f"distance_model, {space}, {items:,} items"):
                continue
            if not (folder / "libkernels.so").exists():
                compile_library(SPEC, folder)
            drawn, more = simulate(space, items)
            truth, votes, *more = map(narrow, (drawn.truth, drawn.votes, *more))
            np.savez(problem := folder / f"{space}{items}.npz", truth, votes, *more)

            def is_about_as_good(ours, theirs, drawn=drawn):
                errors = [drawn.distance(labels, drawn.truth).mean() for labels in (ours, theirs)]
                return errors[0] <= 1.1 * errors[1]

            ours = job("label_spaces.with_winnow", folder, space, problem)
            peers = {"NumPy": job("label_spaces.with_numpy", space, problem)}
            work = Work(read=votes.nbytes, written=truth.nbytes)
            yield Contest(name, "C", ours, peers, work, is_about_as_good)
