"""Labels simulated votes in each space, with Winnow and with NumPy."""

import sys
from pathlib import Path

import numpy as np
from contest import Contest, Work, job
from interfaces import CALLS, PROGRAMS, caller, seconds_of_process, starter
from timing import Measurement, median_seconds, seconds_and_result

SPEC = Path(__file__).with_suffix(".wn")
SIZES = [1000, 1_000_000]
SPACES = ["numbers", "vectors", "orders", "points", "nodes", "graphs", "trees", "own"]
PROGRAM = SPEC.with_stem("label_spaces_program")
# The further ways to label vectors: the end of the case's name, the interface and the kernel.
UNSTATED = ", sizes not stated"
MORE_WAYS = [("", "Python", "vectors"), (UNSTATED, "C", "any_vectors")]
MORE_WAYS += [(UNSTATED, interface, None) for interface in PROGRAMS]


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


def with_winnow(interface, folder, kernel, problem):
    _, votes, *more = load(problem)
    if interface in CALLS:
        votes = np.nan_to_num(votes, nan=-np.inf)
        call = caller(interface, folder / "libkernels.so", kernel, votes, *more)
        return Measurement(median_seconds(call), call())
    np.save(path := folder / "votes.npy", votes)
    seconds = seconds_of_process(interface, PROGRAM, votes=path, out=folder)
    return Measurement(seconds, np.load(folder / "labels.npy"))


def with_numpy(space, problem):
    label = job(f"label_spaces_with_numpy.{space}", *load(problem)[1:])
    return Measurement(*seconds_and_result(label))


def with_numpy_process(space, problem):
    """Starts, reads, labels and writes, as a program does."""
    script = f"""import sys; sys.path = {sys.path!r}
import numpy as np, label_spaces_with_numpy as peer
_, *arguments = (arrays := np.load(sys.argv[1])).files
np.save(sys.argv[2], peer.{space}(*map(arrays.get, arguments)))"""
    labels = problem.with_suffix(".npy")
    start = starter([sys.executable, "-c", script, problem, labels])
    return Measurement(median_seconds(start), np.load(labels))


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

            call = {"NumPy": job("label_spaces.with_numpy", space, problem)}
            process = {"NumPy's process": job("label_spaces.with_numpy_process", space, problem)}
            work = Work(read=votes.nbytes, written=truth.nbytes)
            for ending, interface, kernel in [("", "C", space), *MORE_WAYS * (space == "vectors")]:
                ours = job("label_spaces.with_winnow", interface, folder, kernel, problem)
                peers = call if interface in CALLS else process
                yield Contest(name + ending, interface, ours, peers, work, is_about_as_good)
