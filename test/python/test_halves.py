"""Logits in f16 and bf16 are widened exactly, and their gradients are rounded to nearest."""

import numpy as np
import pytest
import reference
from kernels import KernelError
from numpy.testing import assert_allclose
from problems import batch

Q = 0.7


class F16:
    name = "f16"

    def narrow(self, x):
        return x.astype(np.float16)

    def widen(self, x):
        return x.astype(np.float32)

    def spacing(self, x):
        return np.spacing(np.abs(x).astype(np.float16)).astype(float)


class BF16:
    name = "bf16"

    def narrow(self, x):
        return (x.view(np.uint32) >> 16).astype(np.uint16)

    def widen(self, bits):
        return (bits.astype(np.uint32) << 16).view(np.float32)

    def spacing(self, x):
        return np.spacing(np.abs(x).astype(np.float32)).astype(float) * 2**16


@pytest.fixture(params=[F16(), BF16()], ids=lambda half: half.name)
def half(request):
    return request.param


@pytest.fixture(params=[2, 10, 17, 1001])
def classes(request):
    return request.param


@pytest.fixture
def kernel(load, half, classes):
    return getattr(load("halves"), f"{'ten' if classes == 10 else 'any'}_{half.name}")


def check(kernel, half, z, y, scale=1):
    z = half.narrow(z)
    actual = kernel(z, y, scale=scale)
    expected = reference.minimize(reference.gce, half.widen(z), y, Q)
    assert_allclose(actual.row_losses, expected.row_losses, rtol=2e-5, atol=2e-5)
    assert_allclose(actual.loss, expected.loss, rtol=2e-5)
    # Rounding to nearest is out by half a spacing at most. The rest allows for arithmetic in f32.
    exact, gradient = scale * expected.gradient, half.widen(actual.gradient)
    slack = 2e-5 * np.abs(exact) + 1e-6 * scale / len(y)
    assert (np.abs(gradient - exact) <= half.spacing(exact) / 2 + slack).all()
    return gradient


def test_any_number_of_rows(kernel, half, classes, random):
    for rows in (1, 15, 17, 131, 100_003 // classes):
        check(kernel, half, *batch(random, rows, classes))


def test_scale_is_applied_before_rounding(kernel, half, classes, random):
    check(kernel, half, *batch(random, 1003, classes), scale=2**15)


def test_masked_classes(kernel, half, classes, random):
    z, y = batch(random, 37, classes)
    masked = (random.random(z.shape) < 0.5) & (np.arange(classes) != y[:, None])
    z[masked] = -np.inf
    assert not check(kernel, half, z, y)[masked].any()


@pytest.mark.parametrize("value", [np.nan, np.inf])
def test_logit_that_is_not_a_number(kernel, half, classes, random, value):
    z, y = batch(random, 37, classes)
    z[21, -1] = value
    with pytest.raises(KernelError, match=r"`z` holds NaN or \+inf.*row 21"):
        kernel(half.narrow(z), y)
