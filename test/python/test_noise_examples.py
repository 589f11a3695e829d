"""The examples that are told nothing about the noise find the wrong labels."""

import json

import numpy as np
import pytest
from noisy_data import clusters, corrupt, public, save
from programs import evaluate
from toolchain import EXAMPLES, flags, winnow

NOISE = 0.6 * np.eye(3) + 0.4 * np.roll(np.eye(3), 1, axis=1)

PLAIN_TRAINING = """
model plain = mlp(hidden: [256])
train plain on { x: x, y: y } for 20 epochs { minimize cross_entropy }
"""


def run(example, out, **params):
    """Gives the columns of issues.csv, and the figures."""
    winnow("run", EXAMPLES / example, *flags(out=out, **params))
    return read_table(out / "issues.csv"), json.loads((out / "metrics.json").read_text())


def read_table(path):
    return np.genfromtxt(path, delimiter=",", names=True, dtype=None)


def auroc(trust, wrong):
    """How often a wrong label is trusted less than a right one."""
    return (np.sign(trust[~wrong] - trust[wrong, None]).mean() + 1) / 2


def f1(flagged, wrong):
    return 2 * (flagged * wrong).sum() / (flagged.sum() + wrong.sum())


def test_label_errors_finds_simulated_errors(random, tmp_path):
    _, truth, posterior = clusters(random, 2000, classes=3, features=3, distance=5)
    p, y = posterior @ NOISE, corrupt(random, truth, NOISE)
    issues, figures = run("label_errors.wn", tmp_path, **save(tmp_path, probabilities=p, labels=y))

    np.testing.assert_array_equal(issues["row"], range(len(y)))
    np.testing.assert_allclose(issues["score"], p[issues["row"], y], rtol=1e-5)
    assert figures["flagged"] == issues["flagged"].sum()
    assert f1(issues["flagged"], y != truth) > 0.95


def test_label_errors_flags_better_than_cleanlab_on_labelme(tmp_path):
    p, y, truth, theirs = (
        public(f"labelme/{file}")
        for file in (
            "train_pred_probs",
            "train_noisy_labels",
            "train_clean_labels",
            "cleanlab_issues",
        )
    )
    issues, _ = run("label_errors.wn", tmp_path, probabilities=p, labels=y)
    wrong = np.load(y) != np.load(truth)
    # The score is cleanlab's too, whose figure this is, to three digits.
    assert round(auroc(issues["score"], wrong), 3) >= 0.899
    assert f1(issues["flagged"], wrong) > f1(np.load(theirs), wrong)


def test_unknown_noise_beats_plain_training(random, tmp_path):
    x, truth, _ = clusters(random, 3000, classes=3, features=20, distance=4)
    (x, test_x), (truth, test_truth) = np.split(x, [2000]), np.split(truth, [2000])
    y = corrupt(random, truth, NOISE)
    files = save(tmp_path, features=x, labels=y, test_features=test_x)
    issues, figures = run("unknown_noise.wn", tmp_path, epochs=5, **files)
    predictions = read_table(tmp_path / "predictions.csv")["label"]
    results = {"labels": "predict(plain, { x: test_x }).label"}
    plain = evaluate(tmp_path, results, PLAIN_TRAINING, x=x, y=y, test_x=test_x)["labels"]

    assert np.mean(predictions == test_truth) > np.mean(plain == test_truth) + 0.05
    assert figures["noise_rate"] == pytest.approx(0.4, abs=0.05)
    np.testing.assert_allclose(figures["noise_matrix"], NOISE, atol=0.1)
    assert f1(issues["flagged"], y != truth) > 0.9
