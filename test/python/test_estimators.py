"""Estimators recover a known noise matrix, and confident learning flags what cleanlab does."""

import numpy as np
import pytest
from noisy_data import clusters, corrupt, empirical_noise, pair_counts, public, run_spec

SIMULATED = {
    "clean": np.eye(3),
    "symmetric": 0.5 * np.eye(5) + 0.1,
    "pair": 0.55 * np.eye(4) + 0.45 * np.roll(np.eye(4), 1, axis=1),
    "uneven": np.array([[0.9, 0.1], [0.3, 0.7]]),
}
HUMAN = {"cifar10n": "worst", "cifar100n": "noisy"}
NOISES = [*SIMULATED, *HUMAN]
ESTIMATORS = ["anchor", "confident", "typical"]


def noise_named(name):
    if name in SIMULATED:
        return SIMULATED[name]
    return empirical_noise(*(np.load(public(f"{name}/{file}")) for file in ("clean", HUMAN[name])))


def simulate(random, noise):
    """Gives features, classes, labels with that noise, and a perfect model's predictions."""
    x, truth, posterior = clusters(random, 50_000, len(noise), len(noise), distance=6)
    return x, truth, corrupt(random, truth, noise), posterior @ noise


def error(estimate, noise):
    """The total variation between the rows, on average."""
    return np.abs(estimate - noise).sum(axis=1).mean() / 2


def unrounded_joint(p, y):
    classes = p.shape[1]
    sizes = np.bincount(y, minlength=classes)
    bars = [max(p[y == k, k].mean(), 2e-6) if sizes[k] else 2 for k in range(classes)]
    confident = p >= np.array(bars) - 1e-6
    guess = np.where(confident.sum(axis=1) == 1, confident.argmax(axis=1), p.argmax(axis=1))
    counted = confident.any(axis=1)
    counts = np.maximum(pair_counts(y[counted], guess[counted], classes), np.eye(classes))
    return counts * sizes[:, None] / counts.sum(axis=1, keepdims=True)


def confident_joint(p, y):
    rests, joint = np.modf(unrounded_joint(p, y))
    for row, rest in zip(joint, rests, strict=True):
        row[np.argsort(rest, kind="stable")[::-1][: round(rest.sum())]] += 1
    return joint.astype(int)


def rounding_ties(p, y):
    """Whether, for each label, equal remainders compete for the last count that is rounded up."""
    rests = -np.sort(-(unrounded_joint(p, y) % 1))
    cuts = rests.sum(axis=1).round().astype(int)
    return np.array(
        [cut > 0 and np.isclose(r[cut - 1], r[cut]) for r, cut in zip(rests, cuts, strict=True)]
    )


def label_issues(p, y):
    flagged = np.zeros(len(y), bool)
    for (label, other), count in np.ndenumerate(confident_joint(p, y)):
        rows = np.flatnonzero(y == label)
        if other != label and len(rows) > 1:
            order = np.argsort(p[rows, label] - p[rows, other], kind="stable")
            flagged[rows[order[:count]]] = True
    return flagged & (p[np.arange(len(y)), y] + 1e-6 < p.max(axis=1))


@pytest.mark.parametrize("name", NOISES)
def test_predictions_give_away_the_noise(tmp_path, random, name):
    noise = noise_named(name)
    _, truth, y, p = simulate(random, noise)
    results = run_spec("estimators", tmp_path, p=p, y=y)
    # Even one who knew the true classes would be this far off.
    chance = error(empirical_noise(truth, y), noise)
    for estimator in ESTIMATORS:
        assert error(results[estimator], noise) < 2 * chance + 0.005, estimator


@pytest.mark.parametrize("name", [*SIMULATED, "cifar10n"])
def test_neighbours_give_away_the_noise(tmp_path, random, name):
    noise = noise_named(name)
    x, _, y, _ = simulate(random, noise)
    assert error(run_spec("neighbours", tmp_path, x=x, y=y)["neighbour"], noise) < 0.05


def test_neighbours_stand_a_class_with_no_examples(tmp_path, random):
    x, _, y, _ = simulate(random, SIMULATED["uneven"])
    estimate = run_spec("neighbours", tmp_path, x=x, y=2 * y)["neighbour"]
    np.testing.assert_allclose(estimate, [[0.9, 0, 0.1], [0, 1, 0], [0.3, 0, 0.7]], atol=0.03)


def test_anchors_are_the_rows_below_the_outliers(tmp_path, random):
    p = random.dirichlet(np.ones(4), 1001)
    anchors = np.argsort(-p, axis=0)[int(0.3 * 1001 / 4)]
    estimate = run_spec("estimators", tmp_path, p=p, y=p.argmax(axis=1))["anchor"]
    np.testing.assert_allclose(estimate, p[anchors], rtol=1e-5)


def awkward_cases():
    """Predictions and labels, by what is awkward about them."""
    random = np.random.default_rng(0)
    p = random.dirichlet(np.full(5, 0.3), 400)
    y = corrupt(random, p.argmax(axis=1), SIMULATED["symmetric"])
    without_last = np.pad(random.dirichlet(np.full(4, 0.3), 400), [(0, 0), (0, 1)])
    certain = np.eye(5)[p.argmax(axis=1)]
    return {
        "nothing": (p, y),
        "no examples of a class": (p, y % 4),
        "one example of a class": (p, np.append(y[:-1] % 4, 4)),
        "a class of probability zero": (without_last, y),
        "a class that is in neither": (without_last, y % 4),
        "exact zeros and ones": (certain, y),
        "above one by rounding": (certain * (1 + 1e-5), y),
    }


AWKWARD = awkward_cases()


@pytest.mark.parametrize("case", AWKWARD)
def test_confident_learning_agrees_with_the_reference(tmp_path, case):
    p, y = AWKWARD[case]
    results = run_spec("estimators", tmp_path, p=p, y=y)
    np.testing.assert_array_equal(results["issues"], label_issues(p, y))
    counts = confident_joint(p, y).T
    counts += np.diag(counts.sum(axis=1) == 0)
    expected = counts / counts.sum(axis=1, keepdims=True)
    np.testing.assert_allclose(results["confident"], expected, atol=1e-6)


@pytest.mark.parametrize("case", AWKWARD)
def test_an_estimate_is_always_a_noise_matrix(tmp_path, case):
    p, y = AWKWARD[case]
    results = run_spec("estimators", tmp_path, p=p, y=y)
    estimates = np.array([results[estimator] for estimator in ESTIMATORS])
    assert estimates.min() >= 0
    np.testing.assert_allclose(estimates.sum(axis=2), 1, atol=1e-5)


def test_a_class_that_never_occurs_has_no_noise(tmp_path):
    p, y = AWKWARD["a class that is in neither"]
    results = run_spec("estimators", tmp_path, p=p, y=y)
    for estimator in ESTIMATORS:
        np.testing.assert_array_equal(results[estimator][4], [0, 0, 0, 0, 1], estimator)


@pytest.mark.parametrize(
    ("row", "label", "cause"),
    [
        ([2.5, -1.5], 0, "logits need a `softmax`"),
        ([0, 0], 0, "must sum to 1"),
        ([0.5, 0.5], 2, "label 2 is out of range"),
    ],
)
def test_bad_input_is_refused(tmp_path, row, label, cause):
    assert cause in run_spec("estimators", tmp_path, status=1, p=[[0.5, 0.5], row], y=[1, label])


@pytest.mark.parametrize(
    ("name", "probabilities", "labels"),
    [
        ("label-errors-cifar10", "pred_probs", "given_labels"),
        ("label-errors-imdb", "pred_probs", "given_labels"),
        ("label-errors-mnist", "pred_probs", "given_labels"),
        ("labelme", "train_pred_probs", "train_noisy_labels"),
    ],
)
def test_flags_are_cleanlabs_up_to_ties(tmp_path, name, probabilities, labels):
    p, y, theirs = (
        np.load(public(f"{name}/{file}")) for file in (probabilities, labels, "cleanlab_issues")
    )
    ours = run_spec("estimators", tmp_path, p=p, y=y)["issues"]
    np.testing.assert_array_equal(ours, label_issues(p, y))
    # cleanlab leaves such a tie to an unstable sort.
    assert rounding_ties(p, y)[y[ours != theirs]].all()
