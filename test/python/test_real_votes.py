"""The label models on real rules, crowds, parsers and video."""

import numpy as np
import pytest
from simulated_votes import credit, label, majority_accuracy, read_csv, real_data, run_spec
from toolchain import EXAMPLES

# The accuracy of majority vote, on the rows with a vote.
RULES = {"awa2": 98.3, "hausa": 49.6, "imdb": 73.6, "semeval": 78.9, "spouse": 62.2}
RULES |= {"trec": 54.4, "youtube": 85.8}
CROWDS = {"bluebird": 75.9, "cf": 88.2, "dog": 82.2, "product": 89.7, "rte": 89.7, "trec": 65.1}
CROWDS |= {"web": 73.1}


def table(path):
    return np.loadtxt(path, int, delimiter=",", skiprows=1)


@pytest.mark.parametrize(("kind", "sets", "least"), [("ws", RULES, 74.9), ("crowd", CROWDS, 86)])
def test_the_default_is_good_on_rules_and_on_crowds(kind, sets, least, tmp_path):
    scores = []
    for name, majority in sets.items():
        folder = real_data(f"votes/{kind}_{name}")
        files = {"votes": folder / "votes.csv", "gold": folder / "gold.csv"}
        scores.append(100 * label("default", tmp_path, **files).accuracy)
        assert scores[-1] > majority - 1.5, name
    assert np.mean(scores) >= least


def test_rare_positives_in_basketball(tmp_path):
    folder = real_data("votes/ws_basketball")
    found = label("default", tmp_path, votes=folder / "votes.csv").labels == "1"
    truth = table(folder / "gold.csv")
    judged = (truth >= 0) & np.any(table(folder / "votes.csv") >= 0, axis=1)
    found, truth = found[judged], truth[judged]
    assert 2 * np.sum(found & (truth == 1)) / (found.sum() + truth.sum()) >= 0.29


def test_near_copies_among_parsers_count_once(tmp_path):
    folder = real_data("structured/parses-english")
    files = {"votes": folder / "tag_votes.npy", "gold": folder / "tag_gold.npy"}
    assert label("default", tmp_path, **files).accuracy >= 0.962


def test_metal_on_coarse_and_fine_relations(tmp_path):
    folder = real_data("structured/parses-english")
    votes, truth = (np.load(folder / f"relation_{name}.npy") for name in ("votes", "gold"))
    relations = read_csv(folder / "relations.csv")
    codes = {row["relation"]: int(row["code"]) for row in relations}
    plain = np.array([codes[row["coarse"]] for row in relations])
    groups, group_of = np.unique(plain, return_inverse=True)
    parents = np.concatenate([len(plain) + group_of, np.full(len(groups), -1)])
    is_coarse = np.all((votes < 0) | (plain[votes] == votes), axis=0)
    mixed = np.where(is_coarse & (votes >= 0), parents[votes], votes)
    p = label("metal", tmp_path, votes=mixed, parents=parents).p
    voted = np.any(votes >= 0, axis=1)
    assert credit(p[voted], truth[voted]) >= majority_accuracy(votes[voted], truth[voted])


def test_dugong_on_tennis(tmp_path):
    folder = real_data("structured/tennis-rally")
    train, dev, truth = (
        np.load(folder / f"{x}.npy") for x in ("train_votes", "dev_votes", "dev_gold")
    )
    silent = np.zeros((2, 1), int)
    coarse = {"window_votes": silent, "scene_votes": silent, "window": len(train)}
    p = label(
        "dugong", tmp_path, votes=np.vstack([train, dev]), abstain=0, scene=len(train), **coarse
    ).p
    truth = (truth > 0).astype(int)
    assert credit(p[len(train) :], truth) >= majority_accuracy(
        np.where(dev == 0, -1, dev > 0), truth
    )


def test_liger_on_spam_tuned_on_dev(tmp_path):
    folder = real_data("structured/spam-embeddings")

    def judge(part, threshold, regions):
        files = {"votes": "train_votes", "embeddings": "train_lsa", "gold": f"{part}_gold"}
        files |= {"new_votes": f"{part}_votes", "new_embeddings": f"{part}_lsa"}
        paths = {option: folder / f"{name}.npy" for option, name in files.items()}
        return label("liger", tmp_path, threshold=threshold, regions=regions, abstain=0, **paths)

    settings = [(threshold, regions) for threshold in (0.6, 0.7, 0.8, 0.9) for regions in (1, 2, 3)]
    best = min(settings, key=lambda setting: judge("dev", *setting).log_loss)
    assert judge("test", *best).accuracy >= 0.88


@pytest.mark.parametrize("name", ["youtube", "trec"])
def test_end_models_beat_training_on_the_majority_vote(name, tmp_path):
    folder = real_data(f"votes/ws_{name}")
    part = np.array([row["split"] for row in read_csv(folder / "split.csv")])
    x, votes = np.load(folder / "features.npy"), table(folder / "votes.csv")
    result = run_spec(
        EXAMPLES / "label_models/end_model.wn",
        tmp_path,
        votes=votes[part == "train"],
        features=x[part == "train"],
        test_features=x[part == "test"],
        test_labels=table(folder / "gold.csv")[part == "test"],
    )
    assert result.accuracy > result.majority_accuracy


def test_a_classifier_outdoes_the_rules_that_taught_it(tmp_path):
    folder = real_data("votes/ws_trec")
    files = {"table": folder / "text.csv", "gold": folder / "gold.csv"}
    result = run_spec(EXAMPLES / "questions.wn", tmp_path, **files)
    assert result.of_classifier > max(result.of_rules + 0.08, 0.68)
