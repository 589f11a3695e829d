"""The time until the first result: compiling with empty caches, and starting with a warm one."""

import importlib
import os
import sys
import tempfile
from pathlib import Path

from cases import STEP_CALLED, Case
from contest import Contest, job
from table import duration
from timing import Measurement, median_seconds, seconds_of

CASES = [Case(STEP_CALLED[name], 4096, 100, True) for name in ("gce", "coteaching")]


def compile_with_winnow(*command):
    from toolchain import execute

    def once():
        with tempfile.TemporaryDirectory() as cache:
            execute(os.environ["WINNOW"], *command, env=os.environ | {"WINNOW_CACHE": cache})

    return Measurement(median_seconds(once), [])


def compile_with_peer(module, function, *arguments):
    """Importing, since Winnow's time includes loading too, and what a first call takes longer."""
    with tempfile.TemporaryDirectory() as cache:
        os.environ["TORCHINDUCTOR_CACHE_DIR"] = cache
        importing = seconds_of(lambda: importlib.import_module(module))
        call = job(f"{module}.{function}", *arguments)()
        compiling = seconds_of(call) - seconds_of(call)
    return Measurement(importing + compiling, [], {"once imported": duration(compiling)})


def start(*command):
    from toolchain import execute

    return Measurement(median_seconds(lambda: execute(*command)), [])


def compiling(name, command, function, *arguments):
    peers = {
        "JAX": job("starting.compile_with_peer", "with_jax", function, *arguments),
        "torch.compile": job(
            "starting.compile_with_peer", "with_torch", function, *arguments, True
        ),
    }
    ours = job("starting.compile_with_winnow", *command)
    return Contest(name, command[0], ours, peers, needs_new_process=True)


def contests(folder, wanted):
    from toolchain import WINNOW

    for case in CASES:
        if wanted(name := f"Compiling {case.name}"):
            spec = folder / f"{case.step.name}.wn"
            spec.write_text(case.spec())
            yield compiling(name, ["lib", "--cached", spec], "prepare_step", case)
    epoch = ["run", Path(__file__).with_name("epoch.wn"), "--help"]
    if wanted(name := "Compiling co-teaching's training"):
        yield compiling(name, epoch, "prepare_epoch")
    if wanted(name := "Starting it from the cache"):
        importing = job("starting.start", sys.executable, "-c", "import jax")
        yield Contest(name, "run", job("starting.start", WINNOW, *epoch), {"import jax": importing})
