"""Each noise model has the matrix that it says, and a matrix that is unfit is refused."""

import numpy as np
import pytest
from noisy_data import pair_counts, run_spec
from programs import evaluate

CLASSES = 7
ROWS = 20_000
GIVEN = np.random.default_rng(0).dirichlet(np.ones(CLASSES), CLASSES)


def flips(targets):
    return 0.7 * np.eye(CLASSES) + 0.3 * np.eye(CLASSES)[targets]


def symmetric_blocks(*sizes):
    matrix = np.eye(CLASSES)
    for end, size in zip(np.cumsum(sizes), sizes, strict=True):
        if size > 1:
            matrix[end - size : end, end - size : end] = np.where(
                np.eye(size), 0.7, 0.3 / (size - 1)
            )
    return matrix


MATRICES = {
    "symmetric(0.3)": symmetric_blocks(7),
    "pair_flip(0.3)": flips([1, 2, 3, 4, 5, 6, 0]),
    "class_map([0, 0, 5, 3, 0, 2, 6], 0.3)": flips([0, 0, 5, 3, 0, 2, 6]),
    "block_flip(0.3, 4)": flips([1, 2, 3, 0, 5, 6, 4]),
    "block_flip(0.3, 3)": flips([1, 2, 0, 4, 5, 3, 6]),
    "block_symmetric(0.3, 4)": symmetric_blocks(4, 3),
    "block_symmetric(0.3, 3)": symmetric_blocks(3, 3, 1),
    "block_symmetric(0.3, 9)": symmetric_blocks(7),
    'read_noise(out / "given.npy")': GIVEN,
}
RATES = [0, 0.05, 0.4, 1]

# Every class lies at the same two points, which are opposite.
TRUTH = np.arange(ROWS) % CLASSES
SIDE = np.arange(ROWS) % 2
FEATURES = np.outer(2 * SIDE - 1, [3.0, -4.0])


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    wanted = {noise: noise for noise in MATRICES}
    wanted |= {rate: f"corrupt_by_features({{ x: x, y: y }}, {rate})" for rate in RATES}
    folder = tmp_path_factory.mktemp("noise")
    return evaluate(folder, wanted, f"classes {CLASSES}", given=GIVEN, x=FEATURES, y=TRUTH)


@pytest.mark.parametrize("noise", MATRICES)
def test_matrix(results, noise):
    np.testing.assert_allclose(results[noise], MATRICES[noise], atol=1e-6)


@pytest.mark.parametrize("rate", RATES)
def test_noise_by_features_has_its_rate(results, rate):
    deviation = np.sqrt(rate * (1 - rate) / ROWS)
    assert np.mean(results[rate] != TRUTH) == pytest.approx(rate, abs=4 * deviation)


def test_features_decide_the_wrong_label(results):
    one, other = (
        pair_counts(TRUTH[side], results[1][side], CLASSES).argmax(axis=1)
        for side in (SIDE == 0, SIDE == 1)
    )
    assert np.all(one != other)


def near_singular(gap):
    return 0.5 + gap * np.array([[1, -1], [-1, 1]])


def test_an_ill_conditioned_matrix_is_inverted(tmp_path):
    matrix = near_singular(2**-12)
    inverse = run_spec("noise_inverse", tmp_path, matrix=matrix)["inverse"]
    np.testing.assert_allclose(inverse, np.linalg.inv(matrix), rtol=1e-5)


@pytest.mark.parametrize(
    ("matrix", "cause"),
    [
        (GIVEN.T, "columns sum to 1 must be transposed"),
        ([[1.1, -0.1], [0, 1]], "negative or NaN"),
        (near_singular(0), "singular"),
        (near_singular(2**-23), "singular"),
    ],
)
def test_an_unfit_matrix_is_refused(tmp_path, matrix, cause):
    assert cause in run_spec("noise_inverse", tmp_path, status=1, matrix=matrix)
