"""What a small loss and its gradient cost through the Python package, with its overhead."""

import numpy as np
from cases import SHAPES, STEPS, Case
from timing import median_seconds

CASE = Case(STEPS[0], *SHAPES[0], classes_are_stated=True)


def with_backward(loss, z, y):
    def step():
        z.grad = None
        loss(z, y).backward()
        return z.grad

    return step


def measure():
    """The seconds of each way to make the call, once their gradients agree."""
    import jax
    import toolchain  # noqa: F401 (it puts the package on the path)
    import torch
    import with_torch
    from winnow import compile_text
    from winnow.torch import Loss

    kernel = compile_text(CASE.spec()).step
    arrays = CASE.arguments()
    tensors = [torch.tensor(x) for x in arrays]
    in_jax = [jax.numpy.array(x) for x in arrays]
    learning = tensors[0].clone().requires_grad_(), tensors[1]
    bound = kernel.bind(arrays)
    ways = {
        "Bound once": lambda: bound() or bound.outputs["gradient"],
        "On NumPy arrays": lambda: kernel(*arrays).gradient,
        "On PyTorch tensors": lambda: kernel(*tensors).gradient,
        "On JAX arrays": lambda: kernel(*in_jax).gradient,
        "As a PyTorch loss, with backward": with_backward(Loss(kernel), *learning),
        "PyTorch alone, with backward": with_backward(lambda *x: with_torch.gce(*x)[0], *learning),
    }
    *ours, theirs = (np.asarray(way()) for way in ways.values())
    for gradient in ours:
        np.testing.assert_allclose(gradient, theirs, atol=1e-7)
    return {name: median_seconds(way) for name, way in ways.items()}
