"""Each space's label model in vectorised NumPy: triplets on a sample, and then the centre.

It does less than Winnow, since it neither checks the votes nor looks for dependencies.
"""

import itertools

import numpy as np
from simulated_labels import all_trees, kendall, mobius, squared_ball_distance

SAMPLE = 16384
ROWS_IN_CACHE = 4096


def sample_of(array):
    return array[:: -(-len(array) // SAMPLE)]


def errors_of(votes, cast, distance):
    """Each source's mean distance from the truth, if that between two is the sum of theirs."""
    votes, cast, sources = sample_of(votes), sample_of(cast), cast.shape[1]
    apart = np.zeros((sources, sources))
    for i, j in itertools.combinations(range(sources), 2):
        both = cast[:, i] & cast[:, j]
        apart[i, j] = apart[j, i] = distance(votes[both, i], votes[both, j]).mean()
    errors = (apart.sum(1) - apart.sum() / (2 * sources - 2)) / (sources - 2)
    return np.maximum(errors, errors.mean() / 50).astype(np.float32)


def in_parts(centre, *arrays):
    starts = range(0, len(arrays[0]), ROWS_IN_CACHE)
    return np.concatenate([centre(*(x[n : n + ROWS_IN_CACHE] for x in arrays)) for n in starts])


def vectors(votes):
    taken = sample_of(votes)
    middle, spread = np.nanmean(taken, 0), np.sqrt(np.nanvar(taken, 0).mean(-1, keepdims=True))
    scores = (taken - middle) / spread
    errors = errors_of(scores, ~np.isnan(scores[..., 0]), lambda a, b: -np.log(np.mean(a * b)))
    loadings = np.exp(-errors)
    weights = loadings**2 / (1 - loadings**2)
    gains = weights / (loadings * spread[:, 0]) * np.mean(loadings * spread[:, 0])

    def centre(x):
        silent = np.isnan(x)
        sums = np.tensordot(np.where(silent, 0, x - middle), gains, (1, 0))
        return sums / (1 + ~silent[..., 0] @ weights)[:, None] + middle.mean(0)

    return in_parts(centre, votes)


def numbers(votes):
    return vectors(votes[..., None])[:, 0]


def orders(votes):
    weights = 1 / errors_of(votes, votes[..., 0] >= 0, kendall) ** 2
    first, second = np.triu_indices(votes.shape[-1], 1)
    choices = np.array(list(itertools.permutations(range(votes.shape[-1]))))

    def signs(x):
        places = np.argsort(x, -1).astype(np.int8)
        return np.sign(places[..., second] - places[..., first]).astype(np.float32)

    of_choices = signs(choices).T

    def centre(x):
        margins = np.einsum("nmp,nm->np", signs(x), weights * (x[..., 0] >= 0))
        return choices[np.argmax(margins @ of_choices, 1)]

    return in_parts(centre, votes)


def points(votes):
    cast = ~np.isnan(votes[..., 0])
    weights = 1 / errors_of(votes, cast, squared_ball_distance)

    def length(x):
        return np.sqrt(np.einsum("...d,...d->...", x, x) + 1e-20)[..., None]

    def centre(x, voted):
        x, shares = np.nan_to_num(x), weights * voted / (voted @ weights)[:, None]
        mean = np.einsum("nmd,nm->nd", x, shares)
        for _ in range(100):
            seen = mobius(-mean[:, None], x)
            size = length(seen)
            step = np.einsum("nmd,nm->nd", np.arctanh(size) / size * seen, shares)
            mean = mobius(mean, np.tanh(0.7 * length(step)) / length(step) * step)
            if length(step).max() < 2e-4:
                break
        return mean

    return in_parts(centre, votes, cast)


def nodes(votes, distances):
    weights = 1 / errors_of(votes, votes >= 0, lambda a, b: distances[a, b])
    padded = np.vstack([distances, 0 * distances[0]])
    return in_parts(lambda x: np.argmin(weights @ padded[x], 1), votes)


def graphs(votes):
    wrong = errors_of(votes, votes[..., 0] >= 0, lambda a, b: -np.log(1 - 2 * np.mean(a != b)))
    weights = np.arctanh(np.exp(-wrong))
    signs = np.array([-1, 1, 0], np.float32)
    return in_parts(lambda x: weights @ signs[x] > 0, votes)


def trees(votes, offsets):
    """It scores every tree, which is the fastest way for sentences of one short length."""
    words = offsets[1]
    weights = -np.log(errors_of(votes, votes >= 0, np.not_equal))
    choices = all_trees(words)
    arcs = np.eye(words + 1, dtype=np.float32)[choices].reshape(len(choices), -1).T
    one_hot = np.eye(words + 2, words + 1, dtype=np.float32)

    def centre(x):
        return choices[np.argmax((weights @ one_hot[x]).reshape(len(x), -1) @ arcs, 1)]

    return in_parts(centre, votes.reshape(-1, words, votes.shape[1])).ravel()


def own(votes):
    """The weighted median, which only this distance allows."""
    cast = ~np.isnan(votes[..., 0])
    weights = 1 / errors_of(votes, cast, lambda a, b: np.abs(a - b).sum(-1))

    def centre(x, voted):
        order = np.argsort(x, 1)
        below = np.cumsum(np.take_along_axis((weights * voted)[..., None], order, 1), 1)
        middle = np.argmax(below >= below[:, -1:] / 2, 1, keepdims=True)
        return np.take_along_axis(x, np.take_along_axis(order, middle, 1), 1)[:, 0]

    return in_parts(centre, votes, cast)
