"""A loss and its gradient through the Python package, in each way that it can be called."""

import numpy as np
from cases import SHAPES, STEP_CALLED, Case
from contest import Contest, job
from gradients import gradients_agree
from losses import peers, work_of
from timing import Measurement, median_seconds


def bound_once(kernel, arrays):
    bound = kernel.bind(arrays)
    return lambda: bound() or bound.outputs


def on_numpy(kernel, arrays):
    return lambda: vars(kernel(*arrays))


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
    return lambda: {"gradient": torch.autograd.grad(loss(z, y), z)[0]}


def as_jax_loss(kernel, arrays):
    import jax
    from winnow.jax import Loss

    step, (z, y) = jax.jit(jax.value_and_grad(Loss(kernel))), map(jax.numpy.array, arrays)
    return lambda: {"gradient": step(z, y)[1].block_until_ready()}


# Each way to call, and the peers that a user of it could take instead.
WAYS = {
    "bound once": (bound_once, ["PyTorch", "torch.compile", "JAX"]),
    "on NumPy arrays": (on_numpy, ["PyTorch", "torch.compile", "JAX from NumPy"]),
    "on PyTorch tensors": (on_torch, ["PyTorch", "torch.compile"]),
    "as a PyTorch loss": (as_torch_loss, ["PyTorch", "torch.compile"]),
    "on JAX arrays": (on_jax, ["JAX"]),
    "as a loss under jax.jit": (as_jax_loss, ["JAX"]),
}
WAYS_OF_STEP = {"gce": list(WAYS), "coteaching": ["on NumPy arrays"]}


def measure(way, case):
    import toolchain  # noqa: F401 (it puts the package on the path)
    from winnow import compile_text

    call = way(compile_text(case.spec()).step, case.arguments())
    gradients = [np.asarray(x) for name, x in call().items() if name.startswith("gradient")]
    return Measurement(median_seconds(call), gradients)


def contests(_folder, wanted):
    for step, ways in WAYS_OF_STEP.items():
        for shape in SHAPES[:2]:
            case = Case(STEP_CALLED[step], *shape, classes_are_stated=True)
            everyone = peers("measure_step", case)
            everyone["JAX from NumPy"] = job("with_jax.measure_step", case, True)
            for how in ways:
                if wanted(name := f"{case.name}, {how}"):
                    way, names = WAYS[how]
                    ours = job("from_python.measure", way, case)
                    theirs = {peer: everyone[peer] for peer in names}
                    yield Contest(name, "Python", ours, theirs, work_of(case), gradients_agree)
