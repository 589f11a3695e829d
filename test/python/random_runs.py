"""Runs random programs, with their gradients, and says how far rounding may move the results."""

import numpy as np
from toolchain import flags, winnow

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


def run(programs, folder, target=None):
    """For each program, its value and its gradients with respect to `u` and `v`."""
    (folder / "spec.wn").write_text("\n".join(spec_of(x, folder) for x in programs))
    winnow("run", folder / "spec.wn", *flags(out=folder), target=target, timeout=600)
    return [[np.load(folder / f"{x}{p.seed}.npy") for x in ("value", "du", "dv")] for p in programs]


def describe(program):
    return f"seed {program.seed}, {program.sizes}\n{program.source('f')}"


def expectation(program):
    """The value in f64, and a tolerance: how far rounding can move it shows in NumPy's f32."""
    u, v = (program.inputs[name] for name in "uv")
    expected = program.evaluate(u.astype(np.float64), v.astype(np.float64))
    scale = max(np.abs(expected).max(), 1)
    rounding = np.abs(program.evaluate(u, v) - expected).max()
    precision = 1 if program.type == "f32" else 1e-6
    return expected, precision * (2e-5 * scale + 30 * rounding)
