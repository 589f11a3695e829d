"""Steps in curved spaces, on made-up graphs of the sizes of CS PhDs, Cora and WN18RR."""

import json
import statistics
from pathlib import Path

import numpy as np
from timing import Measurement, seconds_of

HERE = Path(__file__).resolve().parent
ENTITIES, RELATIONS, DIMENSIONS, BATCH, NEGATIVES = 40_943, 11, 32, 500, 50
# The title of each case, its spec, and the options that set how many steps Winnow times.
CASES = {
    "product": ("H5 x S5, all pairs of 1,025 nodes, f64", "product", "steps", 100),
    "hgcn": ("HGCN links, 2,708 nodes, 1,433 features", "hgcn", "steps", 500),
    "roth_training": ("RotH 32, 500 triples, 50 negatives each", "roth", "steps", 200),
    "roth_ranking": ("RotH 32, 1,000 rankings of 40,943 entities", "roth", "rankings", 10),
}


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
    save("hgcn", src=src, dst=dst, features=features, **matrices)

    sizes = {"train": 50 * BATCH, "valid": 1, "test": 500}
    limits = [ENTITIES, RELATIONS, ENTITIES]
    triples = {name: random.integers(limits, size=(size, 3)) for name, size in sizes.items()}
    entity = random.normal(0, 0.1, (ENTITIES, DIMENSIONS))
    rotation = random.normal(size=(2 * RELATIONS, DIMENSIONS))
    save("roth", entity=entity, rotation=rotation, zeros=np.zeros(ENTITIES), **triples)


def load(folder, name):
    return {path.stem: np.load(path) for path in (folder / name).iterdir()}


def with_winnow(folder, case):
    from toolchain import flags, winnow

    _, spec, option, count = CASES[case]
    out = folder / "out"

    def run(count):
        options = flags(folder=folder / spec, out=out, **{option: count})
        return seconds_of(lambda: winnow("run", HERE / f"geometry_{spec}.wn", *options))

    run(count)  # This one may compile.
    # The difference leaves out starting and reading.
    extra = [run(2 * count) - run(count) for _ in range(3)]
    result = json.loads((out / "metrics.json").read_text())[case]
    return Measurement(statistics.median(extra) / count, [np.array(result)])


def measure(folder, case, contender):
    if contender == "Winnow":
        return with_winnow(folder, case)
    import geometry_with_torch

    return getattr(geometry_with_torch, case)(folder, compiled=contender == "torch.compile")
