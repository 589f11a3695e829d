"""Small graphs and their files, and references for their paths and embeddings."""

import csv
import json

import numpy as np
from toolchain import EXAMPLES, flags, winnow


def write_rows(path, rows, delimiter=","):
    with path.open("w", newline="") as file:
        csv.writer(file, delimiter=delimiter).writerows(rows)
    return path


def read_columns(path):
    with path.open(newline="") as file:
        return {name: cells for name, *cells in zip(*csv.reader(file), strict=True)}


def random_tree(random, nodes):
    return [(int(random.integers(child)), child) for child in range(1, nodes)]


def path_lengths(nodes, edges, weights=None):
    """By Floyd and Warshall."""
    lengths = np.where(np.eye(nodes), 0, np.inf)
    for (a, b), weight in zip(
        edges, np.ones(len(edges)) if weights is None else weights, strict=True
    ):
        lengths[a, b] = lengths[b, a] = min(lengths[a, b], weight)
    for via in range(nodes):
        lengths = np.minimum(lengths, lengths[:, via, None] + lengths[via])
    return lengths


def quality(embedded, lengths, edges):
    apart = ~np.eye(len(lengths), dtype=bool)
    ratios = embedded[apart] / lengths[apart]
    linked = np.zeros_like(apart)
    linked[tuple(np.transpose(edges))] = True
    linked |= linked.T
    precisions = [
        np.mean([linked[a][apart[a] & (row <= reach)].mean() for reach in row[linked[a]]])
        for a, row in enumerate(embedded)
    ]
    with np.errstate(divide="ignore"):
        return {
            "average_distortion": np.abs(ratios - 1).mean(),
            "worst_distortion": ratios.max() / ratios.min(),
            "map": np.mean(precisions),
            "collapsed_pairs": np.sum(ratios < 1e-6),
        }


def ball_distances(x, y, c=1):
    rooms = (1 - c * (x * x).sum(-1)) * (1 - c * (y * y).sum(-1))
    return np.arccosh(1 + 2 * c * ((x - y) ** 2).sum(-1) / rooms) / np.sqrt(c)


def from_origin(v, c):
    length = np.sqrt(c) * np.linalg.norm(v, axis=-1, keepdims=True)
    return np.tanh(length) * v / length


def mobius_add(x, y, c):
    xy, xx, yy = ((a * b).sum(-1, keepdims=True) for a, b in [(x, y), (x, x), (y, y)])
    return ((1 + 2 * c * xy + c * yy) * x + (1 - c * xx) * y) / (1 + 2 * c * xy + c * c * xx * yy)


def run_example(name, out, **params):
    winnow("run", EXAMPLES / f"{name}.wn", *flags(out=out, **params))
    return json.loads((out / "metrics.json").read_text())


def refusal(name, out, **params):
    return winnow("run", EXAMPLES / f"{name}.wn", *flags(out=out, **params), status=1).stderr


def write_communities(folder, nodes=120, classes=3):
    """Nodes that link mostly within their class. Gives the options that name each file."""
    random = np.random.default_rng(0)
    labels = np.arange(nodes) % classes
    features = np.eye(classes, 6)[labels] + random.normal(0, 0.7, (nodes, 6))
    np.save(folder / "node-features.npy", (features / 4).astype(np.float32))
    pairs = np.transpose(np.triu_indices(nodes, 1))
    is_edge = random.random(len(pairs)) < np.where(np.diff(labels[pairs])[:, 0] == 0, 0.2, 0.002)
    parts = ["train", "train", "valid", "test"]
    links = [
        (a, b, parts[row % 4], label)
        for label, chosen in enumerate([random.permutation(pairs[~is_edge])[:400], pairs[is_edge]])
        for row, (a, b) in enumerate(chosen)
    ]
    tables = {
        "edges": [("src", "dst"), *pairs[is_edge]],
        "links": [("src", "dst", "split", "label"), *links],
        "node_labels": [("node", "label"), *enumerate(labels)],
        "node_split": [("node", "split"), *((node, parts[node % 4]) for node in range(nodes))],
    }
    files = {name: write_rows(folder / f"{name}.csv", rows) for name, rows in tables.items()}
    return files | {"features": folder / "node-features.npy"}


def write_triples(folder, entities=60):
    """Relations on a ring, so that the held-out triples follow from the rest."""
    steps = {"next": [1], "previous": [-1], "near": [-2, -1, 1, 2]}
    triples = [
        (f"e{head:02}", relation, f"e{(head + step) % entities:02}")
        for head in range(entities)
        for relation in steps
        for step in steps[relation]
    ]
    shuffled = np.random.default_rng(0).permutation(triples).tolist()
    parts = {"test": shuffled[:30], "valid": shuffled[25:50], "train": shuffled[50:]}
    for name, rows in parts.items():
        write_rows(folder / f"{name}.tsv", rows, delimiter="\t")
    return parts
