"""Shortest paths in a graph with hubs, with Winnow and with SciPy."""

from pathlib import Path

import numpy as np
from contest import Contest, Work, job
from interfaces import PROGRAMS, command_for, figures_in, seconds_of_each_turn
from timing import Measurement, median_seconds

SPEC = Path(__file__).with_suffix(".wn")
NODES, EDGES, SOURCES = 20_000, 100_000, 256


def edges_with_hubs(random, nodes, count):
    """Distinct edges that join all the nodes. The chance of being an end follows Zipf's law."""
    later = np.concatenate([np.arange(1, nodes), random.integers(1, nodes, count - nodes)])
    earlier = (later ** random.random(len(later))).astype(int) - 1
    return np.unique([earlier, later], axis=1).astype(np.int32)


def problem(is_weighted):
    random = np.random.default_rng(0)
    src, dst = edges_with_hubs(random, NODES, EDGES)
    weight = random.uniform(1, 9, len(src)) if is_weighted else np.ones(len(src))
    return src, dst, weight, random.choice(NODES, SOURCES, replace=False).astype(np.int32)


def with_winnow(interface, folder, is_weighted):
    names = ["src", "dst", "weight", "sources"]
    for name, array in zip(names, problem(is_weighted), strict=True):
        np.save(folder / f"{name}.npy", array)
    seconds = seconds_of_each_turn(
        command_for(interface, SPEC), "turns", 2, folder=folder, out=folder
    )
    return Measurement(seconds, [np.array(figures_in(folder)["mean_length"])])


def with_scipy(is_weighted):
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import dijkstra

    src, dst, weight, sources = problem(is_weighted)
    graph = csr_array((weight, (src, dst)), (NODES, NODES))

    def paths():
        return dijkstra(graph, directed=False, indices=sources, unweighted=not is_weighted).mean()

    return Measurement(median_seconds(paths), [np.array(paths())])


def contests(folder, wanted):
    for is_weighted, kind in enumerate(["unweighted", "weighted"]):
        if wanted(name := f"Paths from {SOURCES} of {NODES:,} nodes, with hubs, {kind}"):
            peers = {"SciPy": job("paths.with_scipy", is_weighted)}
            for interface in PROGRAMS:
                ours = job("paths.with_winnow", interface, folder, is_weighted)
                yield Contest(name, interface, ours, peers, Work(written=8 * SOURCES * NODES))
