"""Times Winnow beside its peers and this machine's limits, and prints a Markdown table."""

import argparse
import importlib
import importlib.metadata
import os
import re
import sys
import tempfile
from collections import defaultdict
from contextlib import closing
from pathlib import Path

import table
from contest import Referee, fresh_process, job

# The tests' way of calling Winnow serves here too.
sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "python"))

# Each is a module whose `contests(folder, wanted)` prepares and yields those of the wanted names.
SUITES = ["losses", "training", "from_python", "label_issues", "label_models", "label_spaces"]
SUITES += ["geometry", "paths", "rules", "files", "streams", "starting"]
PEERS = ["torch", "jax", "numpy", "scipy", "pyarrow", "cleanlab", "snorkel", "crowd-kit"]


def parse_options():
    parser = argparse.ArgumentParser(prog="./dev bench", description=__doc__)
    parser.add_argument(
        "--only",
        action="append",
        metavar="PATTERN",
        help=f"words of a case's name, as in `gce 128x10`, or one of {', '.join(SUITES)}",
    )
    parser.add_argument("--no-peers", action="store_true", help="time Winnow alone")
    parser.add_argument("--threads", type=int, help="by default, one for each core")
    return parser.parse_args()


def confine_to(cores):
    """Gives every contender the same cores, and one thread for each."""
    os.sched_setaffinity(0, cores)
    for name in ("WINNOW_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS"):
        os.environ[name] = str(len(cores))
    # A BLAS should pick its kernels for the processor that it finds.
    os.environ.pop("OPENBLAS_CORETYPE", None)


def describe_setup(threads, with_peers):
    processor = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())[1]
    with fresh_process() as process:
        limits = process.submit(job("floors.describe")).result()
    versions = [importlib.import_module("toolchain").winnow("--version").stdout.strip()]
    versions += [f"{name} {importlib.metadata.version(name)}" for name in PEERS if with_peers]
    return f"{processor}, {threads} threads, {limits}; {', '.join(versions)}."


def outcomes(suite, options):
    def wanted(name):
        return any(re.search(rf"\b(?:{x})\b", f"{suite} {name}") for x in options.only or [""])

    with tempfile.TemporaryDirectory() as folder, closing(Referee(not options.no_peers)) as referee:
        yield from map(referee.hold, importlib.import_module(suite).contests(Path(folder), wanted))


def main():
    options = parse_options()
    cores = sorted(os.sched_getaffinity(0))[: options.threads]
    confine_to(cores)
    print(describe_setup(len(cores), not options.no_peers))
    table.print_table(table.HEADING, [], table.ALIGNMENT)
    gains, count = defaultdict(dict), 0
    for suite in SUITES:
        for outcome in outcomes(suite, options):
            count += 1
            table.print_row(table.cells(outcome))
            if outcome.peers:
                gains[f"{suite}, through {outcome.contest.interface}"][outcome.contest.name] = (
                    table.gain(outcome)
                )
    if count == 0:
        sys.exit("error: no case has that name")
    table.print_summary(gains)


if __name__ == "__main__":
    main()
