"""Random programs give what NumPy gives in f64, and gradients that finite differences confirm.

WINNOW_RANDOM_PROGRAMS, as in `1000:6000`, picks their seeds.
"""

import os
from itertools import batched

import numpy as np
import pytest
from random_programs import Program
from toolchain import flags, winnow

FIRST, END = map(int, os.environ.get("WINNOW_RANDOM_PROGRAMS", "0:20").split(":"))
TOGETHER = 10
ONCE_FAILED = [530, 583]
READERS = {"u": "read_matrix", "v": "read_matrix", "y": "read_integers"}


def spec_of(program, folder):
    n = program.seed
    lines = [program.source(f"p{n}")]
    for name, array in program.inputs.items():
        np.save(folder / f"{name}{n}.npy", array)
        read = f'{READERS[name]}(out / "{name}{n}.npy")'
        lines.append(f"let {name}{n} = {read if name == 'y' else f'{program.type}({read})'}")
    return "\n".join(
        [
            *lines,
            f"let g{n} = gradient(fn(x) = sum(sin(p{n}(x[0], x[1], y{n}))), [u{n}, v{n}])",
            f'write p{n}(u{n}, v{n}, y{n}) to out / "value{n}.npy"',
            f'write g{n}[0] to out / "du{n}.npy"',
            f'write g{n}[1] to out / "dv{n}.npy"\n',
        ]
    )


def check(program, folder):
    value, du, dv = (np.load(folder / f"{x}{program.seed}.npy") for x in ("value", "du", "dv"))
    u, v = (program.inputs[name].astype(np.float64) for name in "uv")
    expected = program.evaluate(u, v)
    description = f"seed {program.seed}, {program.sizes}\n{program.source('f')}"

    # How far rounding can move a result shows in how far it moves NumPy's.
    scale = max(np.abs(expected).max(), 1)
    rounding = np.abs(program.evaluate(program.inputs["u"], program.inputs["v"]) - expected).max()
    precision = 1 if program.type == "f32" else 1e-6
    tolerance = precision * (2e-5 * scale + 30 * rounding)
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
    (tmp_path / "spec.wn").write_text("\n".join(spec_of(x, tmp_path) for x in programs))
    winnow("run", tmp_path / "spec.wn", *flags(out=tmp_path), timeout=600)
    for program in programs:
        check(program, tmp_path)
