"""Each label model recovers its sources, agrees with a reference, and beats the majority vote."""

import json

import numpy as np
import pytest
from kernels import KernelError, compile_library, load_kernels
from saved import load
from simulated_votes import (
    ACCURACIES,
    credit,
    label,
    majority_accuracy,
    read_csv,
    run_spec,
    simulate,
    vote_counts,
    vote_on,
)
from toolchain import EXAMPLES, SPECS, flags, winnow

MODELS = ["default", "dawid_skene", "snorkel", "flying_squid", "few_labels", "metal"]


def fit(model, folder, votes, truth):
    classes = truth.max() + 1
    options = {
        "few_labels": {"known": np.where(np.arange(len(truth)) % 50 == 0, truth, -1)},
        "metal": {"parents": np.full(classes, -1)},
    }
    return label(model, folder, votes=votes, **options.get(model, {}))


def error(estimate, actual):
    return np.sqrt(np.mean((np.array(estimate) - actual) ** 2))


def softmax(logits):
    odds = np.exp(logits - logits.max(1, keepdims=True))
    return odds / odds.sum(1, keepdims=True)


def plant(random, votes, groups, strength):
    """Has the rest of each group copy its first source on some rows. Gives the dependent pairs."""
    pairs = np.zeros((votes.shape[1],) * 2, bool)
    for leader, *followers in groups:
        for source in followers:
            copied = random.random(len(votes)) < strength
            votes[copied, source] = votes[copied, leader]
        pairs[np.ix_([leader, *followers], [leader, *followers])] = True
    np.fill_diagonal(pairs, False)
    return pairs


@pytest.mark.parametrize("classes", [2, 4])
@pytest.mark.parametrize("model", MODELS)
def test_the_error_falls_as_the_root_of_the_rows(model, classes, random, tmp_path):
    errors = []
    for rows in (1000, 36_000):
        truth, votes = simulate(random, rows, classes)
        result = fit(model, tmp_path, votes, truth)
        errors.append(error(result.source_accuracy, ACCURACIES))
        assert errors[-1] < 2 / np.sqrt(rows)
    assert errors[1] < errors[0] / 2
    assert credit(result.p, truth) > majority_accuracy(votes, truth) + 0.015


def test_majority_vote_counts_votes(random, tmp_path):
    _, votes = simulate(random, 700, 3)
    expected = softmax(np.log(3) * vote_counts(votes, 3))
    np.testing.assert_allclose(label("majority_vote", tmp_path, votes=votes).p, expected, atol=1e-5)


def plain_em(votes, classes, rounds):
    """Dawid and Skene's posteriors. Equal rows are taken together, so that rounds are cheap."""
    rows, row_of, repeats = np.unique(votes, axis=0, return_inverse=True, return_counts=True)
    cast = np.eye(classes)[rows]
    p = cast.mean(1)
    for _ in range(rounds):
        counts = np.einsum("nml,nk->mlk", cast, repeats[:, None] * p) + 0.01
        confusions = np.log(counts / counts.sum(1, keepdims=True))
        p = softmax(np.einsum("nml,mlk->nk", cast, confusions) + np.log(repeats @ p))
    return p[row_of]


def test_dawid_skene_is_at_the_fixed_point_of_em(random, tmp_path):
    _, votes = simulate(random, 2000, 3, coverage=1, balance=[0.6, 0.3, 0.1])
    p = label("dawid_skene", tmp_path, votes=votes).p
    np.testing.assert_allclose(p, plain_em(votes, 3, 300), atol=0.01)


def test_a_fit_that_takes_em_thousands_of_rounds_settles(random, tmp_path):
    _, votes = simulate(random, 20_000, 2, [0.7, 0.65, 0.65, 0.6], coverage=1, balance=[0.9, 0.1])
    settled = plain_em(votes, 2, 10_000)
    assert np.abs(plain_em(votes, 2, 500) - settled).max() > 0.1
    np.testing.assert_allclose(label("dawid_skene", tmp_path, votes=votes).p, settled, atol=0.04)


# What the package flyingsquid 0.0.0a0 gives for the first rows.
PUBLISHED = {
    "false": [0.986745, 0.995923, 0.43624, 0.071307, 0.002307, 0.029589],
    "true": [0.983738, 0.995081, 0.44489, 0.086095, 0.002591, 0.034826],
}


@pytest.mark.parametrize("median", PUBLISHED)
def test_flying_squid_gives_the_published_posteriors(median, random, tmp_path):
    _, votes = simulate(random, 2000)
    signed = np.where(votes < 0, 0, 2 * votes - 1)
    p = label("flying_squid", tmp_path, votes=signed, abstain=0, median=median).p
    np.testing.assert_allclose(p[:6, 1], PUBLISHED[median], atol=2e-6)


def test_flying_squid_takes_rules_for_one_class_at_their_word(random, tmp_path):
    truth = random.integers(2, size=5000)
    classes = np.arange(8) % 2
    fires = random.random((5000, 8)) < np.where(truth[:, None] == classes, 0.4, 0.1)
    votes = np.where(fires, classes, -1)
    p = label("flying_squid", tmp_path, votes=votes).p
    assert credit(p, truth) > majority_accuracy(votes, truth) - 0.01


def test_flying_squid_on_workers_who_share_batches(random, tmp_path):
    accuracies = random.uniform(0.6, 0.9, 50)
    truth, votes = simulate(random, 10_000, accuracies=accuracies, coverage=1)
    votes[np.arange(10_000)[:, None] // 1000 != np.arange(50) // 5] = -1
    result = label("flying_squid", tmp_path, votes=votes)
    assert error(result.source_accuracy, accuracies) < 0.05
    assert credit(result.p, truth) > majority_accuracy(votes, truth)


def test_dawid_skene_refuses_rules_for_one_class(random, tmp_path):
    votes = np.where(random.random((200, 6)) < 0.3, np.arange(6) % 2, -1)
    refused = run_spec(EXAMPLES / "label_models/dawid_skene.wn", tmp_path, status=1, votes=votes)
    assert "use `label_model`" in refused.notes


def test_updates_declared_dependencies_and_weights(random, tmp_path):
    truth, votes = simulate(random, 20_000, accuracies=ACCURACIES[::-1])
    plant(random, votes, [[0, 1, 2]], 0.9)
    spec = SPECS / "label_settings.wn"
    result = run_spec(spec, tmp_path, votes=votes, first_rows=7001)
    np.testing.assert_allclose(result.updated, result.whole, atol=1e-5)
    declared, undeclared, weighted = (
        np.load(tmp_path / f"{name}.npy") for name in ("declared", "undeclared", "weighted")
    )
    assert credit(declared, truth) > credit(undeclared, truth) + 0.02
    support = np.stack([(votes == k) @ np.arange(1, 8) for k in range(2)], 1)
    np.testing.assert_allclose(weighted, softmax(np.log(3) * support), atol=1e-5)
    late = label("flying_squid", tmp_path, votes=votes[7001:])
    np.testing.assert_allclose(result.forgetful, late.source_accuracy, atol=1e-5)


@pytest.mark.parametrize(
    ("classes", "groups", "strength"),
    [
        (2, [[0, 1, 2, 3], [5, 6]], 0.8),
        (3, [[0, 1, 2, 3], [5, 6]], 0.8),
        (2, [[0, 1], [4, 9], [6, 7]], 0.4),
        (2, [[0, 1, 2, 3, 4, 5]], 0.9),
    ],
)
def test_planted_dependencies_are_found_and_help(classes, groups, strength, random, tmp_path):
    truth, votes = simulate(random, 20_000, classes, np.linspace(0.6, 0.85, 12), coverage=0.9)
    planted = plant(random, votes, groups, strength)
    independent = credit(label("dawid_skene", tmp_path, votes=votes).p, truth)
    for model in ("default", "snorkel"):
        accuracy = credit(label(model, tmp_path, votes=votes).p, truth)
        assert accuracy > max(independent + 0.003, majority_accuracy(votes, truth))
    rows = read_csv(tmp_path / "dependencies.csv")
    found = np.array([[cell in ("1", "true") for cell in list(row.values())[1:]] for row in rows])
    assert 2 * np.sum(found & planted) / (found.sum() + planted.sum()) >= 0.9


def test_a_few_experts_are_not_taken_for_a_bloc(random, tmp_path):
    truth, votes = simulate(random, 5000, accuracies=[0.93, 0.92, 0.9, 0.6, 0.6, 0.6, 0.55, 0.7])
    plant(random, votes, [[3, 4]], 0.6)
    assert credit(label("default", tmp_path, votes=votes).p, truth) > 0.95


def test_labels_mend_what_dependencies_hide(random, tmp_path):
    truth, votes = simulate(random, 20_000, accuracies=[0.6] * 5 + [0.85, 0.8], coverage=1)
    plant(random, votes, [[0, 1, 2, 3, 4]], 0.7)
    actual = np.mean(votes == truth[:, None], 0)
    known = np.where(np.arange(20_000) < 400, truth, -1)
    result = label("few_labels", tmp_path, votes=votes, known=known)
    assert error(result.source_accuracy, actual) < error(result.from_votes, actual) / 3
    assert result.worth_in_labels < 50

    truth, votes = simulate(random, 20_000)
    known = np.where(np.arange(20_000) < 100, truth, -1)
    result = label("few_labels", tmp_path, votes=votes, known=known)
    assert error(result.source_accuracy, ACCURACIES) < error(result.from_labels, ACCURACIES) / 2
    assert result.worth_in_labels > 200


def test_metal_gains_from_coarse_sources(random, tmp_path):
    parents = np.array([6, 6, 6, 7, 7, 7, -1, -1])
    truth, fine = simulate(random, 20_000, 6, [0.6, 0.5, 0.45, 0.4])
    coarse = vote_on(random, truth // 3, [0.95, 0.85, 0.7], 2)
    both = np.hstack([fine, np.where(coarse < 0, -1, 6 + coarse)])
    alone, helped = (
        label("metal", tmp_path, votes=votes, parents=parents) for votes in (fine, both)
    )
    assert credit(helped.p, truth) > credit(alone.p, truth) + 0.08
    assert error(helped.source_accuracy, [0.6, 0.5, 0.45, 0.4, 0.95, 0.85, 0.7]) < 0.015


def test_a_head_for_each_task_outdoes_its_labels(tmp_path):
    result = run_spec(EXAMPLES / "label_models/multitask.wn", tmp_path)
    assert min(result.task_accuracy) > 0.93 > result.label_accuracy > 0.75


def simulate_video(random, frames, change, coverage):
    """A chain of two classes, and votes on its frames, on windows of 5 and on scenes of 25."""
    truth = np.cumsum(random.random(frames) < change) % 2

    def votes_on_runs(length, accuracies):
        return vote_on(random, (truth.reshape(-1, length).mean(1) > 0.5) * 1, accuracies, 2)

    return truth, {
        "votes": vote_on(random, truth, [0.7, 0.65, 0.6], 2, coverage),
        "window_votes": votes_on_runs(5, [0.9, 0.8]),
        "scene_votes": votes_on_runs(25, [0.9, 0.85]),
    }


def test_dugong_recovers_its_sources_and_its_chain(random, tmp_path):
    errors = []
    for frames in (1000, 36_000):
        _, votes = simulate_video(random, frames, change=0.02, coverage=0.5)
        result = label("dugong", tmp_path, scene=25, **votes)
        errors.append(error(result.source_accuracy, [0.7, 0.65, 0.6]))
        assert errors[-1] < 2 / np.sqrt(frames)
    assert errors[1] < errors[0] / 2
    assert np.diag(result.transitions) == pytest.approx(0.98, abs=0.01)


def test_dugong_gains_from_windows_and_from_scenes(random, tmp_path):
    truth, votes = simulate_video(random, 10_000, change=0.005, coverage=0.15)

    def accuracy_without(*levels):
        silenced = {level: np.full_like(votes[level], -1) for level in levels}
        return credit(label("dugong", tmp_path, scene=25, **votes | silenced).p, truth)

    frames_alone = accuracy_without("window_votes", "scene_votes")
    assert frames_alone > majority_accuracy(votes["votes"], truth) + 0.1
    assert accuracy_without("window_votes") > frames_alone + 0.05
    assert accuracy_without("scene_votes") > frames_alone + 0.05


def test_liger_finds_the_accuracies_of_each_region(random, tmp_path):
    errors = []
    for rows in (500, 16_000):
        truth, region = random.integers(2, size=(2, rows))
        embeddings = np.eye(2, dtype=np.float32)[region] + random.normal(0, 0.05, (rows, 2))
        accuracies = np.stack([ACCURACIES, ACCURACIES[::-1]])
        votes = np.where(region[:, None], *(vote_on(random, truth, a, 2) for a in accuracies))
        files = {"votes": votes, "embeddings": embeddings}
        files |= {f"new_{name}": value for name, value in files.items()}
        result = label("liger", tmp_path, threshold=2, **files)
        errors.append(min(error(result.source_accuracy, a) for a in (accuracies, accuracies[::-1])))
    assert errors[1] < min(errors[0] / 3, 0.02)
    assert credit(result.p, truth) > majority_accuracy(votes, truth) + 0.04


def test_a_saved_model_labels_new_rows_and_explains_them(random, tmp_path):
    _, votes = simulate(random, 600, 3)
    fitted = label("default", tmp_path, votes=votes)
    saved = tmp_path / "label_model.safetensors"
    applied = label("apply", tmp_path, saved=saved, votes=votes[100:], row=5)
    np.testing.assert_allclose(applied.p, fitted.p[100:], atol=1e-6)

    said = np.loadtxt(tmp_path / "contributions.csv", delimiter=",", skiprows=1)
    assert said[:, 1].tolist() == votes[105].tolist()
    logits = said[:, 2:].sum(0) + np.log(fitted.balance)
    np.testing.assert_allclose(softmax(logits[None])[0], fitted.p[105], atol=1e-5)


def test_saved_chains_and_embeddings_give_the_same_labels(random, tmp_path):
    truth, votes = simulate_video(random, 500, change=0.02, coverage=0.5)
    embeddings = truth[:, None] + random.normal(size=(500, 4))
    rows = {"votes": votes["votes"], "embeddings": embeddings}
    rows |= {f"new_{name}": value for name, value in rows.items()}
    fitted = {
        "dugong": label("dugong", tmp_path, scene=25, **votes).p,
        "liger": label("liger", tmp_path, threshold=0.9, **rows).p,
    }
    run_spec(SPECS / "saved_label_models.wn", tmp_path)
    for name, p in fitted.items():
        np.testing.assert_allclose(np.load(tmp_path / f"{name}.npy"), p, atol=1e-6)
        options = {"saved": tmp_path / f"{name}.safetensors", "votes": votes["votes"]}
        refused = run_spec(EXAMPLES / "label_models/apply.wn", tmp_path, status=1, **options)
        assert f"must be loaded with `load_{name}`" in refused.notes


@pytest.mark.parametrize(
    ("model", "call"),
    [
        ("dugong(cast)", "prepare(votes, coarse, sequence)"),
        ('load_liger("liger.safetensors")', "prepare(votes, embeddings)"),
    ],
)
def test_a_model_that_needs_more_than_votes_says_what(model, call, tmp_path):
    spec = tmp_path / "spec.wn"
    spec.write_text(f'let cast = read_votes("votes.csv")\nprint posterior({model}, cast)')
    assert call in winnow("check", spec, status=1).stderr


def test_what_needs_gold_labels_is_missing_without_them(random, tmp_path):
    np.save(tmp_path / "votes.npy", simulate(random, 300)[1])
    options = flags(votes=tmp_path / "votes.npy", out=tmp_path)
    assert "NaN" not in winnow("run", EXAMPLES / "label_model.wn", *options).stdout
    assert {row["true_accuracy"] for row in read_csv(tmp_path / "sources.csv")} == {""}
    figures = json.loads((tmp_path / "metrics.json").read_text())
    assert figures["accuracy"] is None
    assert all(str(share) == str(np.float32(share)) for share in figures["balance"])


def test_the_report_of_sources_and_calibration(random, tmp_path):
    truth, votes = simulate(random, 3000, 3, coverage=0.3)
    result = label("default", tmp_path, votes=votes, gold=truth)
    voted, counts = votes >= 0, vote_counts(votes, 3)
    cast = counts.sum(1)
    expected = {
        "coverage": voted.mean(0),
        "overlap": np.mean(voted & (cast > 1)[:, None], 0),
        "conflict": np.mean(voted & (cast > counts.max(1))[:, None], 0),
        "true_accuracy": np.sum(votes == truth[:, None], 0) / voted.sum(0),
    }
    rows = read_csv(tmp_path / "sources.csv")
    for name, values in expected.items():
        np.testing.assert_allclose([float(row[name]) for row in rows], values, atol=1e-5)

    p, truth = result.p[cast > 0], truth[cast > 0]
    gaps = np.bincount(np.minimum(p.max(1) * 10, 9).astype(int), p.max(1) - (p.argmax(1) == truth))
    assert result.calibration_error == pytest.approx(np.abs(gaps).sum() / len(p), abs=1e-3)
    assert result.accuracy == pytest.approx(credit(p, truth), abs=1e-3)


def test_label_models_are_kernels_too(random, tmp_path):
    kernels = load_kernels(compile_library(SPECS / "label_kernels.wn", tmp_path))
    _, votes = simulate(random, 3000, 3)
    expected = label("dawid_skene", tmp_path, votes=votes).source_accuracy
    accuracy = kernels.fit(votes.astype(np.int32), 3).result
    np.testing.assert_allclose(accuracy, expected, atol=1e-5)

    expected = label("default", tmp_path, votes=votes).p
    model = load(tmp_path / "label_model.safetensors")
    p = kernels.label(votes.astype(np.int32), model["balance"], model["evidence"]).result
    np.testing.assert_allclose(p, expected, atol=1e-5)
    with pytest.raises(KernelError, match="the vote 3 is neither -1 nor one of 3 classes"):
        kernels.fit(np.full((4, 3), 3, np.int32), 3)
