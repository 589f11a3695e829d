"""Fits and labels votes that do not fit in memory, from NPY shards to one CSV file."""

import os
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

from label_models import write_problem

HEADING = ["Votes", "Processes", "Time, s", "Peak memory of each, MB"]
SHARD_ROWS, SOURCES = 1_000_000, 50
RUNS = [(10, 1), (100, 1), (100, 2)]  # Shards and processes.


def timed(command):
    """Needs a fresh process, since a child's peak memory counts that of its parent."""
    start = time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        raise RuntimeError(f"{command} failed")
    return [f"{time.perf_counter() - start:.1f}", f"{usage.ru_maxrss / 1000:.0f}"]


def rows(fresh_process):
    """Each shard is a copy of one. The folder needs 10 GB."""
    from toolchain import EXAMPLES, flags, winnow

    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        program = folder / "label_model"
        winnow("build", EXAMPLES / "shards/label_model.wn", "-o", program)
        write_problem(folder, SHARD_ROWS, SOURCES, 2)
        (folder / "shards").mkdir()
        for shards, processes in RUNS:
            for number in range(len(list(folder.glob("shards/*"))), shards):
                shutil.copy(folder / "votes.npy", folder / f"shards/{number}.npy")
            os.sync()
            launcher = [
                "mpirun",
                "--allow-run-as-root",
                "--use-hwthread-cpus",
                "-n",
                f"{processes}",
            ]
            launcher += ["-x", "WINNOW_THREADS=1"]
            command = [program, *flags(votes=folder / "shards", out=folder / "out")]
            with fresh_process() as process:
                job = process.submit(timed, command if processes == 1 else launcher + command)
                cells = job.result()
            yield [f"{shards * SHARD_ROWS:,} x {SOURCES}", f"{processes}", *cells]
