"""Sorting and the largest few of each group agree with NumPy, with ties and NaN."""

import numpy as np
import pytest


@pytest.fixture
def order(load):
    return load("order")


@pytest.mark.parametrize("size", [1, 1000])
def test_nan_sorts_last_and_equal_values_keep_their_order(order, random, size):
    above, below = random.integers(-3, 4, (2, size)).astype(np.float32)
    with np.errstate(all="ignore"):
        values = above / below
    result = order.sorts(above, below)
    np.testing.assert_array_equal(result.sorted, np.sort(above))
    np.testing.assert_array_equal(result.positions, np.argsort(values, kind="stable"))
    np.testing.assert_array_equal(result.positions_f64, result.positions)


def test_top_of_each_group_prefers_earlier_rows(order, random):
    # Whole numbers, so that many tie.
    values = random.integers(0, 50, (600, 19)).astype(np.float32)
    offsets = random.integers(0, 5, 600).astype(np.float32)
    # The first group takes no rows, the second more than it has, and the last has none.
    groups = random.integers(0, 4, 600, np.int32)
    counts = random.integers(0, 4, (5, 19), np.int32)
    counts[0] = 0
    counts[1, -1] = 10_000

    expected = np.zeros(len(values))
    for (group, column), count in np.ndenumerate(counts):
        rows = np.flatnonzero(groups == group)
        ranking = np.argsort(offsets[rows] - values[rows, column], kind="stable")
        expected[rows[ranking[:count]]] = 1
    np.testing.assert_array_equal(order.top(values, offsets, groups, counts).result, expected)
