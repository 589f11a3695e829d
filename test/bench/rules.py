"""Applies labelling functions to a million texts, with Winnow and with Snorkel's pandas applier."""

import re
import time
from pathlib import Path

import numpy as np
from contest import Contest, Work, job, within
from interfaces import PROGRAMS, seconds_of_process
from timing import Measurement

ROWS = 1_000_000
SPEC = Path(__file__).with_suffix(".wn")
HAM, SPAM, ABSTAIN = 0, 1, -1
KEYWORDS = ["my", "Subscribe", "http://a.bc", "PLEASE", "plz", "song", "Check", "out"]


def write_problem(folder):
    """Texts of 2 to 25 words, drawn by Zipf's law from made-up words and the keywords."""
    random = np.random.default_rng(0)
    letters = list("etaoinshrdlcumwfgypb")
    words = ["".join(random.choice(letters, random.integers(2, 9))) for _ in range(5000)]
    words[10:10] = KEYWORDS
    weights = 1 / np.arange(1, len(words) + 1)
    ends = np.cumsum(random.integers(2, 26, ROWS))
    drawn = random.choice(np.array(words, object), ends[-1], p=weights / weights.sum())
    lines = (" ".join(text) for text in np.split(drawn, ends[:-1]))
    (folder / "comments.csv").write_text("\n".join(["text", *lines, ""]))


def with_winnow(interface, folder):
    """Times a whole process, which reads the CSV and writes the votes too."""
    seconds = seconds_of_process(interface, SPEC, table=folder / "comments.csv", out=folder)
    return Measurement(seconds, [np.load(folder / "votes.npy")])


def with_snorkel(folder):
    """Times the rules alone, once, on a table that is in memory."""
    import pandas as pd
    from snorkel.labeling import LabelingFunction, PandasLFApplier

    def keywords(label, *wanted):
        return lambda row: label if any(word in row.text.lower() for word in wanted) else ABSTAIN

    pattern = re.compile("check.*out", re.IGNORECASE)
    rules = [
        keywords(SPAM, "my"),
        keywords(SPAM, "subscribe"),
        keywords(SPAM, "http"),
        keywords(SPAM, "please", "plz"),
        keywords(HAM, "song"),
        lambda row: SPAM if pattern.search(row.text) else ABSTAIN,
        lambda row: HAM if len(row.text.split()) < 5 else ABSTAIN,
    ]
    applier = PandasLFApplier([LabelingFunction(str(i), rule) for i, rule in enumerate(rules)])
    table = pd.read_csv(folder / "comments.csv")
    start = time.perf_counter()
    votes = applier.apply(table, progress_bar=False)
    return Measurement(time.perf_counter() - start, [votes])


def contests(folder, wanted):
    if wanted(name := f"7 rules on {ROWS:,} texts, CSV to NPY"):
        write_problem(folder)
        peers = {"Snorkel": job("rules.with_snorkel", folder)}
        work = Work(read=(folder / "comments.csv").stat().st_size, written=4 * 7 * ROWS)
        for interface in PROGRAMS:
            ours = job("rules.with_winnow", interface, folder)
            yield Contest(name, interface, ours, peers, work, within(0))
