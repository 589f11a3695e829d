"""examples/ratings.wn weighs sources with their own bias, scale and noise."""

import numpy as np
import pytest
from simulated_votes import read_csv, real_data, run_spec
from toolchain import EXAMPLES

SPEC = EXAMPLES / "ratings.wn"


def column(rows, name):
    return np.array([float(row[name]) for row in rows])


def rate(folder, votes, **options):
    result = run_spec(SPEC, folder, votes=votes, **options)
    rows = read_csv(folder / "labels.csv")
    result.items, result.values = [row["item"] for row in rows], column(rows, "value")
    result.sources = read_csv(folder / "sources.csv")
    return result


def long_table(items, sources, values):
    rows = zip(items, sources, values, strict=True)
    return "item,source,value\n" + "".join(f"{a},{b},{c}\n" for a, b, c in rows)


def rmse(a, b):
    return np.sqrt(np.mean((a - b) ** 2))


@pytest.mark.parametrize(
    ("items", "workers", "each"), [(500, 10, 10), (2000, 200, 5), (20_000, 3000, 5)]
)
def test_a_crowd_with_biases_and_noises(items, workers, each, random, tmp_path):
    truth = random.normal(50, 10, items)
    biases, noises = random.normal(0, 10, workers), np.exp(random.uniform(0.5, 3, workers))
    biases -= biases.mean()
    item = np.repeat(np.arange(items), each)
    worker = (
        np.cumsum(random.integers(1, workers // each + 1, (items, each)), 1).ravel() + item
    ) % workers
    values = truth[item] + biases[worker] + noises[worker] * random.normal(size=len(item))
    result = rate(tmp_path, long_table(item, worker, values))
    plain = values.reshape(items, each).mean(1)
    assert rmse(result.values, truth) < 0.55 * rmse(plain, truth)


def test_biases_scales_and_noises_are_recovered(random, tmp_path):
    truth = random.normal(6, 2, 8000)
    biases, scales = np.array([0, 1e6, -3, 40, 0]), np.array([1, 300, 0.01, -2, 0])
    noises = np.array([1, 600, 0.02, 3, 1])
    votes = biases + scales * truth[:, None] + noises * random.normal(size=(8000, 5))
    result = rate(tmp_path, votes, mean=6, variance=4)
    np.testing.assert_allclose(column(result.sources, "noise"), noises, rtol=0.06)
    assert np.all(np.abs(column(result.sources, "scale") - scales) < 0.04 * noises)
    assert np.all(np.abs(column(result.sources, "bias") - biases) < 0.25 * noises)
    best = (np.sum((votes - biases) * scales / noises**2, 1) + 6 / 4) / (
        np.sum((scales / noises) ** 2) + 1 / 4
    )
    assert rmse(result.values, best) < 0.05


def test_sources_that_share_their_errors_share_their_say(random, tmp_path):
    truth, common = random.normal(size=(2, 5000, 1))
    votes = (
        truth
        + random.normal(size=(5000, 9)) * ([0.5] * 4 + [0.8] * 5)
        + common * ([1.2] * 4 + [0] * 5)
    )
    result = rate(tmp_path, votes, variance=1)
    assert list(column(result.sources, "share") < 0.5) == [True] * 4 + [False] * 5
    assert rmse(result.values, truth[:, 0]) < 0.35


@pytest.mark.parametrize(
    "votes",
    [
        np.array([[3.0], [5.0], [10.0]]),
        np.array([[2.0, 2.0], [5.0, 5.0], [11.0, 11.0]]),
        np.array([[7.0, 7.0, 7.0]] * 4),
        np.array([[1.0, 1.0, 1.0], [2.0, 2.0, 2.0], [6.0, 6.0, 6.0]]),
        np.array([[4.0, np.nan], [np.nan, 9.0]]),
        np.array([[4.0]]),
    ],
)
def test_votes_that_agree_or_stand_alone_are_kept(votes, tmp_path):
    np.testing.assert_allclose(rate(tmp_path, votes).values, np.nanmean(votes, 1), rtol=0.02)


def test_many_sources_on_two_items_do_not_run_away(random, tmp_path):
    for _ in range(10):
        votes = np.array([[-1], [1]]) + np.exp(random.uniform(-6, 1, 30)) * random.normal(
            size=(2, 30)
        )
        votes[random.random(votes.shape) < 0.5] = np.nan
        values = rate(tmp_path, votes).values
        assert -2 < values[0] < values[1] < 2


def test_a_constant_source_changes_no_order(random, tmp_path):
    votes = random.normal(size=(1000, 1)) + 0.5 * random.normal(size=(1000, 4))
    without = rate(tmp_path, votes, variance=1).values
    with_constant = rate(tmp_path, np.insert(votes, 1, 3, axis=1), variance=1).values
    assert rmse(with_constant, without) < 0.02


def test_where_weights_do_not_help_they_do_no_harm(tmp_path):
    folder = real_data("structured/affect-ratings")
    result = rate(tmp_path, folder / "votes.csv", gold=folder / "gold.csv")
    assert result.plain_rmse == pytest.approx(17.84, abs=0.01)
    assert result.rmse < 1.01 * result.plain_rmse


def test_movie_ratings(tmp_path):
    folder = real_data("structured/movie-ratings")
    result = rate(tmp_path, folder / "votes.csv", mean=6.2403, variance=0.7002)
    assert rmse(result.values, column(read_csv(folder / "gold.csv"), "value")) <= 0.279


@pytest.fixture
def matrix(random):
    votes = np.round(random.normal(5, 2, (60, 1)) + random.normal(size=(60, 4)), 1)
    votes[random.random(votes.shape) < 0.1] = np.nan
    return votes


def as_files(votes):
    cells = [(n, m, value) for (n, m), value in np.ndenumerate(votes)]
    known = [cell for cell in cells if cell[2] == cell[2]]

    def wide(header, name):
        rows = (
            ",".join([name(n), *map(str, row)]).replace("nan", "") for n, row in enumerate(votes)
        )
        return "\n".join([header, *rows, ""])

    return {
        "long": long_table(*zip(*known, strict=True)),
        "shuffled and repeated": long_table(*zip(*known[::-1], known[3], strict=True)),
        "with NA": long_table(*zip(*cells, strict=True)).replace("nan", "NA"),
        "other names": "Ratings of 2026\n\nUser ID;when;movieId;Rating\r\n"
        + "".join(
            f"{m};noon;{n};{str(value).replace('.', ',')}\r\n;;;\r\n" for n, m, value in known
        ),
        "wide": wide("item,a,b,c,d", str),
        "wide with titles": wide("film,a,b,c,d", "Film {}".format),
        "wide with a count": wide("no,a,b,c,d", lambda n: str(n + 1)),
    }


def test_every_layout_gives_the_same_values(matrix, tmp_path):
    expected = rate(tmp_path, matrix).values
    for name, text in as_files(matrix).items():
        np.testing.assert_allclose(rate(tmp_path, text).values, expected, rtol=1e-5, err_msg=name)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            "item,source,value\n1,a,3\n2,a,high\n",
            "row 3, column `value` holds `high`, which is not a number",
        ),
        (
            "item,source,x,y\n1,a,3,4\n",
            "each vote has 2 numbers; call the column of ratings `value`",
        ),
        ("item,source,value\n1,a,NA\n", "the file holds no vote"),
        ("item,a,b\n1,3,4\n1,4,4\n", "repeats the item `1`"),
    ],
)
def test_a_bad_file_is_explained(text, message, tmp_path):
    assert message in run_spec(SPEC, tmp_path, status=1, votes=text).notes
