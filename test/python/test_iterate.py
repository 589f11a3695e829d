"""`iterate` carries a state through a loop whose length is known only at run time."""

import json

import numpy as np
import pytest
from programs import evaluate
from toolchain import winnow

PRELUDE = """
fn doubled(turns) = iterate(turns, start, fn(x, turn) = 2 * x + turn)
let swapped = iterate(size(start), { a: start, b: [0 * start] }, fn(s, turn) =
  { a: s.b[0], b: [s.a + s.b[0]] })
"""
START = np.array([1.0, -2.0, 0.5])


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    wanted = {
        "none": "doubled(size(start) - 3)",
        "three": "doubled(size(start))",
        "record": "[swapped.a, swapped.b[0]]",
        "nested": "iterate(3, start, fn(x, i) = iterate(i, x, fn(y, j) = y + 10 * i + j))",
        "walks": "iterate(100, (n < 2000) => 0.0, fn(x, turn) = n => x[n] + normal())",
        "descent": "iterate(5, start, fn(x, turn) = x - 0.1 * gradient(fn(v) = sum(v * v), x))",
    }
    return evaluate(tmp_path_factory.mktemp("iterate"), wanted, PRELUDE, start=START)


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("none", START),
        ("three", 8 * START + 4),
        ("record", [START, 2 * START]),
        ("nested", START + 10 + 20 + 21),
        ("descent", 0.8**5 * START),
    ],
)
def test_last_state(results, name, expected):
    np.testing.assert_allclose(results[name], expected, rtol=1e-6)


def test_each_turn_draws_afresh(results):
    # The same draw a hundred times over would give a deviation of 100.
    assert results["walks"].std() == pytest.approx(10, rel=0.1)


def test_a_gradient_through_it_is_refused(tmp_path):
    spec = tmp_path / "spec.wn"
    spec.write_text("print gradient(fn(x) = sum(iterate(3, x, fn(y, turn) = y * y)), f32([1, 2]))")
    message, source, underline = winnow("run", spec, status=1).stderr.splitlines()
    assert "has no derivative" in message
    assert underline.index("^") == source.index("iterate")


def test_a_fixed_point_is_reached_or_refused(tmp_path):
    spec = tmp_path / "spec.wn"
    spec.write_text(
        "param slope = 0.0\n"
        "print accelerated_fixed_point([f32([3, 0.5])], fn(x) = [1 + slope * (x[0] - 1)], 1e-5)[0]"
    )
    # Without leaps, the first would take too many steps, and the second would swing for ever.
    for slope in (0.9998, -1):
        printed = winnow("run", spec, f"--slope={slope}").stdout
        assert json.loads(printed) == pytest.approx([1, 1], abs=0.15)
    spec.write_text("print fixed_point(f32(1), fn(x) = -x, relative_change, 0.1, limit: 50)")
    assert "did not settle in 50 rounds" in winnow("run", spec, status=1).stderr
