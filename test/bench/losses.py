"""The value and gradient of each loss and selection."""

from dataclasses import replace

from cases import SHAPES, STEPS, Case
from contest import Contest, Work, job

USUAL_SHAPE = (4096, 100)
AT_EVERY_SHAPE = ["gce", "forward_pair_flip", "forward_dense", "user_loss", "coteaching"]
ODD_SHAPES = [(50001, 2), (100, 3), (1001, 17), (4099, 257), (67, 21841)]
AT_ODD_SHAPES = ["gce", "coteaching"]


def cases():
    for step in STEPS:
        for shape in SHAPES if step.name in AT_EVERY_SHAPE else [USUAL_SHAPE]:
            yield Case(step, *shape, classes_are_stated=True)
        for shape in ODD_SHAPES if step.name in AT_ODD_SHAPES else []:
            yield from (Case(step, *shape, stated) for stated in (True, False))


def peers(function, *arguments):
    return {
        "PyTorch": job(f"with_torch.{function}", *arguments),
        "torch.compile": job(f"with_torch.{function}", *arguments, True),
        "JAX": job(f"with_jax.{function}", *arguments),
    }


def work_of(case):
    """Every matrix with a row for each example is read, and the gradients are written."""
    step, matrix = case.step, 4 * case.rows * case.classes
    others = (step.labels == "soft") + ("target" in dict(step.extras))
    return Work(read=(len(step.models) + others) * matrix, written=len(step.models) * matrix)


def contests(_folder, wanted):
    for case in cases():
        if wanted(case.name):
            theirs = peers("measure_step", replace(case, classes_are_stated=True))
            ours = job("with_winnow.measure_step", case)
            yield Contest(case.name, "C", ours, theirs, work_of(case))
