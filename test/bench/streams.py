"""Fits and labels votes that do not fit in memory, from NPY shards to one CSV file."""

import os
import shutil
import subprocess
import time

from contest import Contest, Work, job
from interfaces import command_for
from label_models import write_problem
from timing import Measurement, megabytes

SHARD_ROWS, SOURCES = 1_000_000, 50
# Shards, processes and the interface.
RUNS = [(10, 1, "run"), (10, 1, "executable"), (100, 1, "executable"), (10, 2, "executable")]
MPIRUN = ["mpirun", "--allow-run-as-root", "--use-hwthread-cpus", "-x", "WINNOW_THREADS=1", "-n"]


def measure(*command):
    """Needs a new process, since a child's peak memory counts that of its parent."""
    start = time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        raise RuntimeError(f"{command} failed")
    return Measurement(time.perf_counter() - start, [], megabytes(1024 * usage.ru_maxrss))


def contests(folder, wanted):
    """Each shard is a copy of one. The folder needs 10 GB."""
    from toolchain import EXAMPLES, flags

    for shards, processes, interface in RUNS:
        name = f"shards/label_model.wn, {shards * SHARD_ROWS}x{SOURCES}x2"
        if not wanted(name := name + f", {processes} processes" * (processes > 1)):
            continue
        if not (folder / "votes.npy").exists():
            write_problem(folder, SHARD_ROWS, SOURCES, 2)
        (copies := folder / f"{shards}-shards").mkdir(exist_ok=True)
        for number in range(shards):
            shutil.copy(folder / "votes.npy", copies / f"{number}.npy")
        os.sync()
        command = [*MPIRUN, f"{processes}"] * (processes > 1)
        command += command_for(interface, EXAMPLES / "shards/label_model.wn")
        ours = job("streams.measure", *command, *flags(votes=copies, out=folder / "out"))
        work = Work(read=shards * SHARD_ROWS * SOURCES)
        yield Contest(name, interface, ours, {}, work, needs_new_process=True)
