"""Training follows a NumPy implementation step for step."""

from itertools import pairwise

import numpy as np
import pytest
import reference
from numpy.testing import assert_allclose
from toolchain import SPECS, flags, winnow

ROWS, WIDTHS, EPOCHS = 150, (21, 35, 5), 8


def sgd(rate, momentum):
    velocities = {}

    def change(key, gradient, _step):
        velocities[key] = momentum * velocities.get(key, 0) + gradient
        return -rate * velocities[key]

    return change


def adam(rate):
    means, squares = {}, {}

    def change(key, gradient, step):
        means[key] = 0.9 * means.get(key, 0) + 0.1 * gradient
        squares[key] = 0.999 * squares.get(key, 0) + 0.001 * gradient**2
        mean, square = means[key] / (1 - 0.9**step), squares[key] / (1 - 0.999**step)
        return -rate * mean / (np.sqrt(square) + 1e-8)

    return change


class Network:
    def __init__(self, folder, optimizer):
        paths = ["0/w.npy", "0/b.npy", "1/w.npy", "1/b.npy"]
        self.weights = [np.load(folder / path).astype(float) for path in paths]
        self.optimizer = optimizer

    def hidden(self, x):
        return np.maximum(x @ self.weights[0] + self.weights[1], 0)

    def logits(self, x):
        return self.hidden(x) @ self.weights[2] + self.weights[3]

    def learn(self, x, y, step, kept=True):
        hidden = self.hidden(x)
        outer = reference.minimize(reference.cross_entropy, self.logits(x), y, kept=kept).gradient
        inner = outer @ self.weights[2].T * (hidden > 0)
        for i, gradient in enumerate([x.T @ inner, inner.sum(0), hidden.T @ outer, outer.sum(0)]):
            self.weights[i] += self.optimizer(i, gradient, step)


@pytest.fixture
def rows(tmp_path, random):
    """Writes the files that the spec reads, and gives the features and labels."""

    def save(path, array):
        path.parent.mkdir(parents=True, exist_ok=True)
        np.save(path, array)
        return array

    for model in "ab":
        for layer, shape in enumerate(pairwise(WIDTHS)):
            for name, size in {"w.npy": shape, "b.npy": shape[1]}.items():
                weights = 0.3 * random.standard_normal(size, np.float32)
                save(tmp_path / model / str(layer) / name, weights)
    x = save(tmp_path / "x.npy", random.standard_normal((ROWS, WIDTHS[0]), np.float32))
    return x, save(tmp_path / "y.npy", random.integers(WIDTHS[-1], size=ROWS))


def train(folder, keep=1, status=0):
    options = flags(folder=folder, out=folder, epochs=EPOCHS, keep=keep)
    return winnow("run", SPECS / "training.wn", *options, status=status)


def test_sgd_with_momentum(tmp_path, rows):
    network = Network(tmp_path / "a", sgd(0.05, 0.8))
    for step in range(1, EPOCHS + 1):
        network.learn(*rows, step)
    train(tmp_path)
    assert_allclose(np.load(tmp_path / "alone.npy"), network.logits(rows[0]), atol=2e-5)


@pytest.mark.parametrize(("keep", "count"), [(0, 0), (0.01, 1), (0.55, 82), (1, ROWS)])
def test_coteaching_with_adam(tmp_path, rows, keep, count):
    x, y = rows
    a, b = (Network(tmp_path / name, adam(0.01)) for name in "ab")
    for step in range(1, EPOCHS + 1):
        by_a, by_b = (reference.small_loss_mask(own.logits(x), y, count) for own in (a, b))
        a.learn(x, y, step, by_b)
        b.learn(x, y, step, by_a)
    train(tmp_path, keep)
    assert_allclose(np.load(tmp_path / "a.npy"), a.logits(x), atol=2e-4)
    assert_allclose(np.load(tmp_path / "b.npy"), b.logits(x), atol=2e-4)


@pytest.mark.parametrize(
    ("file", "value", "cause"),
    [("x.npy", np.nan, "NaN"), ("x.npy", np.inf, "finite"), ("y.npy", -1, "label -1")],
)
def test_bad_data_stops_with_its_row(tmp_path, rows, file, value, cause):
    array = np.load(tmp_path / file)
    array[77] = value
    np.save(tmp_path / file, array)
    message = train(tmp_path, status=1).stderr
    assert cause in message
    assert "row 77" in message


def test_divergence_stops_with_its_line(tmp_path, rows):
    np.save(tmp_path / "x.npy", rows[0] * np.float32(1e30))
    message = train(tmp_path, status=1).stderr
    assert "diverged" in message
    assert "training.wn:" in message
