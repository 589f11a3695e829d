"""The value and gradient of each loss and selection."""

from dataclasses import replace

from cases import KEEP, SHAPES, STEPS, Case
from contest import Contest, Work, job
from gradients import Objective, gradients_agree
from interfaces import PROGRAMS

USUAL_SHAPE = (4096, 100)
AT_EVERY_SHAPE = ["gce", "forward_pair_flip", "forward_dense", "user_loss", "coteaching"]
ODD_SHAPES = [(50001, 2), (100, 3), (1001, 17), (4099, 257), (67, 21841)]
AT_ODD_SHAPES = ["gce", "coteaching"]
# A loss and a selection as a program has them, which is timed at the first two shapes.
IN_PROGRAMS = {
    "gce": "mean(gce(x, given))",
    "per_class": f"""{{
  let kept = smallest_per_class(cross_entropy, {KEEP})([detach(x)], given)[0]
  sum(if kept then cross_entropy(x, given) else 0) / sum(kept)
}}""",
}
LOGITS_IN_ALL_TURNS = 10**8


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


def in_programs(case, theirs):
    objective = Objective(IN_PROGRAMS[case.step.name], "class[N]", case.classes)
    turns = LOGITS_IN_ALL_TURNS // (case.rows * case.classes)
    for interface in PROGRAMS:
        ours = job("gradients.measure", interface, objective, case.arguments, turns)
        yield Contest(case.name, interface, ours, theirs, work_of(case), gradients_agree)


def contests(_folder, wanted):
    for case in cases():
        if wanted(case.name):
            theirs = peers("measure_step", replace(case, classes_are_stated=True))
            ours = job("with_winnow.measure_step", case)
            yield Contest(case.name, "C", ours, theirs, work_of(case))
            if case.step.name in IN_PROGRAMS and (case.rows, case.classes) in SHAPES[:2]:
                yield from in_programs(case, theirs)
