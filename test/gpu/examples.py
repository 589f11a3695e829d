"""Finds the examples, and makes small inputs for them from their options."""

import gzip
import re

import numpy as np
import simulated_labels
from compiled import program, stored
from graphs import write_communities, write_triples
from kernels import DTYPES
from toolchain import EXAMPLES, execute, flags, winnow

SPECS = {spec: spec.read_text() for spec in sorted(EXAMPLES.rglob("*.wn"))}
IMPORTED = {
    (spec.parent / name).resolve()
    for spec, text in SPECS.items()
    for name in re.findall(r'^import "(.*)"', text, re.M)
}
LIBRARIES = [spec for spec, text in SPECS.items() if re.search("^export ", text, re.M)]
PROGRAMS = [spec for spec in SPECS if spec not in IMPORTED and spec not in LIBRARIES]

CLASSES, PIXELS, TEST_ROWS, SOURCES = 10, (28, 28), 500, 7
ONE_BATCH, MANY_BATCHES = 100, 2000

# The file in `write_inputs` that serves for an option. An example that needs another adds it.
FILES = {
    "comments": "comments.csv",
    "data": ".",
    "features": "features.npy",
    "labels": "labels.npy",
    "probabilities": "probabilities.npy",
    "test-features": "test-features.npy",
    "votes": "votes.npy",
    "edges": "edges.csv",
    "embeddings": "features.npy",
    "known": "labels.npy",
    "links": "links.csv",
    "new-embeddings": "features.npy",
    "new-votes": "votes.npy",
    "node-labels": "node_labels.csv",
    "node-split": "node_split.csv",
    "parents": "parents.npy",
    "saved": "label_model.safetensors",
    "scene-votes": "votes.npy",
    "table": EXAMPLES / "questions.csv",
    "test-labels": "t10k-labels-idx1-ubyte.gz",
    "window-votes": "votes.npy",
    "offsets": "trees-offsets.npy",
    "orders": "rankings-truth.npy",
    "parses": "parses.conllu",
    "points": "points-truth.npy",
    "targets": "vectors-truth.npy",
}


def name_of(spec):
    return str(spec.relative_to(EXAMPLES))


def write_inputs(folder, rows):
    """Images that a network can learn from, with a fifth of their training labels flipped."""
    random = np.random.default_rng(0)
    centres = random.normal(0, 1, (CLASSES, np.prod(PIXELS)))

    def simulate(count):
        truth = random.permutation(count) % CLASSES
        return centres[truth] + random.normal(0, 2, centres[truth].shape), truth

    def write_idx(name, array):
        header = bytes([0, 0, 8, array.ndim]) + np.array(array.shape, ">u4").tobytes()
        (folder / name).write_bytes(gzip.compress(header + array.astype(np.uint8).tobytes()))

    def as_images(x):
        return np.clip(50 * x, 0, 255).reshape(-1, *PIXELS)

    (x, truth), (test_x, test_truth) = simulate(rows), simulate(TEST_ROWS)
    write_idx("train-images-idx3-ubyte.gz", as_images(x))
    write_idx("t10k-images-idx3-ubyte.gz", as_images(test_x))
    write_idx("t10k-labels-idx1-ubyte.gz", test_truth)
    np.save(folder / FILES["labels"], (truth + (random.random(rows) < 0.2)) % CLASSES)
    np.save(folder / FILES["features"], x[:, :64].astype(np.float32))
    np.save(folder / FILES["test-features"], test_x[:, :64].astype(np.float32))
    odds = np.exp(4 * np.eye(CLASSES)[truth] + random.normal(0, 1, (rows, CLASSES)))
    np.save(folder / FILES["probabilities"], (odds / odds.sum(1)[:, None]).astype(np.float32))
    votes = (truth[:, None] + (random.random((rows, SOURCES)) < 0.2)) % CLASSES
    np.save(folder / FILES["votes"], np.where(random.random(votes.shape) < 0.3, -1, votes))
    np.save(folder / FILES["parents"], np.full(CLASSES, -1))
    write_communities(folder, nodes=ONE_BATCH)
    write_triples(folder)
    (folder / FILES["comments"]).write_text("id,text\n1,nice song\n2,please see http://a.bc\n")
    winnow("run", EXAMPLES / "label_model.wn", *flags(votes=folder / FILES["votes"], out=folder))
    write_ballots(folder, random, rows)
    write_network(folder)


def write_network(folder):
    files = {name: folder / FILES[name] for name in ("features", "labels")}
    options = flags(**files, test_features=files["features"], epochs=1, judge_epochs=1)
    winnow("run", EXAMPLES / "unknown_noise.wn", *options, *flags(out=folder / "network"))
    (folder / "network" / "model.safetensors").rename(folder / "predict-saved.safetensors")


def write_ballots(folder, random, rows):
    """A file that is named after an example and an option serves that example alone."""
    for space in simulated_labels.SPACES:
        simulation = space(random, random.normal(size=(rows, simulated_labels.FEATURES)))
        for option, value in {
            "votes": simulation.votes,
            "truth": simulation.truth,
            **simulation.options,
        }.items():
            if isinstance(value, str):
                (folder / f"{space.__name__}-{option}.csv").write_text(value)
            else:
                np.save(folder / f"{space.__name__}-{option}.npy", value)
    (folder / FILES["parses"]).write_text("1\tGo\t_\t_\t_\t_\t0\t_\t_\t_\n")


def options_for(spec, rows, epochs=None):
    """The options that run a program on `rows` rows, with each of its trainings cut to `epochs`."""
    folder = stored(f"inputs-{rows}", lambda folder: write_inputs(folder, rows))
    usage = execute(program(spec, "cpu"), "--help").stdout
    required = re.findall(r"--([\w-]+) \w+ REQUIRED", usage)
    required += ["edges"] if "--distances" in usage else []  # It takes one or the other.
    files = FILES | {x.stem.removeprefix(f"{spec.stem}-"): x for x in folder.glob(f"{spec.stem}-*")}
    if unknown := [name for name in required if name not in files]:
        raise LookupError(f"{name_of(spec)} needs --{unknown[0]}: make its input in {__file__}")
    options = [f"--{name}={folder / files[name]}" for name in required]
    lengths = re.findall(r"(--[\w-]*epochs) INTEGER", usage) if epochs else []
    return options + [f"{option}={epochs}" for option in lengths]


def arguments_for(kernel, random, rows=300):
    """Arguments that suit a loss: logits, labels, a noise matrix, rates and counts."""
    sizes = {kernel.inputs[0].shape[0]: rows}

    def shape_of(parameter):
        return [x if isinstance(x, int) else sizes.get(x, CLASSES) for x in parameter.shape]

    def make(parameter):
        shape = shape_of(parameter)
        if not parameter.is_array:
            return 1 if parameter.element in ("bool", "i32") else 0.3
        if parameter.element == "i32":
            return random.integers(shape_of(kernel.inputs[0])[-1], size=shape)
        if len(shape) == 2 and shape[0] == shape[1]:
            return (0.7 * np.eye(shape[0]) + 0.3 / shape[0]).astype(DTYPES[parameter.element])
        return random.standard_normal(shape).astype(DTYPES[parameter.element])

    return [make(parameter) for parameter in kernel.inputs if parameter.name != "scale"]
