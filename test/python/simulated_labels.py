"""Votes with a chance in proportion to exp(-theta * distance), in each space of labels.

Every simulation takes features, from which the truth follows, so that an end model can learn it.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

FEATURES = 12
# How many times as far as the best each source strays, roughly.
SPREADS = np.array([1, 1.5, 4, 5, 6, 7, 8])


@dataclass
class Simulation:
    truth: np.ndarray
    votes: np.ndarray  # By item and source.
    thetas: np.ndarray
    distance: Any  # Of each item's two labels.
    options: dict  # What else its example needs.


def mixed(x, outputs):
    """The same linear function of the features in every simulation, of variance 1."""
    weights = np.random.default_rng(1).normal(size=(x.shape[-1], outputs))
    return x @ (weights / np.linalg.norm(weights, axis=0))


def with_abstentions(random, votes, none):
    """A fifth of the votes abstain, but never all of an item's."""
    silent = random.random(votes.shape[:2]) < 0.2
    silent[silent.all(1)] = False
    return np.where(silent.reshape(silent.shape + (1,) * (votes.ndim - 2)), none, votes)


def vectors(random, x, width=3):
    truth = mixed(x, width)
    scales = np.array([1, 0.7, 1.3, 1, 0.8, 1.2, 1])[:, None]
    biases = np.array([0.5, -1, 0, 2, -2, 1, -0.5])[:, None]
    deviations = 0.3 * SPREADS[:, None]
    noise = deviations * random.normal(size=(len(x), len(SPREADS), width))
    votes = with_abstentions(random, biases + scales * (truth[:, None] + noise), np.nan)
    thetas = 1 / (2 * deviations[:, 0] ** 2)
    return Simulation(truth, votes, thetas, lambda a, b: np.sum((a - b) ** 2, -1), {})


def kendall(a, b):
    a, b = np.argsort(a, -1), np.argsort(b, -1)
    return np.sum((a[..., None] < a[..., None, :]) & (b[..., None] > b[..., None, :]), (-1, -2))


def mallows(random, truth, theta):
    """Inserts each object in turn, k places from the end with the odds exp(-theta k)."""
    items, objects = truth.shape
    places = np.zeros((items, objects), int)
    for count in range(objects):
        odds = np.exp(-theta * np.arange(count + 1))
        place = count - random.choice(count + 1, items, p=odds / odds.sum())
        places[:, :count] += places[:, :count] >= place[:, None]
        places[:, count] = place
    return np.take_along_axis(truth, np.argsort(places, 1), 1)


def rankings(random, x, objects=4):
    truth = np.argsort(-mixed(x.reshape(len(x), objects, -1), 1)[..., 0], 1)
    thetas = 2 / SPREADS
    votes = np.stack([mallows(random, truth, theta) for theta in thetas], 1)
    return Simulation(truth, with_abstentions(random, votes, -1), thetas, kendall, {})


def mobius(a, b):
    ab, aa, bb = (np.sum(u * v, -1, keepdims=True) for u, v in ((a, b), (a, a), (b, b)))
    return ((1 + 2 * ab + bb) * a + (1 - aa) * b) / (1 + 2 * ab + aa * bb)


def from_origin(v):
    length = np.linalg.norm(v, axis=-1, keepdims=True)
    return np.tanh(length / 2) * v / length


def squared_ball_distance(a, b):
    return (2 * np.arctanh(np.linalg.norm(mobius(-a, b), axis=-1))) ** 2


def points(random, x):
    truth = from_origin(0.7 * mixed(x, 2))
    deviations = 0.15 * SPREADS
    noise = deviations[:, None] * random.normal(size=(len(x), len(SPREADS), 2))
    votes = with_abstentions(random, mobius(truth[:, None], from_origin(noise)), np.nan)
    return Simulation(truth, votes, 1 / (2 * deviations**2), squared_ball_distance, {})


def draw(random, chances):
    return np.sum(
        np.cumsum(chances, -1)[..., :-1] < random.random(chances.shape[:-1])[..., None], -1
    )


def finite(random, x, distances, thetas):
    truth = np.argmax(mixed(x, len(distances)), 1)
    odds = np.exp(-thetas[:, None, None] * distances)
    votes = np.stack([draw(random, (o / o.sum(1, keepdims=True))[truth]) for o in odds], 1)
    votes = with_abstentions(random, votes, -1)
    return Simulation(truth, votes, thetas, lambda a, b: distances[a, b], {})


TAXONOMY = np.array([((child - 1) // 2, child) for child in range(1, 31)])


def nodes(random, x):
    distances = np.where(np.eye(31), 0, np.inf)
    distances[tuple(TAXONOMY.T)] = distances[tuple(TAXONOMY.T[::-1])] = 1
    for via in range(31):
        distances = np.minimum(distances, distances[:, via, None] + distances[via])
    simulation = finite(random, x, distances, 3 / SPREADS)
    simulation.options["edges"] = "src,dst\n" + "".join(f"{a},{b}\n" for a, b in TAXONOMY)
    return simulation


def own_finite(random, x):
    gaps = np.abs(np.arange(24) - np.arange(24)[:, None])
    return finite(random, x, np.minimum(gaps, 24 - gaps), 1.5 / SPREADS)


def own_continuous(random, x):
    truth, thetas = mixed(x, 2), 3 / SPREADS
    noise = random.laplace(size=(len(x), len(thetas), 2)) / thetas[:, None]
    votes = with_abstentions(random, truth[:, None] + noise, np.nan)
    return Simulation(truth, votes, thetas, lambda a, b: np.sum(np.abs(a - b), -1), {})


def graphs(random, x, edges=10):
    truth, thetas = (mixed(x, edges) > 0).astype(np.int8), 2.5 / SPREADS
    flipped = random.random((len(x), len(thetas), edges)) < 1 / (1 + np.exp(thetas[:, None]))
    votes = with_abstentions(random, truth[:, None] ^ flipped, -1)
    return Simulation(truth, votes, thetas, lambda a, b: np.sum(a != b, -1), {})


def is_tree(heads):
    """Whether the heads along the last axis have one root and no cycle."""
    above = heads
    for _ in range(heads.shape[-1]):
        above = np.where(above > 0, np.take_along_axis(heads, np.maximum(above - 1, 0), -1), 0)
    return (np.sum(heads == 0, -1) == 1) & np.all(above == 0, -1)


def all_trees(words):
    heads = np.stack(np.indices((words + 1,) * words), -1).reshape(-1, words)
    return heads[is_tree(heads)]


def trees(random, x, words=4):
    """Each row of features is a sentence, and each row of votes a word."""
    choices = all_trees(words)
    scores = mixed(x, words * (words + 1)).reshape(len(x), words, -1)
    truth = np.argmax(scores[:, np.arange(words), choices].sum(-1), 1)
    distances, thetas = np.sum(choices[:, None] != choices, -1), 3.5 / np.sqrt(SPREADS) - 0.5
    odds = np.exp(-thetas[:, None, None] * distances)
    picked = np.stack([draw(random, (o / o.sum(1, keepdims=True))[truth]) for o in odds], 1)
    votes = (
        with_abstentions(random, choices[picked], -1).transpose(0, 2, 1).reshape(-1, len(thetas))
    )
    offsets = words * np.arange(len(x) + 1)
    return Simulation(choices[truth].ravel(), votes, thetas, np.not_equal, {"offsets": offsets})


SPACES = [vectors, rankings, points, nodes, graphs, trees, own_finite, own_continuous]
