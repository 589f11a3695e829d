"""Random programs give the same values and gradients on each instruction set, and on a GPU.

WINNOW_RANDOM_TARGETS, as in `1000:1200`, picks their seeds.
"""

import os
from itertools import batched

import numpy as np
import pytest
from random_programs import Program
from random_runs import describe, expectation, run

FIRST, END = map(int, os.environ.get("WINNOW_RANDOM_TARGETS", "0:3").split(":"))
TOGETHER = 5


def assert_agree(program, results, wanted, where):
    _, tolerance = expectation(program)
    message = f"{where} differs from baseline: {describe(program)}"
    np.testing.assert_allclose(results[0], wanted[0], 0, 2 * tolerance, err_msg=message)
    # Terms that cancel leave their rounding, and each element of the value adds one.
    for gradient, other in zip(results[1:], wanted[1:], strict=True):
        spread = np.linalg.norm(other) + 1e-2 * np.sqrt(wanted[0].size) + 1e-3 * wanted[0].size
        assert np.linalg.norm(gradient - other) <= 30 * tolerance * spread, message


@pytest.mark.parametrize("seeds", list(batched(range(FIRST, END), TOGETHER)), ids=lambda x: x[0])
def test_targets_agree(tmp_path, monkeypatch, target, seeds):
    """A processor that lacks an instruction set runs the best that it has."""
    programs = [Program(seed) for seed in seeds]

    def results_on(where):
        monkeypatch.setenv("WINNOW_ISA", where)
        return run(programs, tmp_path, target if where == target else "cpu")

    baseline = results_on("baseline")
    for where in ("avx2", "avx512", target):
        for program, results, wanted in zip(programs, results_on(where), baseline, strict=True):
            assert_agree(program, results, wanted, where)
