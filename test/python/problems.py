"""Inputs for the kernels of specs/losses.wn, and the check of their outputs."""

from dataclasses import dataclass

import numpy as np
import pytest
import reference
from numpy.testing import assert_allclose

ANY_CLASSES = (2, 17, 1000)


def batch(random, rows, classes, element=np.float32):
    z = 3 * random.standard_normal((rows, classes))
    return z.astype(element), random.integers(classes, size=rows, dtype=np.int32)


def dense_noise(random, classes):
    mixing = random.dirichlet(np.ones(classes), classes)
    return (0.6 * np.eye(classes) + 0.4 * mixing).astype(np.float32)


@dataclass(frozen=True)
class Problem:
    kernel: str
    classes: int

    def __str__(self):
        return f"{self.kernel}-{self.classes}"

    @property
    def loss(self):
        return getattr(reference, self.kernel.rpartition("_")[0])

    def arguments(self, random, rows):
        element = np.float64 if self.kernel.endswith("f64") else np.float32
        z, y = batch(random, rows, self.classes, element)
        if self.loss in (reference.forward, reference.backward):
            return [z, y, dense_noise(random, self.classes)]
        # One number serves as a noise rate and as the `q` of GCE.
        return [z, y] if self.loss is reference.focal else [z, y, 0.3]

    def run(self, library, *arguments, **options):
        return getattr(library, self.kernel)(*arguments, **options)

    def check(self, library, *arguments, **options):
        actual = self.run(library, *arguments, **options)
        assert_agree(actual, reference.minimize(self.loss, *arguments))


def assert_agree(actual, expected):
    tolerance = 200 * np.finfo(actual.gradient.dtype).eps
    rows = max(len(expected.gradient), 1)
    close = {"rtol": tolerance, "equal_nan": False}
    assert_allclose(actual.row_losses, expected.row_losses, atol=tolerance, **close)
    assert_allclose(actual.loss, expected.loss, atol=tolerance, **close)
    assert_allclose(actual.gradient, expected.gradient, atol=tolerance / rows, **close)


PROBLEMS = [
    Problem(kernel, classes)
    for kernel in (
        "gce_any",
        "focal_any",
        "focal_f64",
        "forward_any",
        "forward_pair_any",
    )
    for classes in ANY_CLASSES
] + [
    # Inverting a matrix of 1,000 classes would be too slow to repeat in every test.
    Problem("backward_any", 2),
    Problem("backward_any", 100),
    Problem("backward_symmetric_any", 2),
    Problem("backward_symmetric_any", 100),
    Problem("forward_pair_2", 2),
    Problem("forward_symmetric_10", 10),
    Problem("focal_17", 17),
    Problem("gce_1000", 1000),
]


def for_each(problems):
    return pytest.mark.parametrize("problem", problems, ids=str)
