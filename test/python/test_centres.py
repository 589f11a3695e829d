"""Kemeny's ranking and the best tree agree with exhaustive search."""

import itertools

import numpy as np
import pytest
from kernels import KernelError, compile_library, load_kernels
from simulated_labels import all_trees, is_tree, kendall, mallows
from toolchain import SPECS


@pytest.fixture(scope="module")
def centres(tmp_path_factory):
    folder = tmp_path_factory.mktemp("centres")
    return load_kernels(compile_library(SPECS / "centres.wn", folder, target="cpu"))


def weights_for(random, sources):
    return random.uniform(0.1, 1, sources).astype(np.float32)


def weight_against(orders, weights, top):
    """`[item, a, b]`: the weight of the votes that put b before a."""
    objects = orders.shape[-1]
    listed = orders[..., None] == np.arange(objects)
    places = np.where(listed.any(2), listed.argmax(2), objects if top else np.nan)
    return np.einsum("m,nmab->nab", weights, places[..., None] > places[..., None, :])


def cost(against, order):
    return np.triu(against[np.ix_(order, order)], 1).sum()


@pytest.mark.parametrize("top", [0, 1])
@pytest.mark.parametrize("objects", [2, 3, 6])
def test_kemeny_is_exact_on_short_lists(centres, objects, top, random):
    orders = np.argsort(random.random((40, 5, objects)), -1).astype(np.int32)
    orders[np.arange(objects) >= random.integers(2 * objects, size=(40, 5, 1))] = -1
    weights = weights_for(random, 5)
    found = centres.ranking(orders, weights, top).result
    for against, order in zip(weight_against(orders, weights, top), found, strict=True):
        assert sorted(order) == list(range(objects))
        best = min(cost(against, other) for other in itertools.permutations(range(objects)))
        assert cost(against, order) == pytest.approx(best, abs=1e-5)


def test_no_insertion_improves_a_long_list(centres, random):
    truth = np.argsort(random.random((3, 40)), 1)
    orders = np.stack([mallows(random, truth, 0.08) for _ in range(7)], 1).astype(np.int32)
    weights = weights_for(random, 7)
    found = centres.ranking(orders, weights, 0).result
    for against, order in zip(weight_against(orders, weights, False), found, strict=True):
        moves = itertools.product(range(40), repeat=2)
        best = min(cost(against, np.insert(np.delete(order, a), b, order[a])) for a, b in moves)
        assert cost(against, order) == pytest.approx(best, abs=1e-3)
    assert kendall(found, truth).mean() < 0.7 * kendall(orders, truth[:, None]).mean()


@pytest.mark.parametrize("order", [[0, 0, 1], [0, 1, 3], [0, -1, 1], [-2, 0, 1]])
def test_a_vote_that_is_no_permutation_is_named(centres, order):
    orders = np.tile(np.arange(3, dtype=np.int32), (600, 4, 1))
    orders[411, 2] = orders[500, 0] = order
    with pytest.raises(KernelError, match="source 2 on the row of item 411 is not a permutation"):
        centres.ranking(orders, np.ones(4, np.float32), 0)


@pytest.mark.parametrize("words", [1, 2, 3, 5, 6])
def test_the_tree_is_the_best_with_one_root(centres, words, random):
    choices = all_trees(words)
    votes = choices[random.integers(len(choices), size=(300, 4))].transpose(0, 2, 1)
    votes = np.where(random.random(votes.shape) < 0.2, -1, votes).astype(np.int32)
    weights, offsets = weights_for(random, 4), words * np.arange(301, dtype=np.int32)
    found = centres.tree(votes.reshape(-1, 4).copy(), offsets, weights).result.reshape(300, words)
    assert is_tree(found).all()
    support = (votes[..., None, :] == np.arange(words + 1)[:, None]) @ weights
    best = support[:, np.arange(words), choices].sum(-1).max(1)
    taken = np.take_along_axis(support, found[..., None], -1).sum((1, 2))
    np.testing.assert_allclose(taken, best, atol=1e-5)


@pytest.mark.parametrize(
    ("sentence", "word"), [([0, 3, 2], 2), ([0, 1, 3], 2), ([0, 1, 0], 2), ([0, 4, 1], 1)]
)
def test_a_vote_that_is_no_tree_is_named(centres, sentence, word):
    heads = np.tile(np.array([[0], [1], [1]], np.int32), (4, 3))
    heads[6:9, 1] = sentence
    with pytest.raises(KernelError, match=f"source 1 on the row of item {6 + word} is not part of"):
        centres.tree(heads, 3 * np.arange(5, dtype=np.int32), np.ones(3, np.float32))
