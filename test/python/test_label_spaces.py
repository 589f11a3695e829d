"""In every space, the model recovers its sources, and beats the plain centre."""

import numpy as np
import pytest
import simulated_labels as simulated
from simulated_votes import real_data, run_spec
from toolchain import EXAMPLES, SPECS

FOLDER = EXAMPLES / "label_spaces"
for_every_space = pytest.mark.parametrize("space", simulated.SPACES, ids=lambda f: f.__name__)


def features(random, rows):
    return random.normal(size=(rows, simulated.FEATURES))


def label(name, folder, **options):
    result = run_spec(FOLDER / f"{name}.wn", folder, **options)
    result.labels, result.plain = np.load(folder / "labels.npy"), np.load(folder / "plain.npy")
    return result


def label_simulation(space, simulation, folder):
    return label(space.__name__, folder, votes=simulation.votes, **simulation.options)


def thetas_of(space, simulation):
    if space is not simulated.trees:
        return simulation.thetas
    # A tree's theta is that of one word, which has three wrong heads.
    right = np.sum(simulation.votes == simulation.truth[:, None], 0) / np.sum(
        simulation.votes >= 0, 0
    )
    return np.log(3 * right / (1 - right))


@for_every_space
def test_thetas_are_recovered_and_beat_equal_weights(space, random, tmp_path):
    errors = []
    for rows in (100, 8000):
        simulation = space(random, features(random, rows))
        result = label_simulation(space, simulation, tmp_path)
        errors.append(np.sqrt(np.mean(np.log(result.theta / thetas_of(space, simulation)) ** 2)))
    assert errors[1] < min(errors[0] / 2, 0.07)
    weighted, plain = (
        simulation.distance(y, simulation.truth) for y in (result.labels, result.plain)
    )
    assert weighted.mean() < 0.8 * plain.mean()


@for_every_space
def test_copies_of_a_poor_source_do_not_take_over(space, random, tmp_path):
    simulation = space(random, features(random, 3000))
    without = simulation.distance(
        label_simulation(space, simulation, tmp_path).labels, simulation.truth
    )
    simulation.votes = simulation.votes[:, [*range(7), *[6] * 9]]
    labels = label_simulation(space, simulation, tmp_path).labels
    assert simulation.distance(labels, simulation.truth).mean() < 1.15 * without.mean()


def test_3000_sources_are_weighed_and_their_copies_count_once(random, tmp_path):
    thetas = np.append(random.choice([0.2, 2], 1999), 0.2)
    hours = np.arange(24)
    distances = np.minimum((hours - hours[:, None]) % 24, (hours[:, None] - hours) % 24)
    truth = random.integers(24, size=4000)
    item, source = np.nonzero(random.random((4000, 2000)) < [*[0.004] * 1999, 0.5])
    odds = np.exp(-thetas[source, None] * distances[truth[item]])
    votes = np.full((4000, 2000), -1, np.int8)
    votes[item, source] = simulated.draw(random, odds / odds.sum(1, keepdims=True))

    def error_with(weights):
        costs = np.zeros((4000, 24))
        np.add.at(costs, item, weights[source, None] * distances[votes[item, source]])
        return distances[costs.argmin(1), truth].mean()

    copied = np.hstack([votes, np.repeat(votes[:, -1:], 1000, axis=1)])
    result = label("own_finite", tmp_path, votes=copied)
    assert np.median(np.abs(np.log(result.theta[:2000] / thetas))) < 0.35
    error = distances[result.labels, truth].mean()
    assert error < 2 * error_with(thetas)
    assert error < 0.85 * error_with(np.ones(2000))


def predict(space, folder, x, labels, test_x):
    """Trains the end model that suits the space."""
    if space is simulated.trees:
        x, test_x = (np.kron(rows, np.eye(4)) for rows in (x, test_x))
    spec, option = {
        simulated.vectors: (FOLDER / "regression.wn", "targets"),
        simulated.own_continuous: (FOLDER / "regression.wn", "targets"),
        simulated.graphs: (FOLDER / "regression.wn", "targets"),
        simulated.rankings: (FOLDER / "learning_to_rank.wn", "orders"),
        simulated.points: (FOLDER / "geodesic_regression.wn", "points"),
    }.get(space, (SPECS / "classifier.wn", "targets"))
    run_spec(spec, folder, features=x, test_features=test_x, **{option: labels})
    predictions = np.load(folder / "predictions.npy")
    return predictions > 0.5 if space is simulated.graphs else predictions


@for_every_space
def test_the_end_model_learns_more_from_the_weighted_centre(space, random, tmp_path):
    test_x = features(random, 2000)
    test, errors = space(random, test_x), np.zeros(2)
    for _ in range(4):
        x = features(random, 500)
        result = label_simulation(space, space(random, x), tmp_path)
        predictions = (
            predict(space, tmp_path, x, y, test_x) for y in (result.labels, result.plain)
        )
        errors += [test.distance(y, test.truth).mean() for y in predictions]
    assert errors[0] < 0.97 * errors[1]


def test_partial_rankings_are_judged_on_the_pairs_that_they_have(random, tmp_path):
    simulation = simulated.rankings(random, features(random, 12_000))
    votes = simulation.votes
    votes[votes == random.integers(6, size=(*votes.shape[:2], 1))] = -1
    votes = np.take_along_axis(votes, np.argsort(votes < 0, -1, stable=True), -1)
    result = label("rankings", tmp_path, votes=votes)
    np.testing.assert_allclose(result.theta, simulation.thetas, rtol=0.15)


def test_sources_that_take_turns_are_all_sampled(random, tmp_path):
    simulation = simulated.own_finite(random, features(random, 30_000))
    simulation.votes[::2, 0] = simulation.votes[1::2, 1] = -1
    result = label_simulation(simulated.own_finite, simulation, tmp_path)
    np.testing.assert_allclose(result.theta, simulation.thetas, rtol=0.25)


def test_points_of_a_product(random, tmp_path):
    rows, deviations = 4000, 0.04 * simulated.SPREADS
    truth = np.hstack(
        [simulated.from_origin(features(random, rows)[:, :2]), features(random, rows)[:, :2]]
    )
    noise = deviations[:, None] * random.normal(size=(rows, len(deviations), 4))
    ball = simulated.mobius(truth[:, None, :2], simulated.from_origin(noise[..., :2]))
    angle, line = (truth[:, None, 2:] + noise[..., 2:]).transpose(2, 0, 1)
    votes = np.dstack([ball, np.cos(angle), np.sin(angle), line])
    result = label("points", tmp_path, votes=votes, spherical=1, flat=1)
    np.testing.assert_allclose(result.theta, 1 / (2 * deviations**2), rtol=0.2)
    shares = np.array(result.theta) / np.sum(result.theta)
    np.testing.assert_allclose(result.labels[:, 4], line @ shares, atol=2e-3)
    np.testing.assert_allclose(np.hypot(*result.labels[:, 2:4].T), 1, atol=1e-5)


def test_a_point_off_the_manifold_is_named(random, tmp_path):
    votes = simulated.points(random, features(random, 50)).votes
    votes[17, 3] = [0.8, 0.7]
    notes = run_spec(FOLDER / "points.wn", tmp_path, status=1, votes=votes).notes
    assert "source 3 on the row of item 17 is not a point of the space" in notes


def test_city_blocks_give_the_weighted_median(random, tmp_path):
    simulation = simulated.own_continuous(random, features(random, 300))
    result = label_simulation(simulated.own_continuous, simulation, tmp_path)

    def costs(candidates):
        gaps = np.nan_to_num(np.abs(candidates[:, :, None] - simulation.votes[:, None]))
        return np.einsum("ncmd,m->ncd", gaps, result.theta)

    best = costs(np.nan_to_num(simulation.votes)).min(1)
    np.testing.assert_allclose(costs(result.labels[:, None])[:, 0], best, atol=0.02)


def test_a_slanting_valley_is_followed_to_its_end(random, tmp_path):
    """Along the axes that `slant` gives, the distance is city blocks and the centre a median."""
    slant = np.linalg.qr(random.normal(size=(5, 5)))[0] * np.geomspace(1, 30, 5)
    slanted = random.laplace(size=(100, 7, 5))
    (spec := tmp_path / "valley.wn").write_text("""
        param votes: text; param slant: text
        let turn = read_matrix(slant)
        let space = continuous_space(fn(a, b) = sum(abs(matmul(a - b, turn))))
        write plain_centre(space, read_real_ballots(votes)) to out / "centres.npy"
    """)
    run_spec(spec, tmp_path, votes=slanted @ np.linalg.inv(slant), slant=slant)
    centres = np.load(tmp_path / "centres.npy")
    np.testing.assert_allclose(centres @ slant, np.median(slanted, 1), atol=0.01)


def test_votes_on_any_scale_reach_their_median(random, tmp_path):
    votes = random.normal(size=(300, 7, 2)).astype(np.float32)
    votes[0] *= 1e6
    votes[1, 0] = 1e6
    plain = label("own_continuous", tmp_path, votes=votes).plain
    np.testing.assert_allclose(plain, np.median(votes, 1), rtol=0.01, atol=0.01)


@pytest.mark.parametrize(("space", "kind"), [("graphs", int), ("own_continuous", float)])
def test_sources_that_never_differ_are_believed(space, kind, tmp_path):
    truth = np.array([[0, 1], [1, 1], [0, 0]], kind)
    labels = label(space, tmp_path, votes=np.repeat(truth[:, None], 5, axis=1)).labels
    np.testing.assert_allclose(labels, truth, atol=1e-6)


def test_sparse_graphs_keep_the_edges_that_most_sources_miss(random, tmp_path):
    truth = random.random((500, 1, 8, 8)) < 0.1
    votes = random.random((500, 7, 8, 8)) < np.where(truth, 0.45, 0.02)
    result = label("graphs", tmp_path, votes=votes)
    wrong = [np.mean(y != truth.reshape(500, -1)) for y in (result.labels, result.plain)]
    assert wrong[0] < wrong[1] / 3


@pytest.mark.parametrize(("sources", "most"), [([2, 3, 7, 10, 11, 12], 0.082), (slice(None), 0.15)])
def test_movie_rankings(sources, most, tmp_path):
    folder = real_data("structured/movie-rankings")
    labels = label("rankings", tmp_path, votes=np.load(folder / "votes.npy")[:, sources]).labels
    assert simulated.kendall(labels, np.load(folder / "gold.npy")).mean() / 10 <= most


def test_english_parses(tmp_path):
    folder = real_data("structured/parses-english")
    votes, offsets = np.load(folder / "head_votes.npy"), np.load(folder / "offsets.npy")
    heads = label("trees", tmp_path, votes=votes, offsets=offsets).labels
    assert all(simulated.is_tree(sentence) for sentence in np.split(heads, offsets[1:-1]))
    voted = np.any(votes >= 0, axis=1)
    assert np.mean((heads == np.load(folder / "head_gold.npy"))[voted]) >= 0.903
