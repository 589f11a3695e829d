"""Sends a spec through each of Winnow's interfaces: two make programs of it, and two call it."""

import json
import statistics
import tempfile
from functools import cache
from pathlib import Path

from timing import median_seconds, seconds_of

PROGRAMS = ("run", "executable")
CALLS = ("C", "Python")
SCRATCH = tempfile.TemporaryDirectory()


def new_folder():
    return Path(tempfile.mkdtemp(dir=SCRATCH.name))


@cache
def saved(text):
    (spec := new_folder() / "spec.wn").write_text(text)
    return spec


@cache
def command_for(interface, spec):
    """The words that start a program, which is then compiled."""
    from toolchain import WINNOW, winnow

    if interface == "run":
        winnow("run", spec, "--help")
        return WINNOW, "run", spec
    winnow("build", spec, "-o", program := new_folder() / spec.stem)
    return (program,)


@cache
def library_of(text):
    from kernels import compile_library

    return compile_library(spec := saved(text), spec.parent)


def starter(command, **params):
    from toolchain import execute, flags

    return lambda: execute(*command, *flags(**params))


def seconds_of_process(interface, spec, **params):
    return median_seconds(starter(command_for(interface, spec), **params))


def seconds_of_each_turn(command, option, count, **params):
    """For a program that repeats its work as often as `option` says."""
    fewer, more = (starter(command, **params, **{option: n}) for n in (count, 2 * count))
    # The difference leaves out starting, reading and writing.
    return statistics.median(seconds_of(more) - seconds_of(fewer) for _ in range(3)) / count


def figures_in(out):
    return json.loads((out / "metrics.json").read_text())


def caller(interface, library, name, *arguments):
    """A call that gives a kernel's `result`. As in C, a bound one reuses its output's memory."""
    from kernels import Library

    kernel = Library(library)[name]
    if interface == "Python":
        return lambda: kernel(*arguments).result
    bound = kernel.bind(arguments)
    return lambda: bound() or bound.outputs["result"]
