"""`corrupt` draws labels at the frequencies of the noise matrix."""

import numpy as np
import reference
from problems import dense_noise
from toolchain import SPECS, flags, winnow

CLASSES = 5


def test_frequencies_match_the_matrix(tmp_path, random):
    matrices = {
        "symmetric": reference.symmetric(CLASSES, 0.4),
        "pair_flip": reference.pair_flip(CLASSES, 0.3),
        "given": dense_noise(random, CLASSES),
    }
    np.save(tmp_path / "t.npy", matrices["given"])
    winnow("run", SPECS / "corruption.wn", *flags(matrix=tmp_path / "t.npy", out=tmp_path))
    labels = np.genfromtxt(tmp_path / "labels.csv", int, delimiter=",", names=True)
    draws = len(labels) / CLASSES
    for name, t in matrices.items():
        counts = np.zeros_like(t)
        np.add.at(counts, (labels["truth"], labels[name]), 1)
        deviation = np.sqrt(draws * t * (1 - t))
        assert (np.abs(counts - draws * t) <= 4.5 * deviation).all(), name
