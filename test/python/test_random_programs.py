"""Random programs give what NumPy gives in f64, and gradients that finite differences confirm.

WINNOW_RANDOM_PROGRAMS, as in `1000:6000`, picks their seeds.
"""

import os
from itertools import batched

import numpy as np
import pytest
from random_programs import Program
from random_runs import describe, expectation, run

FIRST, END = map(int, os.environ.get("WINNOW_RANDOM_PROGRAMS", "0:20").split(":"))
TOGETHER = 10
ONCE_FAILED = [530, 583]


def check(program, value, du, dv):
    u, v = (program.inputs[name].astype(np.float64) for name in "uv")
    expected, tolerance = expectation(program)
    description = describe(program)
    np.testing.assert_allclose(value, expected, 0, tolerance, err_msg=description, strict=False)

    # Several steps, since a long one may cross a kink and a short one loses digits.
    along_u, along_v = program.random.normal(size=u.shape), program.random.normal(size=v.shape)

    def slope(h):
        ends = [np.sin(program.evaluate(u + t * along_u, v + t * along_v)) for t in (h, -h)]
        return (ends[0] - ends[1]).sum() / (2 * h)

    terms = np.concatenate([(du * along_u).ravel(), (dv * along_v).ravel()])
    spread = np.linalg.norm(terms) + 1e-2 * np.sqrt(expected.size) + 1e-3 * expected.size
    error = min(abs(terms.sum() - slope(h)) for h in (1e-5, 1e-6, 1e-7, 1e-8))
    assert error <= spread * (1e-4 + 30 * tolerance), description


@pytest.mark.parametrize(
    "seeds", [ONCE_FAILED, *batched(range(FIRST, END), TOGETHER)], ids=lambda seeds: seeds[0]
)
def test_random_programs(tmp_path, monkeypatch, seeds):
    if seeds[0] % (4 * TOGETHER) == 0:
        monkeypatch.setenv("WINNOW_ISA", "baseline")
    programs = [Program(seed) for seed in seeds]
    for program, results in zip(programs, run(programs, tmp_path), strict=True):
        check(program, *results)
