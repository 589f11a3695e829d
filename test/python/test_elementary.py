"""The accuracy of the elementary functions."""

import numpy as np
import pytest
import saved
from numpy.testing import assert_allclose
from toolchain import SPECS, flags, winnow

NAN_MARK = -12345
SAMPLES = 50_001
SPECIAL = [np.nan, np.inf, -np.inf, 0.0, -0.0, 1, -1, 200, -200, 3e38, -3e38]


def evaluate(arrays, function, x, power):
    """Gives Winnow's values and exact ones, for inputs rounded to f32."""
    x, power = (np.array(v, np.float32) for v in np.broadcast_arrays(x, power))
    top = np.nan_to_num(x, nan=0, posinf=1, neginf=-1)
    values = getattr(arrays.elementary(top, np.isfinite(x).astype(np.float32), power), function)
    operands = [x, power] if function == "pow" else [x]
    with np.errstate(all="ignore"):
        exact = getattr(np, function)(*operands, dtype=np.float64)
    return np.where(values == NAN_MARK, np.nan, values), exact


def ulps(values, exact):
    return np.abs(values - exact) / np.spacing(np.abs(exact).astype(np.float32))


@pytest.mark.parametrize(
    ("function", "x"),
    [
        # Below this a result is within a factor of 1.5 of subnormal, and becomes 0.
        ("exp", np.linspace(-86.9, 88.7, SAMPLES)),
        ("exp", np.linspace(-1, 1, SAMPLES)),
        ("log", np.geomspace(2e-38, 3e38, SAMPLES)),
        ("log", np.linspace(0.5, 2, SAMPLES)),
        ("tanh", np.linspace(-12, 12, SAMPLES)),
        ("tanh", np.geomspace(1e-30, 1, SAMPLES)),
    ],
)
def test_within_four_ulps(arrays, function, x):
    assert ulps(*evaluate(arrays, function, x, 1)).max() <= 4


def test_error_of_pow_grows_only_with_the_log_of_its_value(arrays, random):
    x = np.geomspace(1e-6, 1e6, SAMPLES)
    values, exact = evaluate(arrays, "pow", x, random.uniform(-3, 3, SAMPLES))
    assert (ulps(values, exact) / (1 + np.abs(np.log(exact)))).max() <= 4


@pytest.mark.parametrize(
    ("function", "power"),
    [("exp", 1), ("log", 1), ("tanh", 1), *(("pow", power) for power in (0, 0.7, 2, 3, -2))],
)
def test_special_values(arrays, function, power):
    values, exact = evaluate(arrays, function, SPECIAL, power)
    with np.errstate(over="ignore"):
        assert_allclose(values, exact.astype(np.float32), rtol=2e-5)


@pytest.fixture(scope="module")
def tabulated(tmp_path_factory):
    out = tmp_path_factory.mktemp("elementary")
    winnow("run", SPECS / "elementary.wn", *flags(out=out))
    return saved.load(out / "values.safetensors")


def error_and_exact(tabulated, precision, function):
    x, y = (tabulated[f"{precision}.{function}.{part}"] for part in "xy")
    exact = getattr(np, function)(x.astype(np.longdouble))
    return np.abs(y - exact), exact.astype(y.dtype)


@pytest.mark.parametrize("precision", ["f32", "f64"])
class TestBothPrecisions:
    @pytest.mark.parametrize(
        "function",
        ["log1p", "expm1", "sinh", "cosh", "tanh", "asinh", "acosh", "atanh", "asin", "acos"],
    )
    def test_within_six_ulps(self, tabulated, precision, function):
        error, exact = error_and_exact(tabulated, precision, function)
        assert (error <= 6 * np.spacing(np.abs(exact))).all()

    @pytest.mark.parametrize("function", ["sin", "cos"])
    def test_within_two_ulps_of_one(self, tabulated, precision, function):
        error, exact = error_and_exact(tabulated, precision, function)
        assert error.max() <= 2 * np.finfo(exact.dtype).eps


def test_derivatives_at_zero(tabulated):
    assert_allclose(tabulated["at_zero"], [1, 1, 1, 1, -1, 1, 1], rtol=1e-15)
