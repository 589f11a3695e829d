"""A small loss and its gradient through the Python package, where its overhead shows."""

import numpy as np
from cases import SHAPES, STEPS, Case
from contest import Contest, job
from losses import peers
from timing import Measurement, median_seconds

CASE = Case(STEPS[0], *SHAPES[0], classes_are_stated=True)


def bound_once(kernel, arrays):
    bound = kernel.bind(arrays)
    return lambda: bound() or bound.outputs["gradient"]


def on_numpy(kernel, arrays):
    return lambda: kernel(*arrays).gradient


def on_torch(kernel, arrays):
    import torch

    return on_numpy(kernel, [torch.tensor(x) for x in arrays])


def on_jax(kernel, arrays):
    import jax

    return on_numpy(kernel, [jax.numpy.array(x) for x in arrays])


def as_torch_loss(kernel, arrays):
    import torch
    from winnow.torch import Loss

    loss, (z, y) = Loss(kernel), map(torch.tensor, arrays)
    z.requires_grad_()
    return lambda: torch.autograd.grad(loss(z, y), z)[0]


# Each way to call, and the peers that a user of it could take instead.
WAYS = {
    "bound once": (bound_once, ["PyTorch", "torch.compile", "JAX"]),
    "on NumPy arrays": (on_numpy, ["PyTorch", "torch.compile", "JAX from NumPy"]),
    "on PyTorch tensors": (on_torch, ["PyTorch", "torch.compile"]),
    "as a PyTorch loss": (as_torch_loss, ["PyTorch", "torch.compile"]),
    "on JAX arrays": (on_jax, ["JAX"]),
}


def measure(way):
    import toolchain  # noqa: F401 (it puts the package on the path)
    from winnow import compile_text

    call = way(compile_text(CASE.spec()).step, CASE.arguments())
    return Measurement(median_seconds(call), [np.asarray(call())])


def gradients_agree(ours, theirs):
    return np.allclose(ours[-1], theirs[-1], atol=1e-7)


def contests(_folder, wanted):
    everyone = peers("measure_step", CASE)
    everyone["JAX from NumPy"] = job("with_jax.measure_step", CASE, True)
    for how, (way, names) in WAYS.items():
        if wanted(name := f"{CASE.name}, {how}"):
            ours, theirs = job("from_python.measure", way), {peer: everyone[peer] for peer in names}
            yield Contest(name, "Python", ours, theirs, agree=gradients_agree)
