"""Small-loss selection, and its exchange between two models."""

import numpy as np
import pytest
import reference
from numpy.testing import assert_array_equal
from problems import ANY_CLASSES, assert_agree, batch


def assert_learns_from(outputs, z, y, kept, suffix=""):
    loss, gradient, row_losses, mask = (
        getattr(outputs, name + suffix) for name in ("loss", "gradient", "row_losses", "kept")
    )
    assert_array_equal(mask, kept)
    assert not gradient[~kept].any()
    expected = reference.minimize(reference.cross_entropy, z, y, kept=kept)
    assert_agree(reference.Outputs(loss, gradient, row_losses), expected)


def check_small_loss(losses, z, y, keep, count):
    assert_learns_from(losses.small_loss(z, y, keep), z, y, reference.small_loss_mask(z, y, count))


@pytest.mark.parametrize("classes", ANY_CLASSES)
@pytest.mark.parametrize("keep", [0, 0.5, 1])
def test_keeps_the_smallest_losses(losses, random, classes, keep):
    for rows in (0, 1, 2, 17, 131, 1003):
        check_small_loss(losses, *batch(random, rows, classes), keep, int(keep * rows))


@pytest.mark.parametrize("keep", [0, 0.75, 1])
@pytest.mark.parametrize("rows", [0, 1, 17, 128, 20_003])
def test_each_model_learns_from_the_choice_of_the_other(losses, random, rows, keep):
    (a, y), (b, _) = batch(random, rows, 10), batch(random, rows, 10)
    outputs = losses.coteaching(a, b, y, keep)
    count = int(keep * rows)
    assert_learns_from(outputs, a, y, reference.small_loss_mask(b, y, count), "_a")
    assert_learns_from(outputs, b, y, reference.small_loss_mask(a, y, count), "_b")


@pytest.mark.parametrize("distinct", [1, 3])
@pytest.mark.parametrize("rows", [10, 101, 20_003])
def test_ties_at_the_cut_keep_the_earliest_rows(losses, random, rows, distinct):
    z, y = batch(random, distinct, 17)
    copies = random.integers(distinct, size=rows)
    check_small_loss(losses, z[copies], y[copies], 0.5, rows // 2)


@pytest.mark.parametrize(
    ("keep", "rows", "count"), [(1 - 0.8, 100, 20), (1 - 0.9, 10, 1), (0.55, 128, 70)]
)
def test_count_rounds_down(losses, random, keep, rows, count):
    assert losses.small_loss(*batch(random, rows, 2), keep).kept.sum() == count


def test_rounding_error_never_loses_a_row(losses, random):
    z, y = batch(random, 100, 2)
    counts = [losses.small_loss(z, y, 1 - dropped / 100).kept.sum() for dropped in range(101)]
    assert counts == list(range(100, -1, -1))


def test_logits_far_apart(losses, random):
    z, y = batch(random, 101, 2)
    check_small_loss(losses, np.sign(z) * 1e4, y, 0.5, 50)


def test_a_dropped_row_may_have_an_infinite_loss(losses, random):
    z, y = batch(random, 40, 17)
    z[5, y[5]] = -np.inf
    check_small_loss(losses, z, y, 0.5, 20)
