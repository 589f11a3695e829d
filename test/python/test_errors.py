"""Bad input stops a kernel, with an error and a message that names the cause and the row."""

from contextlib import contextmanager

import numpy as np
import pytest
import reference
from problems import PROBLEMS, Problem, batch, dense_noise, for_each
from winnow import ArgumentError, DataError


@contextmanager
def refused(cause, row=None, kind=DataError):
    with pytest.raises(kind, match=cause) as caught:
        yield
    if row is not None:
        caught.match(rf"\brow {row}\b")


@for_each(PROBLEMS)
def test_label_out_of_range(losses, random, problem):
    z, y, *settings = problem.arguments(random, 37)
    for label in (-1, problem.classes, 2**31 - 1):
        y[36] = label
        with refused(f"label.* {label}", row=36):
            problem.run(losses, z, y, *settings)


def test_label_that_would_wrap_to_a_class(losses, random):
    z, y = batch(random, 37, 17)
    y = y.astype(np.int64)
    y[20] = 2**32 + 1
    with refused(str(y[20]), row=20):
        losses.focal_any(z, y)


@for_each(PROBLEMS)
@pytest.mark.parametrize("value", [np.nan, np.inf])
def test_logit_that_is_not_a_number(losses, random, problem, value):
    z, *rest = problem.arguments(random, 37)
    z[21, -1] = value
    with refused(r"`z` holds NaN or \+inf", row=21):
        problem.run(losses, z, *rest)


def test_bad_logit_in_a_row_that_would_be_dropped(losses, random):
    a, y = batch(random, 37, 10)
    b = a.copy()
    b[36, 0] = np.nan
    with refused("`b` holds NaN", row=36):
        losses.coteaching(a, b, y, 0)


def test_the_first_bad_row_is_named(losses, random):
    z, y = batch(random, 50_003, 17)
    z[[12_345, 12_346, 40_000], 3] = np.nan
    with refused("NaN", row=12_345):
        losses.focal_17(z, y)


@for_each(PROBLEMS)
def test_row_with_every_class_masked(losses, random, problem):
    z, *rest = problem.arguments(random, 37)
    z[9] = -np.inf
    with refused("diverged", row=9):
        problem.run(losses, z, *rest)


def test_infinite_loss(losses, random):
    z, y = batch(random, 37, 17)
    z[30, y[30]] = -np.inf
    with refused("the loss diverged: it is inf", row=30):
        losses.small_loss(z, y, 1)


@pytest.mark.parametrize(
    ("entry", "cause"), [(-0.1, "negative"), (np.nan, "NaN"), (np.inf, "sum"), (0.9, "sum to 1")]
)
def test_noise_matrix_that_holds_no_probabilities(losses, random, entry, cause):
    t = dense_noise(random, 17)
    t[4, 7] = entry
    with refused(cause, row=4):
        losses.forward_any(*batch(random, 37, 17), t)


def test_transposed_noise_matrix(losses, random):
    with refused("transpose"):
        losses.forward_any(*batch(random, 37, 17), dense_noise(random, 17).T.copy())


def test_singular_noise_matrix(losses, random):
    z, y = batch(random, 37, 10)
    with refused("singular"):
        losses.backward_any(z, y, reference.pair_flip(10, 0.5).astype(np.float32))
    with refused("singular"):
        losses.backward_symmetric_any(z, y, 0.9)


@pytest.mark.parametrize(
    ("kernel", "value", "cause"),
    [
        ("small_loss", 1.5, "keep rate must be between 0 and 1, not 1.5"),
        ("small_loss", np.nan, "`keep` is NaN"),
        ("forward_pair_any", -0.25, "noise rate must be between 0 and 1, not -0.25"),
        ("gce_any", 0, "`q` must be above 0"),
    ],
)
def test_setting_out_of_range(losses, random, kernel, value, cause):
    with refused(cause):
        getattr(losses, kernel)(*batch(random, 37, 17), value)


def test_infinite_scale(losses, random):
    with refused("`scale`"):
        losses.focal_any(*batch(random, 37, 17), scale=np.inf)


def test_wrong_shapes_and_types(losses, random):
    z, y = batch(random, 37, 17)
    with refused("`y`.*(37.*36|36.*37)", kind=ArgumentError):
        losses.focal_any(z, y[:-1])
    with refused("`z`.*17", kind=ArgumentError):
        losses.focal_17(z[:, :16], y % 16)
    with refused("`t`", kind=ArgumentError):
        losses.forward_any(z, y, dense_noise(random, 16))
    with refused("`gradient`", kind=ArgumentError):
        losses.focal_any(z, y, gradient=np.empty((36, 17), np.float32))
    with refused("`z`", kind=ArgumentError):
        losses.focal_any(z.astype(np.float64), y)
    with refused("`z`", kind=ArgumentError):
        losses.focal_17(z.ravel(), y)
    with refused("`z`", kind=ArgumentError):
        losses.focal_any(z[:, :0], y)


@pytest.mark.parametrize("index", [-1, 10])
def test_index_out_of_range(arrays, random, index):
    x, indices = batch(random, 37, 10)
    indices[8] = index
    with refused(f"index {index} is out of range.*where n = 8"):
        arrays.gather(x[:10], indices, x)
    with refused(str(index), row=8):
        arrays.group_sums(x, indices, x[:10])


def test_a_failure_does_not_linger(losses, random):
    z, y = batch(random, 37, 17)
    with refused("label"):
        losses.focal_any(z, y + 17)
    Problem("focal_any", 17).check(losses, z, y)
