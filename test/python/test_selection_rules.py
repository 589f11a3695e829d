"""The library's selections, the two-Gaussian split, mixup and the shapes of schedules."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from problems import batch
from programs import evaluate
from reference import log_softmax

ROWS, CLASSES = 300, 4
RANDOM = np.random.default_rng(0)
A, Y = batch(RANDOM, ROWS, CLASSES)
Y[Y == 2] = 3  # A class with no examples.
B = A + batch(RANDOM, ROWS, CLASSES)[0] / 2
LOG_A, LOG_B = log_softmax(A), log_softmax(B)
P_A, P_B = np.exp(LOG_A), np.exp(LOG_B)
LOSS_A, LOSS_B = -LOG_A[range(ROWS), Y], -LOG_B[range(ROWS), Y]
EVERY, EVEN = np.full(ROWS, True), np.arange(ROWS) % 2 == 0
DISAGREE = A.argmax(1) != B.argmax(1)
JOCOR = 0.1 * (LOSS_A + LOSS_B) + 0.9 * ((P_A - P_B) * (LOG_A - LOG_B)).sum(1)
TRUST = RANDOM.random(ROWS)
S2E = [0.6, 0.8, 0.2, 0.5, 0.3, 1.2, 0.1, 0.4, 0.7, 0.25, 0.05, 1.5]
TIMES = np.arange(12)


def lowest(scores, keep, among=EVERY):
    rows = np.flatnonzero(among)
    order = rows[np.argsort(scores[rows], kind="stable")]
    return np.isin(np.arange(ROWS), order[: int(keep * len(rows) + 1e-9)])


def per_class(keeps, among=EVERY):
    return np.any([lowest(LOSS_A, keep, among & (k == Y)) for k, keep in enumerate(keeps)], 0)


def two_gaussians(losses):
    x = (losses - losses.min()) / np.ptp(losses)
    w = np.stack([x <= x.mean(), x > x.mean()]).astype(float)
    for _ in range(10):
        mass = w.sum(1, keepdims=True)
        square = (x - w @ x[:, None] / mass) ** 2
        variance = (w * square).sum(1, keepdims=True) / mass + 5e-4
        w = mass * np.exp(-square / (2 * variance)) / np.sqrt(variance)
        w /= w.sum(0)
    return w[0]


def refined():
    w = TRUST[:, None]
    target = np.where(w > 0.5, w * np.eye(CLASSES)[Y] + (1 - w) * P_A, (P_A + P_B) / 2) ** 2
    return target / target.sum(1, keepdims=True)


def s2e(t, length, a):
    g1, g2 = 1 - np.exp(-a[2] * t ** a[1]), 1 - (1 + a[4] * t) ** -a[3]
    g3 = 1 - np.log1p(a[8]) / np.log1p(a[8] + a[9] * t)
    rise = a[0] * g1 + (1 - a[0]) * (a[7] * g2 + (1 - a[7]) * g3)
    fall = a[6] * (t / length) ** a[5] + a[10] * np.log1p(t ** a[11]) / np.log1p(length ** a[11])
    return np.clip(1 - rise + fall, 0, 1)


COTEACHING_PLUS = "on_disagreement(exchange(smallest(cross_entropy, 0.6))"
MASKS = {
    "below(cross_entropy, 1.5)([a], y)": [LOSS_A < 1.5],
    "confident(0.3)([a], y, among: even)": [EVEN & (np.exp(-LOSS_A) > 0.3)],
    "smallest_per_class(cross_entropy, 0.2)([a], y)": [per_class([0.2] * CLASSES)],
    "smallest_per_class(cross_entropy, [0, 0.5, 0.5, 1])([a], y, among: even)": [
        per_class([0, 0.5, 0.5, 1], EVEN)
    ],
    f"{COTEACHING_PLUS})([a, b], y)": [lowest(x, 0.6, DISAGREE) for x in (LOSS_B, LOSS_A)],
    f"{COTEACHING_PLUS})([a, a], y)": [~EVERY, ~EVERY],
    f"{COTEACHING_PLUS}, active: seed > 0)([a, b], y)": [lowest(x, 0.6) for x in (LOSS_B, LOSS_A)],
    "smallest_together(jocor(), 0.7)([a, b], y)": [lowest(JOCOR, 0.7)] * 2,
    "likely_clean()([a], y)": [two_gaussians(LOSS_A) > 0.5],
}
VALUES = {
    "clean_probability(cross_entropy(b, y))": two_gaussians(LOSS_B),
    # Equal losses leave one side empty, and a lone outlier nearly so.
    "clean_probability(0 * trust + 2)": np.ones(ROWS),
    "clean_probability(n => 0 * trust[n] + (n == 0))": np.arange(ROWS) > 0,
    "refine_label(y, trust, softmax(a), softmax(b))": refined(),
    "(t < 12) => cosine(t, 8, 3, 1)": 2 + np.cos(np.pi * np.minimum(TIMES / 8, 1)),
    "(t < 12) => piecewise(t, [[2, 1], [6, 3], [6, 0], [10, 2]])": np.where(
        TIMES < 6, np.interp(TIMES, [2, 6], [1, 3]), np.interp(TIMES, [6, 10], [0, 2])
    ),
    f"(t < 12) => s2e(t, 12, {S2E})": s2e(TIMES, 12, S2E),
}
DRAWS = ["mixed.x", "mixed.y", "(n < 20000) => mixing_share(4)", "(n < 20000) => mixing_share(0.3)"]


@pytest.fixture(scope="module")
def computed(tmp_path_factory):
    prelude = f"""
        classes {CLASSES}
        let even = (n < size(y)) => n % 2 == 0
        let mixed = mixup({{ x: a, y: y }})
    """
    results = {case: case for case in [*MASKS, *VALUES, *DRAWS]}
    return evaluate(tmp_path_factory.mktemp("rules"), results, prelude, a=A, b=B, y=Y, trust=TRUST)


@pytest.mark.parametrize("case", MASKS)
def test_masks(computed, case):
    assert_array_equal(computed[case], MASKS[case])


@pytest.mark.parametrize("case", VALUES)
def test_values(computed, case):
    assert_allclose(computed[case], VALUES[case], atol=1e-4)


def test_mixup_mixes_features_and_labels_alike(computed):
    partner = np.roll(A, -1, 0)
    share = np.median((computed["mixed.x"] - partner) / (A - partner))
    hot = np.eye(CLASSES)[Y]
    assert 0.5 <= share < 1
    assert_allclose(computed["mixed.x"], share * A + (1 - share) * partner, atol=1e-4)
    assert_allclose(computed["mixed.y"], share * hot + (1 - share) * np.roll(hot, -1, 0), atol=1e-4)


@pytest.mark.parametrize("alpha", [4, 0.3])
def test_mixing_shares_follow_the_beta_distribution(computed, random, alpha):
    draws, levels = random.beta(alpha, alpha, 200_000), np.linspace(0.05, 0.95, 10)
    actual = np.quantile(computed[f"(n < 20000) => mixing_share({alpha})"], levels)
    assert_allclose(actual, np.quantile(np.maximum(draws, 1 - draws), levels), atol=0.01)
