"""Graph networks and models of triples, against their papers' formulas."""

import numpy as np
import pytest
import saved
from graphs import (
    ball_distances,
    from_origin,
    mobius_add,
    read_columns,
    refusal,
    run_example,
    write_communities,
    write_triples,
)
from numpy.testing import assert_allclose
from programs import evaluate
from toolchain import SPECS, flags, winnow


def to_origin(x, c):
    length = np.sqrt(c) * np.linalg.norm(x, axis=-1, keepdims=True)
    return np.arctanh(length) * x / length


@pytest.mark.parametrize(
    ("attention", "flat", "density"), [(False, False, 1), (True, False, 0.03), (True, True, 1)]
)
def test_layers_follow_the_paper(tmp_path, random, attention, flat, density):
    files = write_communities(tmp_path)
    x = random.normal(0, 0.1, (120, 50)) * (random.random((120, 50)) < density)
    x[:, 0] = 0.1
    np.save(files["features"], x)
    options = flags(
        features=files["features"], edges=files["edges"], attention=attention, flat=flat
    )
    winnow("run", SPECS / "graph_network.wn", *options, *flags(out=tmp_path))
    got = saved.load(tmp_path / "network.safetensors")

    linked = np.eye(120)
    src, dst = np.array(list(read_columns(files["edges"]).values()), int)
    linked[src, dst] = linked[dst, src] = 1
    c = np.full(3, 1e-14) if flat else np.logaddexp(0, got["weights.bends"].astype(float))
    points = from_origin(x, c[0])
    for i in range(2):
        w, b, own, other = (
            got[f"weights.layers.{i}.{name}"] for name in ("w", "b", "own", "other")
        )
        moved = mobius_add(
            from_origin(to_origin(points, c[i]) @ w, c[i]), from_origin(b, c[i]), c[i]
        )
        rows = to_origin(moved, c[i])
        heed = linked / (1 + np.exp(-(rows @ own)[:, None] - rows @ other)) if attention else linked
        means = heed @ rows / heed.sum(1, keepdims=True)
        points = from_origin(means if i == 1 else np.maximum(means, 1e-30), c[i + 1])
    assert_allclose(got["points"], points, atol=1e-5)
    assert_allclose(got["slope"], 2 * x.T @ x @ got["weights.layers.0.w"], atol=1e-5)


def test_links_within_communities_are_found(tmp_path):
    files = write_communities(tmp_path)
    options = {name: files[name] for name in ("features", "links")}
    assert run_example("link_prediction", tmp_path, **options, epochs=10)["test_auc"] > 0.8


def test_nodes_are_classified_through_noise(tmp_path):
    files = write_communities(tmp_path)
    del files["links"]
    figures = run_example("node_classification", tmp_path, **files, noise_rate=0.2, epochs=100)
    assert figures["test_accuracy"] > 0.9


def triple_scores(w, kind, flat, head, relation):
    """Of every tail. Flat space is the limit of the ball, where distances are twice as long."""
    c = 1e-6 if flat else np.logaddexp(0, 1 + 0.015 * w["bend"][relation])

    def turned(x, name, sign):
        a, b = np.split(w[name][relation], 2) / np.hypot(*np.split(w[name][relation], 2))
        p, q = np.split(x, 2)
        return np.concatenate([a * p - sign * b * q, b * p + sign * a * q])

    e, first = w["entity"][head], from_origin(w["first_shift"][relation], c)
    candidates = np.array([turned(e, "rotation", 1), turned(e, "reflection", -1)])
    heed = np.exp(candidates @ w["context"][relation] / np.sqrt(len(e)))
    moved = {
        "rot": turned(mobius_add(from_origin(e, c), first, c), "rotation", 1),
        "ref": from_origin(candidates[1], c),
        "att": from_origin(heed @ candidates / heed.sum(), c),
    }[kind]
    query = mobius_add(moved, from_origin(w["last_shift"][relation], c), c)
    distances = ball_distances(query, from_origin(w["entity"], c), c) / (2 if flat else 1)
    return w["tail_bias"] - distances**2


@pytest.mark.parametrize(
    ("kind", "flat"), [("rot", False), ("ref", False), ("att", False), ("att", True)]
)
def test_filtered_ranks_follow_from_the_saved_weights(tmp_path, kind, flat):
    parts = write_triples(tmp_path)
    figures = run_example(
        "knowledge_graph", tmp_path, data=tmp_path, kind=kind, flat=flat, dimensions=8
    )
    fields = saved.load(tmp_path / "embedding.safetensors")
    w = {key[8:]: fields[key].astype(float) for key in fields if key.startswith("weights.")}

    def numbered(triples):
        entity, relation = fields["entities"].index, fields["relations"].index
        forwards = [(entity(h), relation(r), entity(t)) for h, r, t in triples]
        return forwards + [(t, r + 3, h) for h, r, t in forwards]

    known = set(numbered([triple for part in parts.values() for triple in part]))
    ranks = []
    for head, relation, tail in numbered(parts["test"]):
        scores = triple_scores(w, kind, flat, head, relation)
        ahead = np.flatnonzero(scores >= scores[tail])
        ranks.append(1 + sum((head, relation, other) not in known for other in ahead))
    assert figures["mrr"] == pytest.approx(np.mean(1 / np.array(ranks)))
    assert figures["hits_at_3"] == pytest.approx(np.mean(np.array(ranks) <= 3))
    assert figures["mrr"] > 0.5


def test_ref_h_and_att_h_score_as_their_paper_does(tmp_path):
    winnow("run", SPECS / "named_triple_models.wn", *flags(out=tmp_path))
    fields = saved.load(tmp_path / "scores.safetensors")
    w = {key[8:]: fields[key].astype(float) for key in fields if key.startswith("weights.")}
    for kind in ("ref", "att"):
        expected = [
            2 + w["head_bias"][3 * n] + triple_scores(w, kind, False, 3 * n, n) for n in range(4)
        ]
        assert_allclose(fields[kind], expected, atol=1e-4)


def test_bad_triples_are_refused(tmp_path):
    write_triples(tmp_path)
    assert "must be rot, ref or att" in refusal(
        "knowledge_graph", tmp_path, data=tmp_path, kind="RotH"
    )
    (tmp_path / "valid.tsv").write_text("a\tb\n")
    assert "a head, a relation and a tail" in refusal("knowledge_graph", tmp_path, data=tmp_path)


def test_distances_and_scores_are_exported(load, random):
    kernels = load("geometry_kernels")
    x, y = random.uniform(-0.3, 0.3, (2, 50, 4)).astype(np.float32)
    assert_allclose(kernels.distance(x, y, -2).result, ball_distances(x, y, 2), rtol=1e-5)

    shapes = {"entity": (70, 8), "tail_bias": 70, "bend": 3}
    shapes |= dict.fromkeys(["rotation", "first_shift", "last_shift"], (3, 8))
    w = {name: random.normal(0, 0.15, shape).astype(np.float32) for name, shape in shapes.items()}
    heads, relations = random.integers([[70], [3]], size=(2, 9), dtype=np.int32)
    w_all = w | {"reflection": w["rotation"], "context": w["rotation"]}
    expected = [
        triple_scores(w_all, "rot", False, *query) for query in zip(heads, relations, strict=True)
    ]
    assert_allclose(kernels.scores(heads, relations, *w.values()).result - 2, expected, atol=1e-4)


def test_a_score_that_is_nan_has_no_rank(tmp_path):
    write_triples(tmp_path)
    done = winnow("run", SPECS / "nan_scores.wn", *flags(data=tmp_path, out=tmp_path), status=1)
    assert "score is NaN" in done.stderr


def test_several_lookups_in_one_table_add_their_gradients(tmp_path, random):
    table = random.normal(size=(9, 5))
    few, many = random.integers(9, size=4), random.integers(9, size=(4, 3))
    lookups = "sum(t[few] ^ 2) + sum(t[i32(many)] ^ 2) + sum(t[8 - few] ^ 2)"
    results = {"gradient": f"gradient(fn(t) = {lookups}, table)"}
    expected = np.zeros_like(table)
    for rows in few, many, 8 - few:
        np.add.at(expected, rows, 2 * table[rows])
    computed = evaluate(tmp_path, results, table=table, few=few, many=many)
    np.testing.assert_allclose(computed["gradient"], expected, atol=1e-5)
