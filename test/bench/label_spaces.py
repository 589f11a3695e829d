"""Labels simulated votes in each space, with Winnow through the C API and with NumPy."""

import tempfile
from pathlib import Path

import numpy as np
from timing import median_seconds, seconds_of

SPEC = Path(__file__).with_suffix(".wn")
SIZES = [1000, 1_000_000]
HEADING = ["Space", "Items", "Winnow, ms", "NumPy, ms", "NumPy / Winnow", "Reading the votes, ms"]
HEADING += ["Winnow's error", "NumPy's error"]


def problems(items):
    """Each kernel's name, simulation and further arguments."""
    import simulated_labels as simulated

    random = np.random.default_rng(0)
    x = random.normal(size=(items, 10))
    numbers = simulated.vectors(random, x, width=1)
    numbers.truth, numbers.votes = numbers.truth[:, 0], numbers.votes[..., 0]
    numbers.distance = lambda a, b: (a - b) ** 2
    yield "numbers", numbers, []
    yield "vectors", simulated.vectors(random, x), []
    yield "orders", simulated.rankings(random, x, objects=5), []
    yield "points", simulated.points(random, x), []
    nodes = simulated.nodes(random, x)
    yield "nodes", nodes, [nodes.distance(*np.indices((31, 31)))]
    yield "graphs", simulated.graphs(random, x), []
    trees = simulated.trees(random, x)
    yield "trees", trees, [trees.options["offsets"]]
    yield "own", simulated.own_continuous(random, x), []


def narrow(array):
    return np.ascontiguousarray(array, np.float32 if array.dtype.kind == "f" else np.int32)


def measure(kernels, name, simulation, more):
    import label_spaces_with_numpy

    arguments = [narrow(array) for array in (simulation.votes, *more)]
    masked = np.nan_to_num(arguments[0], nan=-np.inf)
    call, outputs = getattr(kernels, name).bind(
        masked, *arguments[1:], result=narrow(0 * simulation.truth)
    )
    ours, labels = median_seconds(call), []
    peer = getattr(label_spaces_with_numpy, name)
    theirs = seconds_of(lambda: labels.append(peer(*arguments)))
    if theirs < 1:
        theirs = median_seconds(lambda: peer(*arguments))
    reading = median_seconds(arguments[0].view(np.int32).max)
    errors = [simulation.distance(y, simulation.truth).mean() for y in (outputs.result, labels[0])]
    times = [
        f"{1e3 * seconds:.3g}" if seconds < 0.1 else f"{1e3 * seconds:,.0f}"
        for seconds in (ours, theirs, reading)
    ]
    return [*times[:2], f"{theirs / ours:.1f}x", times[2], *(f"{error:.3f}" for error in errors)]


def rows():
    from kernels import compile_library, load_kernels

    with tempfile.TemporaryDirectory() as folder:
        kernels = load_kernels(compile_library(SPEC, Path(folder)))
    for items in SIZES:
        for name, *problem in problems(items):
            yield [name, f"{items:,}", *measure(kernels, name, *problem)]
