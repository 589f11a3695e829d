"""Every loss of the library against its formula, and its gradient against finite differences."""

from types import SimpleNamespace

import numpy as np
import pytest
from numpy.testing import assert_allclose
from problems import batch, dense_noise
from programs import evaluate
from reference import log_softmax

ROWS, CLASSES = 48, 7
RANDOM = np.random.default_rng(0)
Z, Y = batch(RANDOM, ROWS, CLASSES)
Z[:8] /= 20  # Short enough not to be clipped.
Z[8:12] *= 10
Z[12:24, 0], Y[12:24] = -np.inf, np.maximum(Y[12:24], 1)
LIVE = np.isfinite(Z)
OTHER = batch(RANDOM, ROWS, CLASSES)[0]
T = dense_noise(RANDOM, CLASSES)
SOFT = RANDOM.dirichlet(np.ones(CLASSES), ROWS) * LIVE
SOFT /= SOFT.sum(1, keepdims=True)
TARGET = 0.9 * RANDOM.dirichlet(np.ones(CLASSES), ROWS)
TRUST = RANDOM.random(ROWS)
CLASS_WEIGHTS = np.arange(CLASSES) / 3
HOT = np.eye(CLASSES)[Y]


def total(weights, values):
    """Each row's weighted sum, in which a weight of 0 hides any value."""
    return (weights * np.where(weights == 0, 0, values)).sum(1)


def prediction(z):
    log_p = log_softmax(z.astype(float))
    return SimpleNamespace(z=z, p=np.exp(log_p), ce=-log_p, gce=(1 - np.exp(0.7 * log_p)) / 0.7)


FROZEN = prediction(Z)  # What a loss holds constant.


def normalized(table):
    return table / total(LIVE, table)[:, None]


def clipped(z, norm):
    return z * np.minimum(1, norm / np.sqrt(total(LIVE, z * z)))[:, None]


def column(values):
    return values[:, None]


# Each gives, for every row, the loss of every label.
LOSSES = {
    "cross_entropy": lambda x: x.ce,
    "gce": lambda x: x.gce,
    "forward(t)": lambda x: -np.log(x.p @ T),
    "reweighted(t)": lambda x: FROZEN.p / (FROZEN.p @ T) * x.ce,
    "mae": lambda x: 1 - x.p,
    "rce": lambda x: 4 * (1 - x.p),
    "sce(alpha: 0.3, beta: 2)": lambda x: 0.3 * x.ce + 8 * (1 - x.p),
    "focal(gamma: 2)": lambda x: (1 - x.p) ** 2 * x.ce,
    "nce": lambda x: normalized(x.ce),
    "normalized(gce)": lambda x: (1 - x.p**0.7) / column(total(LIVE, 1 - x.p**0.7)),
    "normalized(rce)": lambda x: (1 - x.p) / column(LIVE.sum(1) - 1),
    "active_passive": lambda x: normalized(x.ce) + 4 * (1 - x.p),
    "active_passive(focal, mae, 2, 3)": lambda x: (
        2 * normalized(np.sqrt(1 - x.p) * x.ce) + 3 * (1 - x.p)
    ),
    "truncated_gce(threshold: 0.1)": lambda x: (1 - np.maximum(x.p, 0.1) ** 0.7) / 0.7,
    "soft_bootstrap": lambda x: 0.95 * x.ce + 0.05 * column(total(x.p, x.ce)),
    "hard_bootstrap": lambda x: 0.8 * x.ce + 0.2 * column(x.ce[range(ROWS), Z.argmax(1)]),
    "elr(target)": lambda x: x.ce + 3 * column(np.log(1 - (x.p * TARGET).sum(1))),
    "smoothed()": lambda x: 0.9 * x.ce + 0.1 * column(total(LIVE, x.ce) / LIVE.sum(1)),
    "logit_clipped(norm: 1.5)": lambda x: prediction(clipped(x.z, 1.5)).ce,
    "weighted(elr(target), trust)": lambda x: column(TRUST) * LOSSES["elr(target)"](x),
    "class_weighted(gce, class_weights)": lambda x: CLASS_WEIGHTS * x.gce,
}
WITH_SOFT_LABELS = [
    "cross_entropy",
    "gce",
    "forward(t)",
    "active_passive",
    "smoothed()",
    "weighted(elr(target), trust)",
    "class_weighted(gce, class_weights)",
]


def averaged(table, labels):
    return lambda x: total(labels, table(x))


def jocor(x):
    other = prediction(OTHER)
    return 0.1 * total(HOT, x.ce) + 0.9 * total(x.p, other.ce - x.ce)


# Each gives the loss of every row.
CASES = {
    **{f"({name})(z, y)": averaged(table, HOT) for name, table in LOSSES.items()},
    **{f"({name})(z, soft)": averaged(LOSSES[name], SOFT) for name in WITH_SOFT_LABELS},
    "self_paced(cross_entropy, 3)(z, y)": lambda x: (
        np.maximum(1 - total(HOT, FROZEN.ce) / 3, 0) * total(HOT, x.ce)
    ),
    "squared_error(z, soft)": lambda x: ((x.p - SOFT) ** 2).mean(1),
    "imbalance(z, y)": lambda x: -np.log(CLASSES * x.p.mean(0)).mean(),
    "jocor().joint([z, other], y)[0]": jocor,
    # Whichever peer is drawn, its label is 1.
    "peer(alpha: 0.3)(z, 0 * y + 1)": lambda x: (
        x.ce[:, 1] - 0.3 * np.minimum(x.ce[:, 1], -np.log(1e-5))
    ),
    # The label is masked in some rows.
    "class_weighted(cross_entropy, class_weights)(z, 0 * y)": lambda _: np.zeros(ROWS),
}


@pytest.fixture(scope="module")
def computed(tmp_path_factory):
    results = {}
    for case in CASES:
        results[case, "value"] = case
        results[case, "gradient"] = f"gradient(fn(z) = sum({case}), z)"
    return evaluate(
        tmp_path_factory.mktemp("losses"),
        results,
        "let z = if live > 0 then finite else -inf",
        finite=np.where(LIVE, Z, 0),
        live=LIVE.astype(float),
        y=Y,
        soft=SOFT,
        other=OTHER,
        t=T,
        target=TARGET,
        trust=TRUST,
        class_weights=CLASS_WEIGHTS,
    )


def formula(case, z):
    with np.errstate(invalid="ignore"):  # Only for the masked labels, which `total` hides.
        return CASES[case](prediction(z))


@pytest.mark.parametrize("case", CASES)
def test_value(computed, case):
    assert_allclose(computed[case, "value"], formula(case, Z.astype(float)), rtol=2e-5, atol=2e-5)


@pytest.mark.parametrize("case", CASES)
def test_gradient(computed, case):
    nudges = 1e-5 * np.eye(Z.size).reshape(-1, *Z.shape)
    slopes = [np.sum(formula(case, Z + h) - formula(case, Z - h)) / 2e-5 for h in nudges]
    assert_allclose(computed[case, "gradient"], np.reshape(slopes, Z.shape), rtol=1e-4, atol=2e-5)
