"""The spaces: distances against closed forms, and the laws that their maps must obey."""

import numpy as np
import pytest
import saved
from numpy.testing import assert_allclose
from toolchain import SPECS, flags, winnow

POINTS = 60
# The dimensions, curvature and scale of each factor of the spaces in spaces.wn.
SPACES = {
    "sphere": [(3, 0.5, 1)],
    "hyperboloid": [(3, -2, 1)],
    "ball": [(3, -0.7, 1)],
    "product": [(2, 0, 2), (2, 0, 3), (2, -1, 0.5)],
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
    """Gives the fields of one of the spec's records, and the tangents that it started from."""
    out = tmp_path_factory.mktemp("spaces")
    a, b = np.random.default_rng(0).uniform(-1.5, 1.5, (2, POINTS, 6)).astype(np.float32)
    np.save(out / "a.npy", a)
    np.save(out / "b.npy", b)
    winnow("run", SPECS / "spaces.wn", *flags(out=out))
    fields = saved.load(out / "spaces.safetensors")

    def measure(name):
        own = {key.partition(".")[2]: fields[key] for key in fields if key.startswith(name + ".")}
        return own | {"a": a, "b": b}

    return measure


@pytest.fixture(scope="module")
def edges(tmp_path_factory):
    out = tmp_path_factory.mktemp("edges")
    winnow("run", SPECS / "space_edges.wn", *flags(out=out))
    return saved.load(out / "edges.safetensors")


@pytest.mark.parametrize("space", SPACES)
class TestSpace:
    def test_distances_follow_the_law_of_cosines(self, measure, space):
        got = measure(space)
        a, b, is_ball = got["a"], got["b"], space in ("ball", "product")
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
        assert_allclose(got["back"], got["a"][:, : got["back"].shape[1]], atol=1e-12)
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


def test_the_two_hyperbolic_models_agree(measure):
    got = measure("models")
    assert_allclose(got["ball_distance"], measure("hyperboloid")["distance"], rtol=1e-12)
    assert_allclose(got["round_trip"], got["x"], rtol=1e-12)
    assert_allclose(got["ball_sum"], got["sum"], atol=1e-11)


def test_weighted_pulls_cancel_at_a_frechet_mean(measure):
    got = measure("means")
    for group in (0, 1):
        pull = np.average(got["pulls"][group::2], axis=0, weights=np.arange(POINTS)[group::2])
        assert_allclose(pull, 0, atol=1e-9)
    assert got["points"][2].tolist() == [0, 0, 0, 1, 0, 0]


@pytest.mark.parametrize("space", ["ball", "hyperboloid", "sphere"])
def test_gradients_are_finite_at_awkward_points(edges, space):
    assert np.isfinite(edges[space]).all()
    assert np.abs(edges[space]).max() > 0


def test_long_runs_reach_their_goal_or_the_edge(edges):
    assert edges["missed"].max() < 1e-4
    assert edges["inside"].all()
    assert np.isfinite(edges["fled"]).all()
    assert edges["fled"].min() > 10
