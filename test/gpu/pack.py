"""Packs the GPU checks and benchmarks, already compiled, for a machine that has no Winnow."""

import argparse
import re
import shutil
import sys
import tarfile
from pathlib import Path

# This comes first, because it puts the other folders of tests on the path.
from bench import CASES

# isort: split
from compiled import PACKED, SCHEDULES, STORE, library, program
from devices import DEVICES
from on_device import EPOCH
from toolchain import ROOT, execute

from examples import LIBRARIES, MANY_BATCHES, ONE_BATCH, PROGRAMS, options_for

LIMIT_BYTES = 50 * 10**6
FOLDERS = ["examples", "runtime/python", "test/bench", "test/gpu", "test/python"]
# These tests need the compiler.
LEFT_OUT = [".*", "__pycache__", "test_driver_calls.py", "test_ptx.py", "test_random_targets.py"]
# The last two are what pytest needs on Python 3.10.
PACKAGES = ["pytest", "exceptiongroup", "tomli"]


def reads_tables(spec):
    """A table needs Arrow, which is too large to pack."""
    options = [x for rows in (ONE_BATCH, MANY_BATCHES) for x in options_for(spec, rows)]
    return any(option.endswith((".csv", ".tsv")) for option in options)


def compile_all(target, pattern):
    def is_wanted(name):
        return re.search(pattern, name)

    for spec in PROGRAMS:
        if is_wanted(spec.name) and not reads_tables(spec):
            program(spec, target)
    for spec in [*LIBRARIES, SCHEDULES]:
        if is_wanted(spec.name):
            library(spec, "cpu")
            library(spec, target)
    for case in CASES:
        if is_wanted(case.name):
            library(case.spec(), target)
    if is_wanted("epoch"):
        program(EPOCH, target)


def assemble(folder, target):
    for name in FOLDERS:
        shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns(*LEFT_OUT))
    # Its window is wide enough to find each program's runtime in the one before.
    with tarfile.open(folder / f"{PACKED.name}.tar.xz", "w:xz", preset=3) as archive:
        archive.add(STORE, ".")
    install = ["install", "--no-compile", f"--target={folder / 'packages'}"]
    execute(sys.executable, "-m", "pip", *install, *PACKAGES)
    shutil.copy(SCHEDULES.with_name("run.sh"), folder / "run")
    (folder / "target").write_text(f"{target}\n")


def main():
    parser = argparse.ArgumentParser(prog="./dev pack-gpu", description=__doc__)
    parser.add_argument("folder", type=Path, help="it must be empty, or not exist")
    parser.add_argument("--target", choices=list(DEVICES), default="cuda")
    parser.add_argument("--only", default="", help="a pattern for the specs and timed cases")
    options = parser.parse_args()
    if options.folder.exists() and any(options.folder.iterdir()):
        sys.exit(f"error: {options.folder} is not empty")

    compile_all(options.target, options.only)
    assemble(options.folder, options.target)
    size = sum(path.stat().st_size for path in options.folder.rglob("*"))
    if size > LIMIT_BYTES:
        sys.exit(f"error: the pack takes {size / 1e6:.0f} MB, more than {LIMIT_BYTES / 1e6:.0f}")
    print(f"Packed {size / 1e6:.0f} MB. Copy {options.folder} to the machine, and start its `run`.")


if __name__ == "__main__":
    main()
