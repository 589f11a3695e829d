"""Data with noisy labels: public sets, where they are at hand, and made-up ones."""

import numpy as np
import pytest
from toolchain import ROOT, SPECS, flags, winnow

NOISY = ROOT.parent / "shared/data/noisy"


def public(name):
    """The path of a file among the public sets. Without it, the test is skipped."""
    path = NOISY / f"{name}.npy"
    if not path.exists():
        pytest.skip(f"needs {path}")
    return path


def pair_counts(rows, columns, classes):
    cells = rows.astype(int) * classes + columns
    return np.bincount(cells, minlength=classes**2).reshape(classes, classes)


def empirical_noise(truth, labels):
    counts = pair_counts(truth, labels, int(truth.max()) + 1)
    return counts / counts.sum(axis=1, keepdims=True)


def corrupt(random, truth, noise):
    return (noise.cumsum(axis=1)[truth, :-1] < random.random((len(truth), 1))).sum(axis=1)


def clusters(random, rows, classes, features, distance):
    """Gives points, their classes, and the exact probability of each class at each point.

    Each class is a standard normal cloud, `distance` from the origin along an axis of its own.
    """
    truth = np.arange(rows) % classes
    x = random.normal(size=(rows, features)) + distance * np.eye(classes, features)[truth]
    odds = np.exp(distance * x[:, :classes])
    return x.astype(np.float32), truth, odds / odds.sum(axis=1, keepdims=True)


def save(folder, **arrays):
    """Writes each array as NPY, and gives the paths by name."""
    for name, array in arrays.items():
        np.save(folder / f"{name}.npy", array)
    return {name: folder / f"{name}.npy" for name in arrays}


def run_spec(name, folder, status=0, **arrays):
    """Runs a spec whose params name files. Gives the arrays that it writes, or else its message."""
    options = flags(out=folder / "out", **save(folder, **arrays))
    done = winnow("run", SPECS / f"{name}.wn", *options, status=status)
    if status:
        return done.stderr
    return {path.stem: np.load(path) for path in (folder / "out").glob("*.npy")}
