"""Threads never change a result."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
from numpy.testing import assert_equal
from problems import PROBLEMS, batch, for_each


def assert_same_on_any_threads(load, spec, kernel, *arguments):
    one, two = (vars(getattr(load(spec, threads), kernel)(*arguments)) for threads in (1, 2))
    assert_equal(one, two)


@for_each(PROBLEMS)
def test_losses(load, random, problem):
    arguments = problem.arguments(random, 300_007 // problem.classes)
    assert_same_on_any_threads(load, "losses", problem.kernel, *arguments)


def test_selection(load, random):
    z, y = batch(random, 50_003, 10)
    assert_same_on_any_threads(load, "losses", "coteaching", z, -z, y, 0.55)


def test_products(load, random):
    shapes = [(301, 517), (517, 131), (301, 131)]
    matrices = [random.standard_normal(shape, np.float32) for shape in shapes]
    assert_same_on_any_threads(load, "arrays", "product", *matrices)


def test_group_sums(load, random):
    x, groups = batch(random, 50_003, 10)
    assert_same_on_any_threads(load, "arrays", "group_sums", x, groups, x[:10])


def test_several_threads_may_call_at_once(losses, random):
    batches = [batch(random, rows, 17) for rows in (3, 100, 5_000, 20_003)] * 10

    def step(arguments):
        return vars(losses.small_loss(*arguments, 0.5))

    with ThreadPoolExecutor(4) as pool:
        together = list(pool.map(step, batches))
    assert_equal(together, [step(arguments) for arguments in batches])
