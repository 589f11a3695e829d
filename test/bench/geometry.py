"""Steps in curved spaces, on made-up graphs of the sizes of CS PhDs, Cora and WN18RR."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
from contest import Contest, job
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


CASES = [
    Case("H5 x S5, all pairs of 1,025 nodes, f64", "product", "product", "product", "steps", 100),
    Case("HGCN links, 2,708 nodes, 1,433 features", "hgcn", "hgcn", "even", "steps", 500),
    Case("HGCN links, 2,708 nodes with hubs", "hgcn", "hgcn", "hubs", "steps", 500),
    Case("RotH 32, 500 triples, 50 negatives each", "roth_training", "roth", "roth", "steps", 200),
    Case("RotH 32, 1,000 rankings of 40,943", "roth_ranking", "roth", "roth", "rankings", 10),
]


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


def with_winnow(folder, case):
    from toolchain import flags
    from with_winnow import seconds_of_each_turn

    spec, options = HERE / f"geometry_{case.spec}.wn", flags(folder=folder / case.problem)
    seconds, figures = seconds_of_each_turn(spec, options, case.option, case.count, folder / "out")
    return Measurement(seconds, [np.array(figures[case.function])])


def contests(folder, wanted):
    cases = [case for case in CASES if wanted(case.name)]
    if cases:
        write_problems(folder)
    for case in cases:
        function, problem = f"geometry_with_torch.{case.function}", folder / case.problem
        peers = {"PyTorch": job(function, problem, False)}
        peers["torch.compile"] = job(function, problem, True)
        yield Contest(case.name, "run", job("geometry.with_winnow", folder, case), peers)
