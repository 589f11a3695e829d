"""Every example gives on a GPU what it gives on the CPU."""

import json

import numpy as np
import pytest
from compiled import program
from numpy.testing import assert_allclose
from toolchain import execute

from examples import (
    LIBRARIES,
    MANY_BATCHES,
    ONE_BATCH,
    PROGRAMS,
    arguments_for,
    name_of,
    options_for,
)

# One step. Rounding can change a choice, such as a prediction, and so an accuracy.
RELATIVE, ABSOLUTE, CHANGED_CHOICES = 1e-3, 1e-4, 0.02
# Whole runs. Their means may differ by the sum of these.
STANDARD_ERRORS, SHARE_OF_MEAN, FLOOR = 3, 0.01, 0.01


def run(spec, target, out, *options):
    """Gives the figures that a program reports."""
    execute(program(spec, target), *options, f"--out={out}")
    return json.loads((out / "metrics.json").read_text())


def read_table(path):
    if path.suffix == ".npy":
        return np.load(path).astype(float)
    return np.genfromtxt(path, delimiter=",", skip_header=1)


@pytest.mark.parametrize("spec", LIBRARIES, ids=name_of)
def test_exported_kernels(twins, random, spec):
    for name, kernel in vars(twins(spec).cpu).items():
        twins(spec).check(name, *arguments_for(kernel, random))


@pytest.mark.parametrize(
    "spec",
    [pytest.param(x, marks=() if x.stem == "coteaching" else pytest.mark.slow) for x in PROGRAMS],
    ids=name_of,
)
def test_one_step(target, tmp_path, spec):
    # An epoch is one step. The loss of the second shows what the first did to the weights.
    options = options_for(spec, ONE_BATCH, epochs=2)
    expected, actual = (run(spec, x, tmp_path / x, *options) for x in ("cpu", target))
    for figures in (expected, actual):
        figures.update(figures.pop("curves", {}))
    assert actual.keys() == expected.keys()
    for name in expected:
        slack = ABSOLUTE if name.startswith("loss") else CHANGED_CHOICES
        values = (np.array(figures[name], float) for figures in (actual, expected))
        assert_allclose(*values, RELATIVE, slack, err_msg=name)

    for path in (tmp_path / "cpu").iterdir():
        if path.suffix in (".csv", ".npy"):
            tables = read_table(tmp_path / target / path.name), read_table(path)
            is_close = np.isclose(*tables, RELATIVE, ABSOLUTE, equal_nan=True)
            assert is_close.mean() >= 1 - CHANGED_CHOICES, path.name


@pytest.mark.slow
@pytest.mark.parametrize("spec", PROGRAMS, ids=name_of)
def test_mean_of_whole_runs(target, tmp_path, pytestconfig, spec):
    is_small = pytestconfig.getoption("small")
    seeds = range(2 if is_small else 5)
    options = options_for(spec, MANY_BATCHES, epochs=1 if is_small else None)
    cpu, gpu = (
        [run(spec, x, tmp_path / x, *options, f"--seed={seed}") for seed in seeds]
        for x in ("cpu", target)
    )
    for name in cpu[0].keys() - {"curves"}:
        expected, actual = (np.array([x[name] for x in runs], float) for runs in (cpu, gpu))
        error = np.sqrt((expected.var(0, ddof=1) + actual.var(0, ddof=1)) / len(seeds))
        slack = STANDARD_ERRORS * np.nan_to_num(error) + FLOOR
        is_close = np.isclose(actual.mean(0), expected.mean(0), SHARE_OF_MEAN, slack, True)
        assert is_close.all(), f"{name} is {actual}, but {expected} on the CPU"
