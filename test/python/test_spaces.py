"""The spaces: distances against closed forms, and the laws that their maps must obey."""

from functools import cache

import numpy as np
import pytest
from numpy.testing import assert_allclose
from programs import evaluate

POINTS = 60
# The dimensions of every space, and the curvatures of its factors.
SPACES = {
    "sphere(3, 0.5)": [(3, 0.5, 1)],
    "hyperboloid(3, -2)": [(3, -2, 1)],
    "poincare_ball(3, -0.7)": [(3, -0.7, 1)],
    "product([copies(euclidean(2), 2, [2, 3]), scaled(poincare_ball(2), 0.5), euclidean(0)])": [
        (2, 0, 2),
        (2, 0, 3),
        (2, -1, 0.5),
    ],
}
PRELUDE = """
let space = {space}
let x = space.from_origin(f64(a))
let y = space.from_origin(f64(b))
let v = space.log(x, y)
let moved = space.transport(x, y, v)
let pull = gradient(fn(p) = sum(space.squared_distance(p, y)), x)
"""
RESULTS = {
    "x": "x",
    "y": "y",
    "distance": "space.distance(x, y)",
    "squares": "space.squared_distances(x, x)",
    "inside": "space.contains(x)",
    "back": "space.to_origin(x)",
    "arrival": "space.exp(x, v)",
    "squared_speed": "space.inner(x, v, v)",
    "v": "v",
    "moved": "moved",
    "way_back": "space.log(y, x)",
    "pull": "space.riemannian(x, pull)",
    "sum_gap": "space.distance(x, space.add(x, y)) - space.distance(space.origin, y)",
}


def expected_distances(factors, a, b, is_ball):
    """By the law of cosines, for the points that tangent vectors at the origin lead to."""
    total, first = 0, 0
    for dimensions, curvature, scale in factors:
        u, v = (t[..., first : first + dimensions].astype(np.longdouble) for t in (a, b))
        first += dimensions
        if curvature == 0:
            total += scale**2 * ((u - v) ** 2).sum(-1)
            continue
        s = np.sqrt(abs(curvature))
        p, q = (np.sqrt((t * t).sum(-1)) for t in (u, v))
        cosine = (u * v).sum(-1) / (p * q)
        p, q = (s * t * (2 if is_ball else 1) for t in (p, q))
        if curvature > 0:
            arc = np.arccos(np.minimum(np.cos(p) * np.cos(q) + np.sin(p) * np.sin(q) * cosine, 1))
        else:
            arc = np.arccosh(
                np.maximum(np.cosh(p) * np.cosh(q) - np.sinh(p) * np.sinh(q) * cosine, 1)
            )
        total += (scale * arc / s) ** 2
    return np.sqrt(total).astype(float)


@pytest.fixture(scope="module")
def measure(tmp_path_factory):
    @cache
    def measure(space):
        dimensions = sum(factor[0] for factor in SPACES[space])
        a, b = np.random.default_rng(0).uniform(-1.5, 1.5, (2, POINTS, dimensions)).astype("f4")
        folder = tmp_path_factory.mktemp("space")
        return evaluate(folder, RESULTS, PRELUDE.format(space=space), a=a, b=b) | {"a": a, "b": b}

    return measure


@pytest.mark.parametrize("space", SPACES)
class TestSpace:
    def test_distances_follow_the_law_of_cosines(self, measure, space):
        got = measure(space)
        a, b, is_ball = got["a"], got["b"], "ball" in space
        assert_allclose(got["distance"], expected_distances(SPACES[space], a, b, is_ball), 1e-12)
        pairs = expected_distances(SPACES[space], a[:, None], a, is_ball)
        assert_allclose(got["squares"], pairs**2, rtol=1e-12, atol=1e-13)

    def test_metric_axioms(self, measure, space):
        d = np.sqrt(measure(space)["squares"])
        assert ((d == 0) == np.eye(POINTS)).all()
        assert_allclose(d, d.T, rtol=1e-13)
        assert (d[:, None] <= d[:, :, None] + d + 1e-12).all()

    def test_exp_and_log_invert_each_other(self, measure, space):
        got = measure(space)
        assert got["inside"].all()
        assert_allclose(got["back"], got["a"], atol=1e-12)
        assert_allclose(got["arrival"], got["y"], atol=1e-9)
        assert_allclose(got["squared_speed"], got["distance"] ** 2, rtol=1e-11)

    def test_transport_keeps_a_geodesic_straight(self, measure, space):
        got = measure(space)
        assert_allclose(got["moved"], -got["way_back"], atol=1e-9)

    def test_gradient_of_a_squared_distance_points_away(self, measure, space):
        got = measure(space)
        assert_allclose(got["pull"], -2 * got["v"], atol=1e-9)

    def test_addition_is_an_isometry(self, measure, space):
        assert_allclose(measure(space)["sum_gap"], 0, atol=1e-10)
