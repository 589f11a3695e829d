"""Array primitives and their gradients."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

SHAPES = [(1, 1), (5, 3), (37, 17), (3, 1000), (5003, 10)]


@pytest.fixture
def whole(random):
    """Makes floats that are small whole numbers, whose sums are exact in any order."""
    return lambda *shape: random.integers(-4, 5, shape).astype(np.float32)


def sums_by(values, groups, count):
    sums = np.zeros((count, values.shape[1]))
    np.add.at(sums, groups, values)
    return sums


@pytest.mark.parametrize(
    ("rows", "depth", "columns"),
    [(0, 3, 2), (1, 1, 1), (1, 300, 7), (7, 1, 65), (13, 17, 10), (129, 785, 257), (2001, 3, 33)],
)
def test_matmul(arrays, whole, rows, depth, columns):
    a, b, w = whole(rows, depth), whole(depth, columns), whole(rows, columns)
    outputs = arrays.product(a, b, w)
    assert_array_equal(outputs.value, a @ b)
    assert_array_equal(outputs.by_a, w @ b.T)
    assert_array_equal(outputs.by_b, a.T @ w)
    if rows > 0:
        assert_array_equal(arrays.transposed_product(a.T.copy(), b.T.copy()).result, a @ b)


@pytest.mark.parametrize("shape", SHAPES, ids=str)
def test_gather_adds_the_gradients_of_repeated_rows(arrays, random, whole, shape):
    x, w = whole(11, shape[1]), whole(*shape)
    rows = random.integers(10, size=len(w))
    outputs = arrays.gather(x, rows, w)
    assert_array_equal(outputs.value, x[rows])
    assert_array_equal(outputs.by_x, sums_by(w, rows, len(x)))


@pytest.mark.parametrize("size", [1, 3, 17, 300])
def test_diagonal(arrays, whole, size):
    x, w = whole(size, size), whole(size)
    outputs = arrays.diagonal(x, w)
    assert_array_equal(outputs.value, np.diag(x))
    assert_array_equal(outputs.by_x, np.diag(w))


@pytest.mark.parametrize("shape", [(0, 3), *SHAPES], ids=str)
def test_sum_by(arrays, random, whole, shape):
    x, w = whole(*shape), whole(11, shape[1])
    groups = random.integers(10, size=len(x))
    outputs = arrays.group_sums(x, groups, w)
    assert_array_equal(outputs.value, sums_by(x, groups, len(w)))
    assert_array_equal(outputs.by_x, w[groups])


@pytest.mark.parametrize("shape", SHAPES, ids=str)
def test_cumulative_sum(arrays, whole, shape):
    x, w = whole(*shape), whole(*shape)
    outputs = arrays.running_sums(x, w)
    assert_array_equal(outputs.value, x.cumsum(1))
    assert_array_equal(outputs.by_x, w[:, ::-1].cumsum(1)[:, ::-1])


@pytest.mark.parametrize("shape", SHAPES, ids=str)
def test_tied_extremes_share_the_gradient(arrays, whole, shape):
    x, w = whole(*shape), whole(shape[0])

    def shares(extreme):
        ties = x == extreme[:, None]
        return ties / ties.sum(1, keepdims=True)

    outputs = arrays.extremes(x, w)
    assert_array_equal(outputs.value, x.max(1) - 2 * x.min(1))
    assert_array_equal(outputs.first, x.argmax(1))
    expected = w[:, None] * (shares(x.max(1)) - 2 * shares(x.min(1)))
    assert_allclose(outputs.by_x, expected, rtol=1e-6)


@pytest.mark.parametrize("size", [1, 2, 17, 70])
def test_inverse(arrays, random, size):
    x, w = random.standard_normal((2, size, size))
    inverse = np.linalg.inv(x)
    outputs = arrays.inverted(x, w)
    assert_allclose(outputs.value, inverse, atol=1e-9)
    assert_allclose(outputs.by_x, -inverse.T @ w @ inverse.T, atol=1e-7)


X = np.array([-2.5, 0, 0.25, 4], np.float32)


def test_a_branch_not_taken_gives_zero_and_not_nan(arrays):
    taken = (np.log(X[2:]) / 2 + 1) / np.sqrt(X[2:])
    assert_allclose(arrays.slopes(X).guarded, [0, 0, *taken], rtol=1e-6)


def test_relu_is_flat_at_zero(arrays):
    assert_array_equal(arrays.slopes(X).rectified, X > 0)


def test_a_tie_of_two_is_counted_once(arrays):
    assert_array_equal(arrays.slopes(X).tied, 2)


def test_declared_derivatives(arrays):
    outputs = arrays.slopes(X)
    assert_array_equal(outputs.straight_through, 3)
    assert_array_equal(outputs.detached, X)
