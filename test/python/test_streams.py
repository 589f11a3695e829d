"""Data in shards give the results that they give in memory, in one process or in several."""

import contextlib
import json
import os
import signal
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest
from simulated_votes import label, probabilities, read_csv, simulate
from toolchain import EXAMPLES, ROOT, SPECS, WINNOW, execute, flags, winnow

LABEL_MODEL = EXAMPLES / "shards/label_model.wn"
LABEL_ERRORS = EXAMPLES / "shards/label_errors.wn"
NAMES = np.array(["cat", "dog", "eel", ""])


def mpirun(processes, spec, **options):
    launcher = ["mpirun", "--allow-run-as-root", "--oversubscribe", "--host", "localhost:4"]
    settings = ["--mca", "pml", "ob1", "--mca", "btl", "self,sm", "-x", "WINNOW_THREADS=1"]
    return [*launcher, *settings, "-n", processes, WINNOW, "run", spec, *flags(**options)]


def run(spec, out, processes=1, status=0, **options):
    if processes == 1:
        return winnow("run", spec, *flags(out=out, **options), status=status)
    winnow("run", spec, "--help")  # Compiles it once.
    return execute(*mpirun(processes, spec, out=out, **options), status=status, timeout=60)


def save_shards(folder, array, cuts):
    folder.mkdir()
    for number, shard in enumerate(np.split(array, cuts)):
        np.save(folder / f"part-{5 * number}.npy", shard)
    (folder / "_SUCCESS").touch()
    return folder


def write_tables(folder, tables):
    folder.mkdir()
    for number, rows in enumerate(tables):
        (folder / f"{number}.csv").write_text("".join(",".join(row) + "\n" for row in rows))
    return folder


def long_table(votes, items):
    cast = [(n, m) for n in items for m in np.flatnonzero(votes[n] >= 0)]
    return [("item", "worker", "label")] + [(f"{n}", f"w{m}", NAMES[votes[n, m]]) for n, m in cast]


@pytest.fixture
def votes(random):
    return simulate(random, 3000, classes=3, coverage=0.9)[1]


@pytest.mark.parametrize(
    ("rows", "processes", "tolerance"), [(0, 1, 1e-5), (0, 4, 1e-5), (100, 1, 0.01)]
)
def test_shards_of_votes_give_the_labels_of_one_file(tmp_path, votes, rows, processes, tolerance):
    whole = label("default", tmp_path, votes=votes)
    shards = save_shards(tmp_path / "shards", np.asfortranarray(votes), [1, 1, 1700])
    run(LABEL_MODEL, tmp_path / "out", processes, votes=shards, rows=rows)
    np.testing.assert_allclose(probabilities(tmp_path / "out"), whole.p, atol=tolerance)
    assert [int(row["item"]) for row in read_csv(tmp_path / "out/labels.csv")] == list(range(3000))
    coverage = [float(row["coverage"]) for row in read_csv(tmp_path / "out/sources.csv")]
    np.testing.assert_allclose(coverage, (votes >= 0).mean(0), rtol=1e-6)


@pytest.mark.parametrize("processes", [2, 4])
def test_processes_give_the_labels_of_one(tmp_path, votes, processes):
    np.save(tmp_path / "votes.npy", votes)
    for count in (1, processes):
        done = run(LABEL_MODEL, tmp_path / f"{count}", count, votes=tmp_path / "votes.npy", rows=70)
        assert done.stdout.count("balance") == 1
    np.testing.assert_allclose(
        probabilities(tmp_path / f"{processes}"), probabilities(tmp_path / "1"), atol=1e-6
    )


def test_shards_may_lack_sources_and_classes(tmp_path, votes):
    votes[:10] = np.where(np.arange(7) < 2, 1, -1)
    votes[:, 0] = np.maximum(votes[:, 0], 0)
    whole = label("default", tmp_path, votes=votes)
    long = [long_table(votes, items) for items in np.split(np.arange(3000), [10, 2000])]
    wide = [
        [("id", "a", "B"), *((f"00{n}", "Dog", "dog") for n in range(10))],
        [("id", *"abcdefg"), *((f"00{n}", *NAMES[votes[n]]) for n in range(10, 3000))],
    ]
    for name, tables, last in [("long", long, "2999"), ("wide", wide, "002999")]:
        run(LABEL_MODEL, tmp_path, 2, votes=write_tables(tmp_path / name, tables) / "*.csv")
        np.testing.assert_allclose(probabilities(tmp_path), whole.p, atol=1e-5)
        row = read_csv(tmp_path / "labels.csv")[-1]
        assert (row["item"], row["label"]) == (last, NAMES[whole.p[-1].argmax()])


def test_parquet_is_read_by_row_groups(tmp_path):
    """Row n of the file has the id n, and three sources that vote on n % 2. Groups have 20 rows."""
    run(LABEL_MODEL, tmp_path, votes=ROOT / "test/python/Inputs/groups.parquet", rows=45)
    labels = [(row["item"], row["label"]) for row in read_csv(tmp_path / "labels.csv")]
    assert labels == [(f"row-{n}", f"{n % 2}") for n in range(110)]


@pytest.mark.parametrize(("form", "processes"), [("long", 1), ("long", 3), ("wide", 1)])
def test_one_item_in_two_shards_is_refused(tmp_path, votes, form, processes):
    shares = [range(1, 1000), range(1000, 2000), [*range(2000, 2500), 617, *range(2500, 3000)]]
    votes = np.maximum(votes, 0)

    def wide_table(votes, items):
        return [("item", "a", "b", "c"), *((f"{n}", *NAMES[votes[n, :3]]) for n in items)]

    table = long_table if form == "long" else wide_table
    folder = write_tables(tmp_path / "votes", [table(votes, x) for x in shares])
    said = run(LABEL_MODEL, tmp_path / "out", processes, status=1, votes=folder).stderr
    assert f"the item `617` has votes in both {folder}/0.csv and {folder}/2.csv" in said


def test_a_fault_in_one_process_names_its_row_and_ends_the_job(tmp_path, votes):
    votes[2500, 3] = -7
    np.save(tmp_path / "votes.npy", votes)
    out = tmp_path / "out"
    said = run(LABEL_MODEL, out, 2, status=1, votes=tmp_path / "votes.npy", rows=1000).stderr
    assert "votes.npy: row 2500, column 3 holds -7" in said
    assert not out.exists()


def processes_writing_in(folder):
    """Those that hold a file open there, even one with no name."""
    found = set()
    for descriptor in Path("/proc").glob("[0-9]*/fd/*"):
        with contextlib.suppress(OSError):
            if descriptor.readlink().parent == folder:
                found.add(int(descriptor.parts[2]))
    return found


@pytest.mark.parametrize("victim", ["out", "scratch"])
def test_a_process_that_is_killed_leaves_the_earlier_output(tmp_path, victim):
    """The first process has its draft in `out`, and the second its lines in `scratch`."""
    spec = tmp_path / "endless.wn"
    spec.write_text(
        "fn slowly(i) = [sum((m < 9999999) => sin(m + i))]\n"
        'write { parts: 2000000, part: slowly } to out / "x.csv"'
    )
    out, scratch = tmp_path / "out", tmp_path / "scratch"
    out.mkdir()
    scratch.mkdir()
    (out / "x.csv").write_text("earlier")
    command = [str(word) for word in mpirun(2, spec, out=out)]
    environment = os.environ | {"TMPDIR": str(scratch)}
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, env=environment) as job:
        while not all(processes_writing_in(x) - {job.pid} for x in (out, scratch)):
            assert job.poll() is None
            time.sleep(0.05)
        os.kill((processes_writing_in(tmp_path / victim) - {job.pid}).pop(), signal.SIGKILL)
        assert "signal 9" in job.communicate(timeout=60)[1]
    assert job.returncode != 0
    assert {path.name: path.read_text() for path in out.iterdir()} == {"x.csv": "earlier"}


@pytest.mark.parametrize("processes", [1, 4])
def test_shards_of_probabilities_give_the_flags_of_one_file(tmp_path, random, processes):
    # So few values that many rows tie at the cut.
    p = random.multinomial(12, random.dirichlet([0.4] * 4, 2000)) / 12
    y = np.where(random.random(2000) < 0.7, p.argmax(1), random.integers(4, size=2000))
    np.save(tmp_path / "p.npy", p)
    np.save(tmp_path / "y.npy", y)
    whole = {"probabilities": tmp_path / "p.npy", "labels": tmp_path / "y.npy"}
    run(EXAMPLES / "label_errors.wn", tmp_path, **whole)
    shards = {
        "probabilities": save_shards(tmp_path / "p", p, [3, 900]),
        "labels": save_shards(tmp_path / "y", y, [3, 900]),
    }
    run(LABEL_ERRORS, tmp_path / "out", processes, rows=400, **shards)
    expected, found = read_csv(tmp_path / "issues.csv"), read_csv(tmp_path / "out/issues.csv")
    assert any(row["flagged"] == "1" for row in expected)
    assert found == [{key: row[key] for key in found[0]} for row in expected]


@pytest.mark.parametrize(
    ("cuts", "length", "message"),
    [([5], 20, "there are 2 files with rows"), ([], 21, "10 and 11"), ([], 12, "10 and 2")],
)
def test_labels_that_do_not_match_their_shards_are_refused(tmp_path, cuts, length, message):
    np.save(tmp_path / "p.npy", np.full((20, 2), 0.5))
    labels = save_shards(tmp_path / "y", np.zeros(length, int), cuts)
    options = {"probabilities": tmp_path / "p.npy", "labels": labels, "rows": 10}
    assert message in run(LABEL_ERRORS, tmp_path / "out", status=1, **options).stderr
    assert not (tmp_path / "out").exists()


def gradient_descent(x, y, epochs):
    """A linear model from zero, with a step of size 0.5 on the whole of the data in each epoch."""
    w, losses = np.zeros((x.shape[1], y.max() + 1)), []
    for _ in range(epochs):
        odds = np.exp(x @ w)
        p = odds / odds.sum(1, keepdims=True)
        losses.append(-np.log(p[np.arange(len(y)), y]).mean())
        w -= 0.5 * x.T @ (p - np.eye(w.shape[1])[y]) / len(y)
    return w, losses


def train(folder, x, y, cuts, processes, **options):
    folder.mkdir()
    files = {"x": save_shards(folder / "x", x, cuts), "y": save_shards(folder / "y", y, cuts)}
    run(SPECS / "streamed_training.wn", folder, processes, **files, **options)
    curves = json.loads((folder / "metrics.json").read_text())["curves"]
    return np.load(folder / "weights.npy"), curves["loss"]


@pytest.fixture
def points(random):
    y = random.integers(3, size=6000)
    return np.eye(3, 5)[y] + random.normal(size=(6000, 5)), y


@pytest.mark.parametrize("cuts", [[], [1000], [1, 700, 4000]])
def test_processes_with_a_part_each_take_the_step_of_all_rows(tmp_path, points, cuts):
    found = train(tmp_path / "out", *points, cuts, len(cuts) + 1, batch=6000, epochs=4)
    for ours, expected in zip(found, gradient_descent(*points, epochs=4), strict=True):
        np.testing.assert_allclose(ours, expected, atol=1e-5)


@pytest.mark.parametrize("processes", [1, 2, 4])
def test_training_on_uneven_parts_finds_the_optimum(tmp_path, points, processes):
    cuts = [1, 900, 1500, 3000, 3007, 4100, 5000]
    weights, losses = train(tmp_path / "out", *points, cuts, processes, decay=1, epochs=20)
    best, least = gradient_descent(*points, epochs=500)
    np.testing.assert_allclose(weights, best, atol=0.05)
    assert losses[-1] == pytest.approx(least[-1], rel=0.005)


def test_an_epoch_sees_each_row_once(tmp_path, points):
    """With fixed weights, the mean loss would change if any row were skipped or repeated."""
    x, y = points
    _, losses = train(tmp_path / "out", x, y, [1, 900, 3007], 2, rate=0, start=1, batch=77)
    logits = x @ np.eye(5, 3)
    expected = np.mean(np.log(np.exp(logits).sum(1)) - logits[np.arange(len(y)), y])
    np.testing.assert_allclose(losses, expected, rtol=2e-6)


def test_rows_that_are_sorted_by_label_are_refused(tmp_path, points):
    order = np.argsort(points[1])
    x = save_shards(tmp_path / "x", points[0][order], [2500, 5000])
    y = save_shards(tmp_path / "y", points[1][order], [2500, 5000])
    said = run(SPECS / "streamed_training.wn", tmp_path, status=1, x=x, y=y).stderr
    assert "sorted by their labels" in said


def test_rules_run_on_each_shard(tmp_path):
    texts = ["please see http://a.bc, all of you", "nice song", "I do not know what to say"]
    rows = [(f"c{n}", f'"{texts[n % 3]}"') for n in range(90)]
    tables = [[("ID", "Text"), *rows[:1]], [("id", "text"), *rows[1:]]]
    run(EXAMPLES / "shards/rules.wn", tmp_path, comments=write_tables(tmp_path / "in", tables))
    labels = read_csv(tmp_path / "labels.csv")
    assert [row["item"] for row in labels] == [f"c{n}" for n in range(90)]
    assert {row["label"] for row in labels[::3]} == {"spam"}
    assert {row["label"] for row in labels[1::3]} == {"ham"}
    sources = [row["source"] for row in read_csv(tmp_path / "sources.csv")]
    assert sources == ["link", "plea", "short", "song"]


def test_processes_resume_from_a_checkpoint_of_the_same_shards(tmp_path, points):
    folder = tmp_path / "out"
    weights, _ = train(folder, *points, [3000], 2, checkpoint=tmp_path / "saved")
    options = {"x": folder / "x", "y": folder / "y", "checkpoint": tmp_path / "saved"}
    (folder / "weights.npy").unlink()
    assert "epoch 1/2" not in run(SPECS / "streamed_training.wn", folder, 2, **options).stderr
    np.testing.assert_array_equal(np.load(folder / "weights.npy"), weights)

    np.save(folder / "y/part-5.npy", np.load(folder / "y/part-5.npy")[::-1])
    said = run(SPECS / "streamed_training.wn", folder, 2, status=1, **options).stderr
    assert "part-5.npy" in said
