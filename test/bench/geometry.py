"""Steps in curved spaces, on made-up graphs of the sizes of CS PhDs, Cora and WN18RR."""

from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
from contest import Contest, Work, job
from gradients import Objective, gradients_agree
from interfaces import CALLS, PROGRAMS, command_for, figures_in, saved, seconds_of_each_turn
from paths import edges_with_hubs
from timing import Measurement

HERE = Path(__file__).resolve().parent
ENTITIES, RELATIONS, DIMENSIONS, BATCH, NEGATIVES = 40_943, 11, 32, 500, 50


class Case(NamedTuple):
    name: str
    function: str  # The peer's, and the figure that Winnow reports to match it.
    spec: str
    problem: str
    option: str  # It sets how many steps Winnow times.
    count: int
    work: Work


# Only the multiplications of each step, forwards and backwards, and Adam's pass over its state.
PAIRS = Work(read=8 * 1025**2, operations=1025**2 * 2 * 12 * 2 * 2)
LINKS = Work(operations=2 * 16 * (2 * 0.0127 * 2708 * 1433 + 4 * (2 * 4500 + 2708) + 3 * 2708 * 16))
TRIPLES = Work(read=3 * 4 * ENTITIES * DIMENSIONS, written=3 * 4 * ENTITIES * DIMENSIONS)
RANKS = Work(operations=2 * 1000 * ENTITIES * DIMENSIONS)
CASES = [
    Case(
        "H5 x S5, all pairs of 1,025 nodes, f64",
        "product",
        "product",
        "product",
        "steps",
        30,
        PAIRS,
    ),
    Case("HGCN links, 2,708 nodes, 1,433 features", "hgcn", "hgcn", "even", "steps", 200, LINKS),
    Case("HGCN links, 2,708 nodes with hubs", "hgcn", "hgcn", "hubs", "steps", 200, LINKS),
    Case(
        "RotH 32, 500 triples, 50 negatives each",
        "roth_training",
        "roth",
        "roth",
        "steps",
        100,
        TRIPLES,
    ),
    Case("RotH 32, 1,000 rankings of 40,943", "roth_ranking", "roth", "roth", "rankings", 4, RANKS),
]
UNSTATED = ", dimensions not stated"

# One gradient goes through every interface.
BALL = "mean(pair_losses(poincare_ball(D), x, detach(x), given, ratio_error_squared))"
BALL_NODES, BALL_DIMENSIONS, PAIRS_IN_ALL_TURNS = [65, 1025], 10, 5 * 10**7


def ball_problem(nodes):
    """Points, and the inverse squares of the lengths that they should have."""
    random = np.random.default_rng(0)
    weights = random.uniform(0.2, 2, (nodes, nodes)) * (1 - np.eye(nodes))
    return np.float32(random.normal(0, 0.12, (nodes, BALL_DIMENSIONS))), np.float32(weights)


def write_problems(folder):
    random = np.random.default_rng(0)

    def save(name, **arrays):
        (folder / name).mkdir()
        for key, array in arrays.items():
            kind = np.float32 if array.dtype.kind == "f" else np.int32
            np.save(folder / name / f"{key}.npy", array.astype(kind))

    places = random.normal(size=(1025, 4))
    lengths = np.linalg.norm(places[:, None] - places, axis=-1)
    save("product", lengths=lengths, first=random.normal(0, 0.4, (1025, 10)))

    ends = np.unique(np.sort(random.integers(2708, size=(4500, 2))), axis=0)
    src, dst = ends[ends[:, 0] != ends[:, 1]].T
    features = (random.random((2708, 1433)) < 0.0127) / 18
    matrices = {"w0": random.normal(size=(1433, 16)), "w1": random.normal(0, 0.3, (16, 16))}
    save("even", src=src, dst=dst, features=features, **matrices)
    src, dst = edges_with_hubs(random, 2708, 4500)
    save("hubs", src=src, dst=dst, features=features, **matrices)

    sizes = {"train": 50 * BATCH, "valid": 1, "test": 500}
    limits = [ENTITIES, RELATIONS, ENTITIES]
    triples = {name: random.integers(limits, size=(size, 3)) for name, size in sizes.items()}
    entity = random.normal(0, 0.1, (ENTITIES, DIMENSIONS))
    rotation = random.normal(size=(2 * RELATIONS, DIMENSIONS))
    save("roth", entity=entity, rotation=rotation, zeros=np.zeros(ENTITIES), **triples)


def with_winnow(folder, case, is_stated):
    text = (HERE / f"geometry_{case.spec}.wn").read_text()
    spec = saved(text if is_stated else text.replace("let dimensions", "param dimensions"))
    params = {"folder": folder / case.problem, "out": folder / "out"}
    seconds = seconds_of_each_turn(command_for("run", spec), case.option, case.count, **params)
    return Measurement(seconds, [np.array(figures_in(folder / "out")[case.function])])


def peers_for(function, problem):
    modes = {"PyTorch": False, "torch.compile": True}
    return {name: job(f"geometry_with_torch.{function}", problem, x) for name, x in modes.items()}


def in_ball(name, nodes):
    work = Work(read=4 * nodes**2, operations=2 * 2 * BALL_DIMENSIONS * nodes**2)
    arrays, turns = partial(ball_problem, nodes), PAIRS_IN_ALL_TURNS // nodes**2
    for interface, width in [*((x, BALL_DIMENSIONS) for x in CALLS + PROGRAMS), ("C", None)]:
        ours = job(
            "gradients.measure", interface, Objective(BALL, "f32[N, N]", width), arrays, turns
        )
        ending = "" if width else UNSTATED
        yield Contest(
            name + ending, interface, ours, peers_for("in_ball", nodes), work, gradients_agree
        )


def contests(folder, wanted):
    for nodes in BALL_NODES:
        if wanted(name := f"Poincaré ball of {BALL_DIMENSIONS}, all pairs of {nodes:,} nodes"):
            yield from in_ball(name, nodes)
    cases = [case for case in CASES if wanted(case.name)]
    if cases:
        write_problems(folder)
    for case in cases:
        peers = peers_for(case.function, folder / case.problem)
        for ending in ("", UNSTATED):
            ours = job("geometry.with_winnow", folder, case, not ending)
            yield Contest(case.name + ending, "run", ours, peers, case.work)
