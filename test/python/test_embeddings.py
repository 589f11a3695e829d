"""Graphs and distances from files, the three ways to embed them, and the measures of each."""

from decimal import Decimal, localcontext

import numpy as np
import pytest
import saved
from graphs import (
    ball_distances,
    path_lengths,
    quality,
    random_tree,
    read_columns,
    refusal,
    run_example,
    write_rows,
)
from numpy.testing import assert_allclose
from programs import evaluate

CYCLE = [(node, (node + 1) % 24) for node in range(24)]


def write_edges(folder, edges, weights=None):
    if weights is None:
        return write_rows(folder / "edges.csv", [("src", "dst"), *edges])
    rows = [(*edge, weight) for edge, weight in zip(edges, weights, strict=True)]
    return write_rows(folder / "edges.csv", [("Source", "Target", "Weight"), *rows])


def exact_distances(path):
    """From the digits that were saved, in Python's decimals."""
    _, *columns = read_columns(path).values()
    points = np.array([[Decimal(cell) for cell in column] for column in columns]).T
    with localcontext(prec=len(columns[0][0]) + 10):
        rooms = 1 - (points * points).sum(1)
        cosines = 1 + 2 * ((points[:, None] - points) ** 2).sum(2) / np.outer(rooms, rooms)
    return np.vectorize(lambda z: float((z + (z * z - 1).sqrt()).ln()) if z > 1 else 0.0)(cosines)


def assert_quality(figures, embedded, lengths, edges, tolerance):
    for name, expected in quality(embedded, lengths, edges).items():
        assert figures[name] == pytest.approx(expected, rel=tolerance), name


@pytest.mark.parametrize(
    ("dimensions", "epsilon"), [(2, 0.1), (2, 1), (3, 0.3), (5, 0.1), (16, 0.1)]
)
def test_a_weighted_tree_keeps_its_bound_in_the_saved_digits(tmp_path, random, dimensions, epsilon):
    edges = random_tree(random, 24) + [(3, leaf) for leaf in range(24, 31)]
    weights = random.uniform(1, 3, len(edges))
    file = write_edges(tmp_path, edges, weights)
    figures = run_example(
        "tree_embedding", tmp_path, edges=file, dimensions=dimensions, epsilon=epsilon
    )
    embedded = exact_distances(tmp_path / "embedding.csv") / figures["scale"]
    assert_quality(figures, embedded, path_lengths(31, edges, weights), edges, 1e-9)
    assert figures["worst_distortion"] <= 1 + epsilon


def test_a_graph_is_judged_by_its_own_paths(tmp_path, random):
    edges = [*random_tree(random, 30), (5, 20), (7, 29), (11, 12)]
    file = write_edges(tmp_path, [*edges, (4, 4), edges[0][::-1]])
    figures = run_example("tree_embedding", tmp_path, edges=file)
    embedded = exact_distances(tmp_path / "embedding.csv") / figures["scale"]
    expected = quality(embedded, path_lengths(30, edges), edges)
    assert figures["average_distortion"] == pytest.approx(expected["average_distortion"])
    assert 0.9 < figures["map"] < 1


def test_names_are_kept_and_a_header_may_be_left_out_of_numbers(tmp_path):
    for rows, names in [
        ([("parent", "child"), ("cat", "Lion, big"), ("cat", "007")], ["007", "Lion, big", "cat"]),
        ([(10, 2), (2, 1)], ["1", "2", "10"]),
    ]:
        run_example("tree_embedding", tmp_path, edges=write_rows(tmp_path / "edges.csv", rows))
        assert read_columns(tmp_path / "embedding.csv")["node"] == names


def test_a_disconnected_graph_is_refused_or_cut_down_on_request(tmp_path):
    file = write_edges(tmp_path, ["ab", "xy", "yz"])
    assert "2 parts, and no path joins `a` to `x`" in refusal(
        "tree_embedding", tmp_path, edges=file
    )
    run_example("tree_embedding", tmp_path, edges=file, largest="true")
    assert read_columns(tmp_path / "embedding.csv")["node"] == ["x", "y", "z"]


@pytest.mark.parametrize(
    ("option", "contents", "message"),
    [
        (
            "edges",
            "src,dst,weight\na,b,1\nb,c,0\n",
            "row 3, column `weight` holds `0`, but a length",
        ),
        ("edges", "src,dst\na,b\nb,\n", "row 3, column `dst` is empty"),
        ("edges", "a,b\nb,c\n", "there is no column `src`"),
        ("edges", "0,1\n1,2\n2,3,4\n", "row 3 has 3 cells, but the table has 2"),
        ("edges", "src,dst\na,a\n", "only one node"),
        ("distances", "0,1,2\n1,0,1\n", "must be square"),
        ("distances", "0,1\n,0\n", "row 2, column 1 holds"),
        ("distances", "a,b\n0,1\n2,0\n", "from `a` to `b` is 1, but the way back is 2"),
        ("distances", "?,1,2\n1,0,1\n2,1,0\n", "could be names or distances"),
        ("distances", ",a,b\nb,0,1\na,1,0\n", "in the order of the columns"),
    ],
)
def test_bad_files_are_refused(tmp_path, option, contents, message):
    (tmp_path / "file.csv").write_text(contents)
    assert message in refusal("hyperbolic_mds", tmp_path, **{option: tmp_path / "file.csv"})


@pytest.mark.parametrize("scale", [0, 1])
def test_mds_recovers_hyperbolic_points(tmp_path, random, scale):
    points = random.uniform(-0.5, 0.5, (40, 3))
    lengths = ball_distances(points[:, None], points)
    file = write_rows(tmp_path / "distances.csv", lengths.tolist())
    figures = run_example("hyperbolic_mds", tmp_path, distances=file, dimensions=3, scale=scale)
    height, *rest = np.array(list(read_columns(tmp_path / "embedding.csv").values())[1:], float)
    found = np.transpose(rest / (1 + height))
    assert_allclose(ball_distances(found[:, None], found), lengths, atol=1e-9)
    assert figures["scale"] == 1
    assert figures["map"] is None


def test_collapsed_pairs_count(tmp_path):
    star = [(0, 1), (1, 2), (2, 3), (3, 4), (3, 5)]
    figures = run_example(
        "hyperbolic_mds", tmp_path, edges=write_edges(tmp_path, star), dimensions=1, scale=0.5
    )
    assert figures["collapsed_pairs"] == 2
    assert figures["average_distortion"] > 2 / 30


def test_a_learned_product_is_what_it_reports(tmp_path, random):
    edges = CYCLE + [(a + 23, b + 23) for a, b in random_tree(random, 20)]
    figures = run_example(
        "graph_embedding", tmp_path, edges=write_edges(tmp_path, edges), dimensions=7, steps=1500
    )
    fields = saved.load(tmp_path / "embedding.safetensors")
    assert [fields[f"signature.{part}"] for part in ("hyperbolic", "spherical", "flat")] == [
        1,
        1,
        1,
    ]
    ball, sphere, flat = np.split(fields["points"].astype(float), [3, 7], axis=1)
    chords = np.linalg.norm(sphere[:, None] - sphere, axis=2)
    parts = [
        ball_distances(ball[:, None], ball),
        2 * np.arcsin(np.minimum(chords / 2, 1)),
        flat - flat.T,
    ]
    embedded = np.linalg.norm(np.stack(parts, 2) * fields["scales"], axis=2)
    assert_quality(figures, embedded, path_lengths(43, edges), edges, 1e-2)
    assert figures["average_distortion"] < 0.04


@pytest.mark.parametrize("objective", ["absolute", "squared", "paper"])
def test_a_cycle_fits_a_sphere_but_not_a_plane(tmp_path, objective):
    def distortion(spherical):
        options = {"dimensions": 2, "hyperbolic": 0, "spherical": spherical, "objective": objective}
        file = write_edges(tmp_path, CYCLE)
        return run_example("graph_embedding", tmp_path, edges=file, **options)["average_distortion"]

    assert distortion(1) < 0.01 < 0.05 < distortion(0)


def test_a_matrix_of_distances_is_a_metric(tmp_path, random):
    points = random.normal(size=(9, 3))
    lengths = np.linalg.norm(points[:, None] - points, axis=-1)
    results = {
        "rows": "metric.from([7, 2])",
        "distortion": "[embedding_quality(flat, metric).average_distortion]",
    }
    prelude = "let metric = matrix_metric(lengths)\nlet flat = as_embedding(euclidean(2), shadow)"
    got = evaluate(tmp_path, results, prelude, lengths=lengths, shadow=points[:, :2])
    assert_allclose(got["rows"], lengths[[7, 2]], rtol=1e-6)
    apart = lengths > 0
    ratios = np.linalg.norm(points[:, None, :2] - points[:, :2], axis=-1)[apart] / lengths[apart]
    assert_allclose(got["distortion"], np.abs(ratios - 1).mean(), rtol=1e-5)
