"""Compiles each spec once for each target. A pack has no compiler, and holds the results."""

import hashlib
import shutil
import tempfile
from pathlib import Path
from unittest import SkipTest

from kernels import compile_library
from toolchain import ROOT, winnow

SCHEDULES = ROOT / "test" / "gpu" / "Inputs" / "schedules.wn"
PACKED = ROOT / "compiled"
SCRATCH = tempfile.TemporaryDirectory()
STORE = PACKED if PACKED.is_dir() else Path(SCRATCH.name)


def stored(name, make):
    """The folder of that name, which `make` fills the first time."""
    folder = STORE / name
    if not folder.exists():
        if STORE == PACKED:
            raise SkipTest("it is not in this pack")
        with tempfile.TemporaryDirectory() as draft:
            make(Path(draft))
            shutil.copytree(draft, folder)
    return folder


def name_of(text, kind, target):
    return f"{kind}-{target}-{hashlib.sha256(text.encode()).hexdigest()[:12]}"


def program(spec, target):
    def make(folder):
        winnow("build", spec, "-o", folder / spec.stem, target=target)

    return stored(name_of(spec.read_text(), "program", target), make) / spec.stem


def library(spec, target):
    """The shared library of a spec, which is given as a path or as its text."""
    is_text = isinstance(spec, str)

    def make(folder):
        if is_text:
            (folder / "spec.wn").write_text(spec)
        compile_library(folder / "spec.wn" if is_text else spec, folder, target=target)

    name = name_of(spec if is_text else spec.read_text(), "library", target)
    return stored(name, make) / "libkernels.so"
