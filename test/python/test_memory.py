"""Kernels take the caller's memory as it is, and touch nothing round it."""

import ctypes
import mmap

import numpy as np
import pytest
import reference
from numpy.testing import assert_array_equal
from problems import PROBLEMS, assert_agree, batch, dense_noise, for_each

CANARY = 0xFF  # As a float it is NaN, so reading it shows as well.


class Padding:
    """Allocates arrays with canaries before, after and between their rows."""

    def __init__(self):
        self.allocations = []

    def __call__(self, shape, element):
        outer = np.empty([size + 6 for size in shape] or [7], element)
        outer.view(np.uint8)[...] = CANARY
        inside = tuple(slice(3, -3) for _ in shape) or (3, ...)
        self.allocations.append((outer, inside))
        return outer[inside]

    def is_intact(self):
        for outer, inside in self.allocations:
            is_padding = np.ones(outer.shape, bool)
            is_padding[inside] = False
            if (outer[is_padding].view(np.uint8) != CANARY).any():
                return False
        return True


def between_guard_pages(shape, element, at_end):
    """An array that touches a page which cannot be read or written."""
    size, page = int(np.prod(shape)) * element.itemsize, mmap.PAGESIZE
    memory = np.frombuffer(mmap.mmap(-1, (size // page + 3) * page), np.uint8)
    for guard in (memory[:page], memory[-page:]):
        assert ctypes.CDLL(None).mprotect(ctypes.c_void_p(guard.ctypes.data), page, 0) == 0
    start = len(memory) - page - size if at_end else page
    return memory[start : start + size].view(element).reshape(shape)


def moved(arguments, allocate):
    def move(array):
        copy = allocate(array.shape, array.dtype)
        copy[...] = array
        return copy

    return [move(x) if np.ndim(x) else x for x in arguments]


def assert_same_when_moved(kernel, arguments, allocate):
    outputs = kernel(*moved(arguments, allocate), allocate=allocate)
    for name, expected in vars(kernel(*arguments)).items():
        assert_array_equal(getattr(outputs, name), expected, name)


@pytest.fixture
def calls(losses, arrays, random):
    """Kernels of every schedule, with arguments at sizes that leave partial vectors and tiles."""

    def matrix(*shape):
        return random.standard_normal(shape, np.float32)

    def at_size(rows):
        z, y = batch(random, rows, 10)
        return [(getattr(losses, p.kernel), p.arguments(random, rows)) for p in PROBLEMS] + [
            (losses.small_loss, [z, y, 0.5]),
            (losses.coteaching, [z, -z, y, 0.5]),
            (arrays.product, [z, matrix(10, 19), matrix(rows, 19)]),
            (arrays.transposed_product, [z, matrix(19, rows)]),
            (arrays.gather, [dense_noise(random, 10), y, z]),
            (arrays.group_sums, [z, y, matrix(10, 10)]),
            (arrays.running_sums, [z, z]),
            (arrays.extremes, [z, matrix(rows)]),
            (arrays.slopes, [matrix(rows)]),
        ]

    return [call for rows in (1, 15, 17, 259) for call in at_size(rows)]


def test_padding_is_left_alone(calls):
    for kernel, arguments in calls:
        padding = Padding()
        assert_same_when_moved(kernel, arguments, padding)
        assert padding.is_intact(), kernel.plain.name


@pytest.mark.parametrize("at_end", [True, False])
def test_nothing_is_touched_beyond_an_array(calls, at_end):
    for kernel, arguments in calls:
        assert_same_when_moved(kernel, arguments, lambda *x: between_guard_pages(*x, at_end))


@for_each(PROBLEMS)
def test_labels_of_64_bits(losses, random, problem):
    z, y, *settings = problem.arguments(random, 37)
    problem.check(losses, z, y.astype(np.int64), *settings)


@for_each(PROBLEMS)
def test_gradient_may_overwrite_the_logits(losses, random, problem):
    z, *rest = problem.arguments(random, 259)
    expected = reference.minimize(problem.loss, z, *rest)
    assert_agree(problem.run(losses, z, *rest, gradient=z), expected)


def test_gradients_of_two_models_may_overwrite_their_logits(losses, random):
    (a, y), (b, _) = batch(random, 259, 10), batch(random, 259, 10)
    expected = losses.coteaching(a, b, y, 0.5)
    losses.coteaching(a, b, y, 0.5, gradient_a=a, gradient_b=b)
    assert_array_equal([a, b], [expected.gradient_a, expected.gradient_b])


@for_each(PROBLEMS)
def test_scale_multiplies_only_the_gradient(losses, random, problem):
    arguments = problem.arguments(random, 37)
    outputs = problem.run(losses, *arguments, scale=-1000)
    outputs.gradient /= -1000
    assert_agree(outputs, reference.minimize(problem.loss, *arguments))


def test_any_output_may_be_left_out(losses, random):
    arguments = (*batch(random, 37, 17), 0.5)
    everything = vars(losses.small_loss(*arguments))
    for name, expected in everything.items():
        alone = losses.small_loss(*arguments, **dict.fromkeys(everything.keys() - {name}))
        assert_array_equal(getattr(alone, name), expected, name)
