"""Arithmetic on whole numbers gives Python's answer, or stops just when a step needs more bits."""

import itertools
import operator
from random import Random

import numpy as np
import pytest
from kernels import compile_library, load_kernels
from winnow import DataError

EDGES = [-(2**31), -(2**31) + 1, -46341, -3, -1, 0, 1, 2, 46340, 46341, 2**30, 2**31 - 1]
FORMS = {
    "({} + {})": operator.add,
    "({} - {})": operator.sub,
    "({} * {})": operator.mul,
    "({} // {})": operator.floordiv,
    "({} % {})": operator.mod,
    "min({}, {})": min,
    "max({}, {})": max,
    "abs({0})": lambda a, _: abs(a),
    "(-{0})": lambda a, _: -a,
}


def formula(random, depth):
    """Its text, and its function of `x` and `y`. Constants give the compiler bounds to go by."""
    if depth == 0:
        place = random.randrange(2)
        return "xy"[place], lambda *point: point[place]
    form = random.choice(list(FORMS))
    left, first = formula(random, depth - 1)
    constant = random.choice([x for x in EDGES[1:] if x != 0])
    is_nested = "{0}" not in form and random.random() < 0.4
    right, second = formula(random, depth - 1) if is_nested else (constant, lambda *_: constant)

    def exactly(*point):
        value = FORMS[form](first(*point), second(*point))
        return int(np.int32(value))  # NumPy refuses one that does not fit.

    return form.format(left, right), exactly


def test_random_formulas(tmp_path):
    formulas = [formula(Random(seed), 3) for seed in range(16)]
    lines = (f"export kernel f{n}(x: i32[N], y: i32[N]) = {x}" for n, (x, _) in enumerate(formulas))
    (tmp_path / "spec.wn").write_text("\n".join(lines))
    kernels = vars(load_kernels(compile_library(tmp_path / "spec.wn", tmp_path)))
    for n, (text, exactly) in enumerate(formulas):
        for point in itertools.product(EDGES, repeat=2):
            arguments = np.array(point, np.int32)[:, None]
            try:
                expected = exactly(*point)
            except (OverflowError, ZeroDivisionError):
                with pytest.raises(DataError, match=r"does not fit 32 bits|division by zero"):
                    kernels[f"f{n}"](*arguments)
            else:
                assert kernels[f"f{n}"](*arguments).result[0] == expected, (text, point)
