"""Fits label models and labels every row, with Winnow, Snorkel and crowd-kit."""

from functools import partial
from pathlib import Path

import numpy as np
from contest import Contest, Work, job
from interfaces import CALLS, PROGRAMS, caller, command_for, starter
from timing import Measurement, median_seconds, seconds_and_memory

SPEC = Path(__file__).with_suffix(".wn")
FROM_NPY, FROM_CSV = "label_model.wn, NPY to CSV", "label_model.wn, long CSV to CSV"

# Rows, sources and classes; the share of rows that a source votes on; the peer; Winnow's models.
PROBLEMS = [
    ((1_000_000, 100, 2), 0.3, "Snorkel", ["flying_squid", "snorkel", "label_model", FROM_NPY]),
    ((2000, 10, 3), 0.3, "Snorkel", ["flying_squid", "snorkel", "label_model", FROM_NPY]),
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


def with_kernel(interface, folder, model, votes, classes):
    return caller(interface, folder / "libkernels.so", f"{model}_of", votes, classes)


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


def write_long_table(folder):
    votes, path = np.load(folder / "votes.npy"), folder / "votes.csv"
    table = np.column_stack([*np.nonzero(votes >= 0), votes[votes >= 0]])
    np.savetxt(path, table, "%d", ",", header="item,worker,label", comments="")
    return path


def measure_process(command, votes, _shape):
    seconds = median_seconds(starter(command, votes=votes, out=(folder := votes.parent)))
    rows, labels = np.loadtxt(folder / "labels.csv", int, "#", ",", skiprows=1, usecols=(0, 1)).T
    return Measurement(seconds, [], accuracy(folder, labels, rows))


def measure_call(folder, contender, shape, interface=None):
    votes, classes = np.load(folder / "votes.npy").astype(np.int32), shape[-1]
    prepare = PEERS.get(contender, partial(with_kernel, interface, folder, contender))
    prepare(votes[:500, :10], classes)()  # The peers import much of their code on first use.
    seconds, memory, p = seconds_and_memory(prepare(votes, classes))
    return Measurement(seconds, [], accuracy(folder, p.argmax(1)) | memory)


def contests(folder, wanted):
    from kernels import compile_library
    from toolchain import EXAMPLES

    for shape, coverage, peer, models in PROBLEMS:
        names = {model: f"{model}, {'x'.join(map(str, shape))}" for model in models}
        models = [model for model in models if wanted(names[model])]
        if models:
            write_problem(folder, *shape, coverage)
        rows, sources, classes = shape
        peers = {peer: job("label_models.measure_call", folder, peer, shape)}
        for model in models:
            if model in (FROM_NPY, FROM_CSV):
                votes = write_long_table(folder) if model == FROM_CSV else folder / "votes.npy"
                read, spec = votes.stat().st_size, EXAMPLES / "label_model.wn"
                jobs = {
                    x: job("label_models.measure_process", command_for(x, spec), votes, shape)
                    for x in PROGRAMS
                }
            else:
                compile_library(SPEC, folder)
                read, interfaces = 4 * rows * sources, CALLS if model == "label_model" else ["C"]
                jobs = {
                    x: job("label_models.measure_call", folder, model, shape, x) for x in interfaces
                }
            work = Work(read, written=4 * rows * classes)
            for interface, ours in jobs.items():
                yield Contest(names[model], interface, ours, peers, work, needs_new_process=True)
