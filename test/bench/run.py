"""Times Winnow beside PyTorch, torch.compile, JAX and cleanlab, and prints Markdown tables."""

import argparse
import importlib
import importlib.metadata
import multiprocessing
import os
import re
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import from_python
import geometry
import label_issues
import label_models
import label_spaces
import numpy as np
import rules
import streams
from cases import all_cases
from timing import median_seconds

# The tests' way of calling Winnow serves here too.
sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "python"))

# The module that measures each, and the options of its functions.
CONTENDERS = {
    "Winnow": ("with_winnow", {}),
    "PyTorch": ("with_torch", {}),
    "torch.compile": ("with_torch", {"compiled": True}),
    "JAX": ("with_jax", {}),
}


def parse_options():
    parser = argparse.ArgumentParser(prog="./dev bench", description=__doc__)
    parser.add_argument(
        "--only",
        action="append",
        metavar="NAME",
        help="a pattern for cases: gce, 128x10, epoch, label_models, geometry or rules; repeatable",
    )
    parser.add_argument("--no-peers", action="store_true", help="time Winnow alone")
    parser.add_argument(
        "--general", action="store_true", help="add odd shapes, and class counts given at run time"
    )
    parser.add_argument("--threads", type=int, help="by default, one for each core")
    return parser.parse_args()


def confine_to(cores):
    """Gives every contender the same cores, and one thread for each."""
    os.sched_setaffinity(0, cores)
    for name in ("WINNOW_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS"):
        os.environ[name] = str(len(cores))
    # A BLAS should pick its kernels for the processor that it finds.
    os.environ.pop("OPENBLAS_CORETYPE", None)


def call(contender, function, *arguments):
    module, options = CONTENDERS[contender]
    return getattr(importlib.import_module(module), function)(*arguments, **options)


def fresh_process():
    return ProcessPoolExecutor(1, multiprocessing.get_context("spawn"))


def measure(contender, function, jobs):
    """Runs named jobs in a process of their own, so that no other thread pool is alive."""
    measurements = []
    with fresh_process() as process:
        for name, arguments in jobs.items():
            print(f"{contender}: {name}", file=sys.stderr)
            measurements.append(process.submit(call, contender, function, *arguments).result())
    return measurements


def compare(contenders, function, jobs, tolerance):
    """Gives each job's seconds by contender, once the peers' results agree with Winnow's."""
    ours = measure("Winnow", function, jobs)
    times = [[measurement.seconds] for measurement in ours]
    for peer in contenders[1:]:
        theirs = measure(peer, function, jobs)
        for name, row, own, other in zip(jobs, times, ours, theirs, strict=True):
            for a, b in zip(own.results, other.results, strict=True):
                if not np.abs(a - b).max() <= tolerance * np.abs(b).max():
                    sys.exit(f"error: Winnow and {peer} disagree on {name}")
            row.append(other.seconds)
    return times


def copy_seconds(case):
    logits = np.stack(case.arguments()[: len(case.step.models)])
    copy = np.empty_like(logits)
    return median_seconds(lambda: np.copyto(copy, logits))


def figure(value):
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def cells(times, unit):
    ours, *peers = times
    return [figure(t / unit) for t in times] + ([f"{min(peers) / ours:.1f}x"] if peers else [])


def print_table(heading, rows):
    print()
    for row in [heading, ["---"] + ["--:"] * (len(heading) - 1), *rows]:
        print("|", " | ".join(row), "|", flush=True)


def compare_flagging(contenders):
    """Prints the time and memory of finding label issues, once the flags agree."""
    results = []
    with tempfile.TemporaryDirectory() as name:
        label_issues.write_problem(Path(name))
        for contender in contenders:
            print(f"{contender}: label_issues", file=sys.stderr)
            with fresh_process() as process:
                job = process.submit(label_issues.measure_flagging, Path(name), contender)
                results.append(job.result())
    ours, *peers = (result.flagged for result in results)
    differing = sum(np.sum(ours != theirs) for theirs in peers)
    if differing > label_issues.TIES * ours.sum():
        sys.exit(f"error: Winnow and cleanlab disagree on {differing} of {ours.sum()} flags")
    title = f"label_issues, {label_issues.ROWS}x{label_issues.CLASSES}"
    rows = [
        ["Time, ms", *cells([result.seconds for result in results], 1e-3)],
        ["Peak memory beyond the input, MB", *cells([r.peak_bytes for r in results], 1e6)],
    ]
    print_table([title, *contenders, *(["cleanlab / Winnow"] if peers else [])], rows)
    if peers:
        print(f"\nWinnow flags {ours.sum():,} rows, and the two differ on {differing:,}.")


def compare_rules(contenders):
    """Prints the time of labelling functions over texts, once the votes agree."""
    results = []
    with tempfile.TemporaryDirectory() as name:
        rules.write_problem(Path(name))
        for contender in contenders:
            print(f"{contender}: rules", file=sys.stderr)
            with fresh_process() as process:
                results.append(process.submit(rules.APPLIERS[contender], Path(name)).result())
    ours, *peers = results
    if not all(np.array_equal(ours.results, theirs.results) for theirs in peers):
        sys.exit("error: Winnow and Snorkel disagree on the rules' votes")
    row = [f"7 rules, {rules.ROWS:,} texts", *cells([r.seconds for r in results], 1e-3)]
    print_table(["Rules, ms", *contenders, *(["Snorkel / Winnow"] if peers else [])], [row])


def compare_label_models(with_peers):
    """Prints the time, memory and accuracy of fitting each label model and labelling with it."""
    rows = []
    with tempfile.TemporaryDirectory() as name:
        label_models.compile_winnow(Path(name))
        for shape, peer, models in label_models.PROBLEMS:
            label_models.write_problem(Path(name), *shape)
            results = {}
            for contender in [peer] * with_peers + models:
                print(f"{contender}: {shape}", file=sys.stderr)
                with fresh_process() as process:
                    job = process.submit(label_models.measure_labelling, Path(name), contender)
                    results[contender] = result = job.result()
                gain = results[peer].seconds / result.seconds if with_peers else 1
                memory = figure(result.peak_bytes / 1e6) if result.peak_bytes else ""
                figures = [figure(result.seconds / 1e-3), f"{gain:.0f}x", memory]
                rows.append(
                    ["x".join(map(str, shape)), contender, *figures, f"{result.accuracy:.4f}"]
                )
    heading = [
        "Rows x sources x classes",
        "Model",
        "Time, ms",
        "Peer / this",
        "Memory, MB",
        "Accuracy",
    ]
    print_table(heading, rows)


def compare_geometry(contenders, cases):
    """Prints the time of steps in curved spaces, once the peers agree on a loss or a mean rank."""
    rows = []
    with tempfile.TemporaryDirectory() as name:
        geometry.write_problems(Path(name))
        for case in cases:
            results = []
            for contender in contenders:
                print(f"{contender}: {case}", file=sys.stderr)
                with fresh_process() as process:
                    job = process.submit(geometry.measure, Path(name), case, contender)
                    results.append(job.result())
            if not all(np.allclose(results[0].results, r.results, rtol=1e-4) for r in results):
                sys.exit(f"error: Winnow and PyTorch disagree on {case}")
            rows.append([geometry.CASES[case][0], *cells([r.seconds for r in results], 1e-3)])
    ratio = ["Fastest peer / Winnow"] if contenders[1:] else []
    print_table(["Curved spaces, ms", *contenders, *ratio], rows)


def describe_setup(threads, with_peers):
    processor = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())[1]
    versions = [importlib.import_module("toolchain").winnow("--version").stdout.strip()]
    if with_peers:
        peers = ("torch", "jax", "cleanlab")
        versions += [f"{name} {importlib.metadata.version(name)}" for name in peers]
    return f"{processor}, {threads} threads; {', '.join(versions)}. Times are medians."


def main():
    options = parse_options()
    cores = sorted(os.sched_getaffinity(0))[: options.threads]
    confine_to(cores)
    contenders = ["Winnow"] if options.no_peers else list(CONTENDERS)
    columns = contenders + ([] if options.no_peers else ["Fastest peer / Winnow"])

    def is_chosen(name):
        return not options.only or any(re.search(rf"\b(?:{x})\b", name) for x in options.only)

    cases = [case for case in all_cases(options.general) if is_chosen(case.name)]
    curved = [case for case in geometry.CASES if is_chosen(f"geometry {case}")]
    others = [
        "epoch",
        "label_issues",
        "label_models",
        "python",
        "label_spaces",
        "rules",
        "streams",
        "compile",
    ]
    if not (cases or curved or any(map(is_chosen, others))):
        sys.exit("error: no case has that name")

    print(describe_setup(len(cores), not options.no_peers))
    if cases:
        jobs = {case.name: [case] for case in cases}
        times = compare(contenders, "measure_step", jobs, tolerance=1e-4)
        rows = [
            [case.name, *cells(row, 1e-6), figure(copy_seconds(case) / 1e-6)]
            for case, row in zip(cases, times, strict=True)
        ]
        print_table(["Value and gradient, µs", *columns, "Copying the logits"], rows)
    if is_chosen("epoch"):
        # Each draws its own weights and batches, so their accuracies are only close.
        [times] = compare(contenders, "measure_epoch", {"epoch": []}, tolerance=0.1)
        print_table(["Whole job, ms", *columns], [["An epoch of co-teaching", *cells(times, 1e-3)]])
    if is_chosen("label_issues"):
        compare_flagging(["Winnow"] if options.no_peers else list(label_issues.FLAGGERS))
    if is_chosen("label_models"):
        compare_label_models(not options.no_peers)
    if is_chosen("label_spaces"):
        print_table(label_spaces.HEADING, label_spaces.rows())
    if curved:
        compare_geometry(contenders[:3], curved)
    if is_chosen("rules"):
        compare_rules(["Winnow"] if options.no_peers else list(rules.APPLIERS))
    if is_chosen("streams"):
        print_table(streams.HEADING, list(streams.rows(fresh_process)))
    if is_chosen("python") and not options.no_peers:
        with fresh_process() as process:
            times = process.submit(from_python.measure).result()
        rows = [[way, figure(seconds / 1e-6)] for way, seconds in times.items()]
        print_table([f"From Python, {from_python.CASE.name}", "µs"], rows)
    if is_chosen("compile"):
        [times] = measure("Winnow", "measure_start", {"compile": []})
        row = ["coteaching.wn", *(figure(t / 1e-3) for t in times)]
        print_table(["Start, ms", "Compiled from cold", "Cached"], [row])


if __name__ == "__main__":
    main()
