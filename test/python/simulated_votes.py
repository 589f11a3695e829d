"""Sources whose accuracies are known, and a way to run the examples of label models on them."""

import csv
import json
from types import SimpleNamespace

import numpy as np
import pytest
from toolchain import EXAMPLES, ROOT, flags, winnow

DATA = ROOT.parent / "shared/data"
ACCURACIES = np.array([0.9, 0.85, 0.7, 0.65, 0.6, 0.6, 0.55])


def real_data(name):
    if not (DATA / name).exists():
        pytest.skip(f"this needs {DATA / name}")
    return DATA / name


def vote_on(random, truth, accuracies, classes, coverage=0.8):
    """Each source is right with its accuracy, and otherwise picks any other class."""
    shape = (len(truth), len(accuracies))
    wrong = (truth[:, None] + random.integers(1, classes, shape)) % classes
    votes = np.where(random.random(shape) < accuracies, truth[:, None], wrong)
    return np.where(random.random(shape) < coverage, votes, -1).astype(np.int8)


def simulate(random, rows, classes=2, accuracies=ACCURACIES, coverage=0.8, balance=None):
    truth = random.choice(classes, rows, p=balance)
    return truth, vote_on(random, truth, accuracies, classes, coverage)


def vote_counts(votes, classes):
    return np.stack([(votes == k).sum(1) for k in range(classes)], 1)


def credit(scores, truth):
    """The accuracy of the highest score, where classes that tie share the credit."""
    top = scores >= scores.max(1, keepdims=True) * (1 - 1e-6)
    return np.mean(top[np.arange(len(truth)), truth] / top.sum(1))


def majority_accuracy(votes, truth):
    return credit(vote_counts(votes, truth.max() + 1), truth)


def read_csv(path):
    with path.open(newline="") as file:
        return list(csv.DictReader(file))


def probabilities(folder):
    rows = read_csv(folder / "labels.csv")
    return np.array([[float(x) for key, x in row.items() if key[:2] == "p_"] for row in rows])


def run_spec(spec, folder, status=0, **options):
    """Gives the metrics of a run. Options that are arrays or lines of text go through files."""
    for name, value in options.items():
        if isinstance(value, np.ndarray):
            options[name] = folder / f"{name}.npy"
            np.save(options[name], value)
        elif isinstance(value, str) and "\n" in value:
            options[name] = folder / f"{name}.csv"
            options[name].write_text(value)
    done = winnow("run", spec, *flags(out=folder, **options), status=status)
    metrics = folder / "metrics.json"
    figures = json.loads(metrics.read_text()) if metrics.exists() else {}
    return SimpleNamespace(**figures, notes=done.stderr)


def label(model, folder, **options):
    """Runs the example of a label model. The result gains its `labels` and probabilities `p`."""
    spec = "label_model.wn" if model == "default" else f"label_models/{model}.wn"
    result = run_spec(EXAMPLES / spec, folder, **options)
    rows = read_csv(folder / "labels.csv")
    result.labels = np.array([row["label"] for row in rows])
    result.p = probabilities(folder)
    if model == "default":
        sources = read_csv(folder / "sources.csv")
        result.source_accuracy = [float(source["estimated_accuracy"]) for source in sources]
    return result
