"""Ignored labels, soft labels and memories, in exported kernels."""

import numpy as np
import pytest
import reference
from kernels import KernelError
from numpy.testing import assert_allclose, assert_array_equal
from problems import batch

IGNORED = -100


@pytest.fixture
def clauses(load):
    return load("clauses")


@pytest.mark.parametrize("labelled", [0, 1, 20, 50])
@pytest.mark.parametrize("keep", [0, 0.5, 1])
def test_ignored_rows_are_as_good_as_absent(clauses, random, labelled, keep):
    z, y = batch(random, 50, 5)
    present = random.permutation(50) < labelled
    z[~present, 0] = -np.inf
    outputs = clauses.partly_labelled(z, np.where(present, y, IGNORED), keep)

    z, y = z[present], y[present]
    kept = reference.small_loss_mask(z, y, int(keep * labelled))
    expected = reference.minimize(reference.cross_entropy, z, y, kept=kept)
    assert_array_equal(outputs.kept[present], kept)
    assert outputs.loss == pytest.approx(expected.loss, abs=1e-5)
    assert_allclose(outputs.gradient[present], expected.gradient, atol=1e-6)
    for output in (outputs.kept, outputs.gradient, outputs.row_losses):
        assert not output[~present].any()


def test_other_labels_are_still_checked(clauses, random):
    z, y = batch(random, 9, 5)
    y[4] = -1
    with pytest.raises(KernelError, match=r"the label -1 is out of range.*row 4"):
        clauses.partly_labelled(z, y, 1)


def test_a_memory_is_updated_first_and_passes_no_gradient(clauses, random):
    target = np.zeros((20, 5), np.float32)
    for _ in range(3):
        z, y = batch(random, 20, 5)
        p = np.exp(reference.log_softmax(z))
        outputs = clauses.early_learning(z, y, target)
        assert_allclose(outputs.next_target, 0.7 * target + 0.3 * p, atol=1e-6)
        target = outputs.next_target
        overlap = (p * target).sum(1, keepdims=True)
        pull = 3 * p * (overlap - target) / (1 - overlap)
        assert_allclose(outputs.gradient, (p - np.eye(5)[y] + pull) / 20, atol=1e-6)


def test_half_logits_whose_sum_overflows(clauses, random):
    z = random.uniform(59_000, 60_000, (6, 100)).astype(np.float16)
    y = random.dirichlet(np.ones(100), 6).astype(np.float32)
    expected = -((0.9 * y + 0.001) * reference.log_softmax(z.astype(float))).sum(1)
    assert_allclose(clauses.soft_half(z, y).row_losses, expected, rtol=1e-5)


@pytest.mark.parametrize(("row", "cause"), [([0.5, 0.2], "sum to 1"), ([2, -1], "negative")])
def test_soft_labels_must_be_probabilities(clauses, row, cause):
    with pytest.raises(KernelError, match=f"{cause}.*row 1"):
        clauses.soft_half(np.zeros((2, 2), np.float16), np.float32([[1, 0], row]))
