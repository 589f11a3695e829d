"""Splits, folds, early stopping, memories, optimiser options, learned parameters and metrics."""

import json
from types import SimpleNamespace

import numpy as np
import pytest
import reference
from numpy.testing import assert_allclose, assert_array_equal
from programs import evaluate

ROWS, CLASSES = 103, 4
RANDOM = np.random.default_rng(0)
X = RANDOM.integers(-3, 4, (ROWS, CLASSES)).astype(np.float32) / 2  # Coarse, so that scores tie.
Y = RANDOM.integers(CLASSES - 1, size=ROWS)  # The last class is never a label.
LOG_P = reference.log_softmax(X.astype(float))
M = RANDOM.standard_normal((5, 5))

# `scaled` multiplies the features by one weight for each class, so NumPy can follow it.
PRELUDE = """
classes 4
data rows = { x: x, y: y, position: (n < size(y)) => n }
let scaled = { init: fn(inputs, outputs) = (k < outputs) => 1.0, apply: fn(w, x: real[D]) = w * x }
let untouched = merge(scaled, { weights: scaled.init(4, 4) })
let parts = split(rows, 0.2)

fn stop_early(m) {
  train m on rows for 20 epochs {
    remember  visits = { init: fn(count) = 0, update: fn(old, z, y) = old + 1 }
    remember  seen = average_prediction(0.5)
    remember  paid = average_loss(momentum: 0.5)
    minimize  cross_entropy
    optimizer sgd(rate: 0)
    batch     10
    validate  [5, 3, 4, 2, 2, 6, 7, 1][epoch]
    patience  3
  }
  m
}

fn descend(m) {
  let gain = with_optimizer(learned(1.0), sgd(0.3, momentum: 0))
  train m, gain on rows for 6 epochs {
    refresh   trust = (n < size(y)) => (n + epoch) % 3
    minimize  fn(z, y) = trust * cross_entropy(gain * z, y)
    optimizer clipped(sgd(0.5, momentum: 0, weight_decay: 0.1), norm: 0.3)
    batch     size(y)
    validate  abs(epoch - 3)
  }
  { weights: m.weights, gain: gain }
}

# The first logit is 0 for a row that the model has seen, and otherwise says how many it has.
fn memorize(part) = {
  weights: sum_by(0 * part.position + 1, part.position, size(y)),
  apply: fn(seen, row: real[1]) =
    (k < 4) => if k == 0 then log((1 - seen[i32(row[0])]) * sum(seen)) else 0,
}
let numbered = merge(rows, { x: (n < size(y), d < 1) => real(n) })

fn drop(m) {
  train m on { x: (n < 2000, d < 4) => 1.0, y: (n < 2000) => 0 } for 1 epochs {
    remember  z = { init: fn(count) = (k < count) => 0.0, update: fn(old, z, y) = z[0] }
    minimize  cross_entropy
    optimizer sgd(rate: 0)
  }
  m
}

let stopped = stop_early(scaled)
let descended = descend(scaled)
let dropped = drop(merge(scaled, { apply: fn(w, x) = drop_out(w * x, 0.25) }))
let skewed = { x: (n, d < 2) => if d == 0 then 1000 + 3 * x[n, 0] else 0.1 }
"""
RESULTS = {
    "kept": "parts.train.position",
    "held": "parts.validation.position",
    "held_x": "parts.validation.x",
    "folds": "out_of_sample(memorize, numbered)",
    "standard": "standardized(skewed).x",
    "visits": "stopped.memory.visits",
    "seen": "stopped.memory.seen",
    "paid": "stopped.memory.paid",
    "margins": "normalized_margin(softmax(x), y)",
    "weights": "descended.weights",
    "gain": "descended.gain",
    "learning": "dropped.memory.z",
    "predicting": "logits(dropped, rows)",
    "volume": "log_volume(m)",
    "volume_gradient": "gradient(log_volume, m)",
    **{
        name: f"{name}(untouched, rows)" for name in ("f1", "auroc", "log_loss", "confusion_matrix")
    },
}


@pytest.fixture(scope="module")
def computed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tools")
    results = evaluate(folder, RESULTS, PRELUDE, x=X, y=Y, m=M)
    return SimpleNamespace(**results, **json.loads((folder / "metrics.json").read_text()))


def test_a_split_is_a_random_partition(computed):
    assert len(computed.held) == 20
    assert sorted([*computed.held, *computed.kept]) == list(range(ROWS))
    assert np.ptp(computed.held) > ROWS / 2
    assert_array_equal(computed.held_x, X[computed.held])


def test_each_fold_is_predicted_by_a_model_of_all_the_others(computed):
    rows_seen = np.rint(computed.folds[:, 0] / computed.folds[:, 1])
    assert sorted(rows_seen) == [ROWS - 21] * 63 + [ROWS - 20] * 40


def test_standardized_features(computed):
    assert_allclose(computed.standard[:, 0], (X[:, 0] - X[:, 0].mean()) / X[:, 0].std(), atol=1e-5)
    assert not computed.standard[:, 1].any()


def test_training_stops_when_patience_runs_out(computed):
    assert computed.curves["validation"] == [5, 3, 4, 2, 2, 6, 7]


def test_memories_follow_their_rows_through_shuffles(computed):
    assert_array_equal(computed.visits, 7)
    assert_allclose(computed.seen, (1 - 0.5**7) * np.exp(LOG_P), atol=1e-6)
    assert_allclose(computed.paid, (0.5**7 - 1) * LOG_P[np.arange(ROWS), Y], atol=1e-6)


def test_normalized_margins(computed):
    is_label = np.arange(CLASSES) == Y[:, None]
    rival = np.exp(np.where(is_label, -np.inf, LOG_P).max(1))
    assert_allclose(computed.margins, (1 + np.exp(LOG_P[is_label]) - rival) / 2, atol=1e-6)


def test_the_best_epoch_of_a_clipped_and_decayed_descent_is_kept(computed):
    weights, gain = np.ones(CLASSES), 1
    for epoch in range(4):
        slopes = reference.minimize(reference.cross_entropy, gain * weights * X, Y).gradient
        slopes *= (np.arange(ROWS)[:, None] + epoch) % 3 * X
        gradient = np.append(gain * slopes.sum(0), slopes.sum(0) @ weights)
        gradient *= min(1, 0.3 / np.linalg.norm(gradient))
        weights, gain = 0.95 * weights - 0.5 * gradient[:-1], gain - 0.3 * gradient[-1]
    assert_allclose([*computed.weights, computed.gain.item()], [*weights, gain], atol=1e-5)


def test_dropout_acts_only_in_training(computed):
    assert_allclose(np.unique(computed.learning), [0, 4 / 3], rtol=1e-6)
    assert_allclose((computed.learning == 0).mean(0), 0.25, atol=0.04)
    assert_array_equal(computed.predicting, X)


def test_log_volume(computed):
    assert_allclose(computed.volume, np.linalg.slogdet(M)[1], rtol=1e-5)
    assert_allclose(computed.volume_gradient, np.linalg.inv(M).T, atol=1e-4)


def test_metrics(computed):
    counts = np.eye(CLASSES)[Y].T @ np.eye(CLASSES)[X.argmax(1)]
    assert_array_equal(computed.confusion_matrix, counts)
    assert_allclose(computed.f1, np.mean(2 * counts.diagonal() / (counts + counts.T).sum(0)), 1e-6)
    assert_allclose(computed.log_loss, -LOG_P[range(ROWS), Y].mean(), rtol=1e-6)
    gaps = [LOG_P[k == Y, k][:, None] - LOG_P[k != Y, k] for k in np.unique(Y)]
    # Rounding may break a tie between rows that are permutations of each other.
    assert_allclose(computed.auroc, np.mean([(np.sign(g).mean() + 1) / 2 for g in gaps]), atol=3e-3)


def test_auroc_counts_a_tie_as_half(tmp_path):
    results = {"area": "area_under_roc(scores, y == 0)"}
    area = evaluate(tmp_path, results, scores=X[:, 0], y=Y)["area"]
    assert_allclose(area, (np.sign(X[Y == 0, :1] - X[Y != 0, 0]).mean() + 1) / 2)


LEARNED_NOISE = """
classes 3
noise flips = pair_flip(0.3)
let truth = (n < 6000) => n % 3
let who = (n < 6000) => n // 3 % 2
data one = { x: (n, d < 3) => 4 * (truth[n] == d) + normal(), y: corrupt(truth, flips) }
data two = { x: one.x, y: if who == 0 then truth else one.y, who: who }
model a, b, c = linear()
let volume = learned_noise()
let revised = revised_noise(pair_flip(0.15), rate: 1e-3)
let each = annotator_noise(2)
train a, volume on one for 30 epochs {
  minimize  forward(volume) + 1e-4 * log_volume(volume)
  optimizer adam(0.01)
}
train b, revised on one for 30 epochs { minimize forward(revised); optimizer adam(0.01) }
train c, each on two for 30 epochs {
  minimize  annotated(each, annotator: batch.who)
  optimizer adam(0.01)
}
"""


def test_learned_noise_matrices_approach_the_truth(tmp_path):
    names = ("volume", "revised", "each")
    learned = evaluate(tmp_path, {name: name for name in names}, LEARNED_NOISE)
    flips = reference.pair_flip(3, 0.3)
    for name, truth in zip(names, (flips, flips, [np.eye(3), flips]), strict=True):
        assert_allclose(learned[name], truth, atol=0.05, err_msg=name)
