"""Fits label models and labels every row, with Winnow, Snorkel and crowd-kit."""

from functools import partial
from pathlib import Path

import numpy as np
from contest import Contest, Work, job
from timing import Measurement, median_seconds, seconds_and_memory

SPEC = Path(__file__).with_suffix(".wn")
FROM_NPY, FROM_CSV = "label_model.wn, NPY to CSV", "label_model.wn, long CSV to CSV"

# Rows, sources and classes; the share of rows that a source votes on; the peer; Winnow's models.
PROBLEMS = [
    ((1_000_000, 100, 2), 0.3, "Snorkel", ["flying_squid", "snorkel", "label_model", FROM_NPY]),
    ((2000, 10, 3), 0.3, "Snorkel", ["flying_squid", "snorkel", "label_model"]),
    ((20_000, 1000, 2), 0.02, "Snorkel", ["snorkel", "label_model"]),
    ((100_000, 50, 2), 0.3, "crowd-kit", ["dawid_skene"]),
    ((100_000, 30, 17), 0.3, "crowd-kit", ["dawid_skene", "label_model"]),
    ((50_000, 3000, 5), 0.002, "crowd-kit", [FROM_CSV]),
]


def write_problem(folder, rows, sources, classes, coverage=0.3):
    """Each source knows the truth on up to 60% of the rows that it votes on."""
    random = np.random.default_rng(0)
    truth = random.integers(classes, size=rows)
    votes = np.empty((sources, rows), np.int8)
    for source, skill in enumerate(random.uniform(0, 0.6, sources)):
        vote = np.where(random.random(rows) < skill, truth, random.integers(classes, size=rows))
        votes[source] = np.where(random.random(rows) < coverage, vote, -1)
    np.save(folder / "truth.npy", truth)
    np.save(folder / "votes.npy", np.ascontiguousarray(votes.T))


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


def accuracy(folder, labels, rows=...):
    """On the rows that have a vote."""
    voted = (np.load(folder / "votes.npy") >= 0).any(1)[rows]
    return {"accuracy": f"{np.mean((labels == np.load(folder / 'truth.npy')[rows])[voted]):.4f}"}


def measure_process(folder, is_long, _shape):
    from toolchain import execute, flags

    path = folder / "votes.npy"
    if is_long:
        votes, path = np.load(path), folder / "votes.csv"
        table = np.column_stack([*np.nonzero(votes >= 0), votes[votes >= 0]])
        np.savetxt(path, table, "%d", ",", header="item,worker,label", comments="")
    options = flags(votes=path, out=folder)
    seconds = median_seconds(lambda: execute(folder / "label_model", *options))
    rows, labels = np.loadtxt(folder / "labels.csv", int, "#", ",", skiprows=1, usecols=(0, 1)).T
    return Measurement(seconds, [], accuracy(folder, labels, rows))


def measure_call(folder, contender, shape):
    votes, classes = np.load(folder / "votes.npy").astype(np.int32), shape[-1]
    prepare = PEERS.get(contender, partial(with_kernel, folder, contender))
    prepare(votes[:500, :10], classes)()  # The peers import much of their code on first use.
    seconds, memory, p = seconds_and_memory(prepare(votes, classes))
    return Measurement(seconds, [], accuracy(folder, p.argmax(1)) | memory)


def contests(folder, wanted):
    from kernels import compile_library
    from toolchain import EXAMPLES, winnow

    for shape, coverage, peer, models in PROBLEMS:
        names = {model: f"{model}, {'x'.join(map(str, shape))}" for model in models}
        models = [model for model in models if wanted(names[model])]
        if models:
            write_problem(folder, *shape, coverage)
        rows, sources, classes = shape
        peers = {peer: job("label_models.measure_call", folder, peer, shape)}
        for model in models:
            if model in (FROM_NPY, FROM_CSV):
                winnow("build", EXAMPLES / "label_model.wn", "-o", folder / "label_model")
                ours = job("label_models.measure_process", folder, model == FROM_CSV, shape)
                yield Contest(names[model], "executable", ours, peers, needs_new_process=True)
                continue
            compile_library(SPEC, folder)
            ours = job("label_models.measure_call", folder, model, shape)
            work = Work(read=4 * rows * sources, written=4 * rows * classes)
            yield Contest(names[model], "C", ours, peers, work, needs_new_process=True)
