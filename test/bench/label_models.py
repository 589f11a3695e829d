"""Fits label models and labels every row, with Winnow, Snorkel and crowd-kit."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
from label_issues import memory_bytes
from timing import median_seconds, seconds_of

SPEC = Path(__file__).with_suffix(".wn")
WHOLE_PROCESS = "label_model.wn, NPY to CSV"

# Rows, sources and classes; the peer; and what Winnow runs beside it.
PROBLEMS = [
    ((1_000_000, 100, 2), "Snorkel", ["flying_squid", "snorkel", "label_model", WHOLE_PROCESS]),
    ((100_000, 50, 2), "crowd-kit", ["dawid_skene"]),
    ((100_000, 30, 17), "crowd-kit", ["dawid_skene", "label_model"]),
    ((2000, 10, 3), "Snorkel", ["flying_squid", "snorkel", "label_model"]),
]


@dataclass
class Labelling:
    seconds: float
    peak_bytes: int  # Beyond the input; 0 for a whole process.
    accuracy: float


def write_problem(folder, rows, sources, classes):
    """Each source votes on 30% of the rows, and knows the truth on up to 60% of those."""
    random = np.random.default_rng(0)
    truth = random.integers(classes, size=rows)
    votes = np.empty((rows, sources), np.int8)
    for source, skill in enumerate(random.uniform(0, 0.6, sources)):
        vote = np.where(random.random(rows) < skill, truth, random.integers(classes, size=rows))
        votes[:, source] = np.where(random.random(rows) < 0.3, vote, -1)
    np.save(folder / "truth.npy", truth)
    np.save(folder / "votes.npy", votes)
    np.save(folder / "votes_i32.npy", votes.astype(np.int32))


def compile_winnow(folder):
    from kernels import compile_library
    from toolchain import EXAMPLES, winnow

    compile_library(SPEC, folder)
    winnow("build", EXAMPLES / "label_model.wn", "-o", folder / "label_model")


def with_kernel(folder, model, votes, classes):
    from kernels import load_kernels

    kernel = getattr(load_kernels(folder / "libkernels.so"), f"{model}_of")
    p = np.empty((len(votes), classes), np.float32)
    return lambda: kernel(votes, classes, result=p).result


def with_snorkel(votes, classes):
    from snorkel.labeling.model import LabelModel

    def label():
        model = LabelModel(classes, verbose=False)
        model.fit(votes, seed=0, progress_bar=False)
        return model.predict_proba(votes)

    return label


def with_crowd_kit(votes, classes):
    import pandas as pd
    from crowdkit.aggregation import DawidSkene

    task, worker = np.nonzero(votes >= 0)
    table = pd.DataFrame({"task": task, "worker": worker, "label": votes[task, worker]})
    everything = {"index": range(len(votes)), "columns": range(classes), "fill_value": 0}
    return lambda: DawidSkene().fit_predict_proba(table).reindex(**everything).to_numpy()


PEERS = {"Snorkel": with_snorkel, "crowd-kit": with_crowd_kit}


def measure_process(folder, truth):
    from toolchain import execute, flags

    options = flags(votes=folder / "votes.npy", out=folder)
    seconds = median_seconds(lambda: execute(folder / "label_model", *options))
    labels = np.loadtxt(folder / "labels.csv", int, delimiter=",", skiprows=1, usecols=1)
    return Labelling(seconds, 0, np.mean(labels == truth))


def measure_labelling(folder, contender):
    """Needs a fresh process, whose peak it reads. A call of over 2 s is timed once."""
    truth = np.load(folder / "truth.npy")
    if contender == WHOLE_PROCESS:
        return measure_process(folder, truth)
    votes, classes = np.load(folder / "votes_i32.npy"), int(truth.max() + 1)
    prepare = PEERS.get(contender, partial(with_kernel, folder, contender))
    prepare(votes[:500], classes)()  # The peers import much of their code on first use.
    label = prepare(votes, classes)
    before, results = memory_bytes("VmRSS"), []
    first = seconds_of(lambda: results.append(label()))
    peak = memory_bytes("VmHWM") - before
    seconds = first if first > 2 else median_seconds(label)
    return Labelling(seconds, peak, np.mean(results[0].argmax(1) == truth))
