"""Evaluates Winnow expressions on NumPy arrays, by running one program that writes them all."""

import numpy as np
from toolchain import flags, winnow


def reader(array):
    if array.ndim == 2:
        return "read_matrix"
    return "read_vector" if array.dtype.kind == "f" else "read_integers"


def evaluate(folder, results, prelude="", **inputs):
    """Gives the value of each expression in the dict `results`, where `inputs` are names too."""
    lines = []
    for name, array in inputs.items():
        np.save(folder / f"{name}.npy", array)
        lines.append(f'let {name} = {reader(array)}(out / "{name}.npy")')
    lines.append(prelude)
    lines += [
        f'write {value} to out / "result_{i}.npy"' for i, value in enumerate(results.values())
    ]
    (folder / "spec.wn").write_text("\n".join(lines))
    winnow("run", folder / "spec.wn", *flags(out=folder))
    return {name: np.load(folder / f"result_{i}.npy") for i, name in enumerate(results)}
