"""Votes that break other label models give the right answer, or say why there is none."""

import os
import subprocess

import numpy as np
import pytest
from saved import load
from simulated_votes import (
    ACCURACIES,
    credit,
    label,
    majority_accuracy,
    run_spec,
    simulate,
    vote_counts,
    vote_on,
)
from toolchain import EXAMPLES, SPECS, WINNOW, flags

MODELS = ["default", "dawid_skene", "snorkel", "flying_squid"]
for_every_model = pytest.mark.parametrize("model", MODELS)


@for_every_model
@pytest.mark.parametrize("sources", [1, 2])
def test_under_three_sources_fall_back_to_the_vote_and_say_so(model, sources, random, tmp_path):
    _, votes = simulate(random, 500, 3, ACCURACIES[:sources])
    result = label(model, tmp_path, votes=votes)
    assert "fewer than three distinct sources, so this is a majority vote" in result.notes
    odds = 3.0 ** vote_counts(votes, 3)
    np.testing.assert_allclose(result.p, odds / odds.sum(1, keepdims=True), atol=1e-5)


@for_every_model
def test_500_sources(model, random, tmp_path):
    accuracies = random.uniform(0.48, 0.58, 500)
    truth, votes = simulate(random, 3000, 2, accuracies)
    result = label(model, tmp_path, votes=votes)
    assert np.isfinite(result.p).all()
    assert credit(result.p, truth) > majority_accuracy(votes, truth)


def test_a_crowd_too_large_to_compare_in_pairs(random, tmp_path):
    truth, votes = simulate(random, 4000, 3, random.uniform(0.3, 0.95, 2100), coverage=0.004)
    assert credit(label("default", tmp_path, votes=votes).p, truth) > majority_accuracy(
        votes, truth
    )


@pytest.mark.parametrize(
    ("sources", "copies", "strength"), [(2000, 1000, 1), (2900, 100, 0.97), (1000, 50, 1)]
)
def test_copies_in_a_large_crowd_count_once(sources, copies, strength, random, tmp_path):
    accuracies = np.append(random.uniform(0.5, 0.9, sources - 1), 0.4)
    truth, votes = simulate(random, 4000, 3, accuracies, coverage=5 / sources)
    votes[:, -1] = vote_on(random, truth, [0.4], 3, coverage=0.05)[:, 0]
    without = label("default", tmp_path, votes=votes).p
    copied = np.where(random.random((4000, copies)) < strength, votes[:, -1:], -1)
    p = label("default", tmp_path, votes=np.hstack([votes, copied])).p
    assert np.mean((p.argmax(1) == without.argmax(1))[votes[:, -1] >= 0]) > 0.97


def test_a_loose_bloc_among_3000_sources_shares_its_say(random, tmp_path):
    truth, votes = simulate(random, 1000, 2, random.uniform(0.65, 0.8, 3000), coverage=1)
    rumour = vote_on(random, truth, [0.7], 2, coverage=1)
    votes[:, -600:] = np.where(random.random((1000, 600)) < 0.7, rumour, votes[:, -600:])
    label("default", tmp_path, votes=votes)
    evidence = load(tmp_path / "label_model.safetensors")["evidence"]
    say = evidence[:, 0, 0] - evidence[:, 0, 1]
    assert say[-600:].sum() < 20 * say[:-600].mean()


@for_every_model
def test_the_order_of_sources_does_not_count(model, random, tmp_path):
    _, votes = simulate(random, 2000, 3)
    p = label(model, tmp_path, votes=votes).p
    np.testing.assert_allclose(label(model, tmp_path, votes=votes[:, ::-1]).p, p, atol=1e-3)


def test_classes_that_alternate_are_both_sampled(random, tmp_path):
    votes = vote_on(random, np.arange(40_000) % 2, ACCURACIES, 2)
    assert label("snorkel", tmp_path, votes=votes).balance == pytest.approx([0.5, 0.5], abs=0.02)


@for_every_model
def test_a_silent_source_changes_nothing(model, random, tmp_path):
    _, votes = simulate(random, 2000)
    p = label(model, tmp_path, votes=votes).p
    with_silent = np.insert(votes, 2, -1, axis=1)
    np.testing.assert_allclose(label(model, tmp_path, votes=with_silent).p, p, atol=1e-3)


@for_every_model
def test_a_source_that_is_always_wrong_is_read_backwards(model, random, tmp_path):
    truth, votes = simulate(random, 4000, accuracies=[*ACCURACIES, 0])
    result = label(model, tmp_path, votes=votes)
    assert result.source_accuracy[-1] < 0.06
    assert credit(result.p, truth) > 0.96


@for_every_model
def test_rows_with_no_vote_get_the_balance(model, random, tmp_path):
    _, votes = simulate(random, 2000, balance=[0.7, 0.3])
    votes[::2] = -1
    result = label(model, tmp_path, votes=votes)
    balance = [0.5, 0.5] if model == "flying_squid" else [0.7, 0.3]
    np.testing.assert_allclose(result.p[::2], np.tile(balance, (1000, 1)), atol=0.04)


@for_every_model
def test_no_votes_at_all(model, tmp_path):
    result = label(model, tmp_path, votes=np.full((20, 4), -1))
    np.testing.assert_allclose(result.p, 0.5)


@pytest.mark.parametrize("model", ["default", "dawid_skene", "snorkel"])
def test_one_percent_positives(model, random, tmp_path):
    truth, votes = simulate(random, 40_000, 2, [0.97, 0.95, 0.9, 0.9, 0.85], balance=[0.99, 0.01])
    result = label(model, tmp_path, votes=votes)

    def f1(found):
        return 2 * np.sum(found & (truth == 1)) / (found.sum() + truth.sum())

    assert result.balance[1] == pytest.approx(0.01, abs=0.003)
    assert f1(result.p[:, 1] > 0.5) > f1(vote_counts(votes, 2).argmax(1) == 1) + 0.1


@pytest.mark.parametrize("model", ["default", "snorkel"])
def test_ten_copies_do_not_outvote_the_rest(model, random, tmp_path):
    truth, votes = simulate(random, 5000, 3)
    copied = np.hstack([votes, np.repeat(votes[:, -1:], 9, axis=1)])
    without = credit(label(model, tmp_path, votes=votes).p, truth)
    assert credit(label(model, tmp_path, votes=copied).p, truth) > without - 0.005


@pytest.mark.parametrize(("rows", "sources", "classes"), [(300, 10, 3), (1000, 20, 8)])
def test_few_weak_votes_are_not_overfitted(rows, sources, classes, random, tmp_path):
    gains = []
    for _ in range(20):
        skill = random.uniform(0, 0.6, sources)
        truth, votes = simulate(random, rows, classes, skill + (1 - skill) / classes, coverage=0.3)
        p = label("default", tmp_path, votes=votes).p
        gains.append(credit(p, truth) - majority_accuracy(votes, truth))
    assert np.mean(gains) > 0


@pytest.mark.parametrize("balance", [[0.5, 0.5], [0.9, 0.1]])
def test_a_known_balance_does_no_harm(balance, random, tmp_path):
    truth, crowd = simulate(random, 10_000, balance=balance)
    classes = np.arange(8) % 2
    fires = random.random((10_000, 8)) < np.where(truth[:, None] == classes, 0.3, 0.05)
    for votes in (crowd, np.where(fires, classes, -1)):
        run_spec(SPECS / "known_balance.wn", tmp_path, votes=votes, balance=np.array(balance))
        told = credit(np.load(tmp_path / "p.npy"), truth)
        assert told > credit(label("default", tmp_path, votes=votes).p, truth) - 0.003


@pytest.mark.parametrize("model", ["snorkel", "flying_squid"])
def test_too_many_sources_for_pairs_are_refused(model, tmp_path):
    votes = "item,worker,label\n" + "".join(f"{n // 3},{n},{n % 2}\n" for n in range(60_000))
    done = run_spec(EXAMPLES / "label_models" / f"{model}.wn", tmp_path, status=1, votes=votes)
    assert "compares every two sources" in done.notes


@pytest.mark.parametrize("coverage", [0.01, 0.3])
def test_1200_sources_and_56_classes_fit_in_a_gigabyte(coverage, random, tmp_path):
    truth, votes = simulate(random, 5000, 56, random.uniform(0.1, 0.7, 1200), coverage)
    assert credit(label("default", tmp_path, votes=votes).p, truth) > 0.85

    options = flags(votes=tmp_path / "votes.npy", out=tmp_path)
    cached = subprocess.Popen([WINNOW, "run", EXAMPLES / "label_model.wn", *options])
    _, cached.returncode, usage = os.wait4(cached.pid, 0)
    assert cached.returncode == 0
    assert usage.ru_maxrss * 1024 < 1e9
