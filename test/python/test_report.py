"""report.html, as a browser shows it."""

import csv
import html
import json
import re
import shutil
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from numpy.testing import assert_allclose
from toolchain import SPECS, execute, flags, winnow

INSPECTOR = Path(__file__).parent / "Inputs" / "inspect.html"
BROWSER = [
    "chromium-headless-shell",
    "--no-sandbox",  # It refuses to run as root otherwise.
    "--disable-gpu",
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--allow-file-access-from-files",
]
NAMES = ["<img src=x>", "a&amp;'\"{}", "</td></svg><script>document.write(1)</script>", "naïve 猫"]
CAPTION = "' onclick='x <!-- </style>"
POINTS = np.array([[0.5, 0.1], [-0.25, 0.6], [-0.5, -0.5], [0.125, -0.8]])


def run(folder, names, points, **options):
    with (folder / "rows.csv").open("w", newline="") as file:
        csv.writer(file).writerows([("name", "x", "y"), *zip(names, *points.T, strict=True)])
    winnow("run", SPECS / "report.wn", *flags(table=folder / "rows.csv", out=folder, **options))
    inspector = Path(shutil.copy(INSPECTOR, folder)).as_uri()
    dom = execute(*BROWSER, f"--user-data-dir={folder}/profile", "--dump-dom", inspector).stdout
    page = json.loads(html.unescape(re.search(r'<pre id="found">(.*?)</pre>', dom, re.S)[1]))
    views = {name: SimpleNamespace(**view) for name, view in page.pop("views").items()}
    return SimpleNamespace(**page, **views, folder=folder)


@pytest.fixture(scope="module")
def page(tmp_path_factory):
    return run(tmp_path_factory.mktemp("report"), NAMES, POINTS, caption=CAPTION)


def test_text_stays_text(page):
    assert page.about == "Every view, with <b>markup</b> in its text & no wish to be bold."
    assert page.tiles["first name"] == NAMES[0]
    assert page.options["--caption"] == page.bars.caption == page.disk.caption == CAPTION
    assert [row[0] for row in page.bars.rows] == page.disk.tooltips == NAMES
    assert {CAPTION, *NAMES[:2]} <= set(page.lines.labels)
    assert set(NAMES[:2]) <= set(page.noise_matrix.labels)


def test_it_runs_nothing_and_refers_to_nothing(page):
    assert not {"script", "img", "link", "a", "iframe", "object"} & set(page.tags)
    assert not [name for name in page.attributes if re.match("on|src|.*href", name)]
    assert not re.search(r"url\(|@import", (page.folder / "report.html").read_text())


def test_it_fits_a_wide_screen_and_a_narrow_one(page):
    assert page.overflow == [0, 0]


def test_figures_are_on_the_page_and_in_the_metrics(page):
    assert page.tiles["third"] == "0.3333"
    metrics = json.loads((page.folder / "metrics.json").read_text())
    assert metrics["noise_matrix"] == [[0.75, 0.25], [0, 1]]
    assert not {"bars", "suspects", "disk"} & metrics.keys()


def test_the_keep_rate_is_drawn_against_its_axis(page):
    [path] = page.keep.paths
    ticks = sorted((level, float(label)) for label, level in page.keep.ticks.items())
    heights = np.interp(np.array(path)[:, 1], *zip(*ticks, strict=True))
    assert_allclose(heights, [1, 0.9, 0.8, 0.7, 0.6], atol=1e-3)
    assert page.loss.paths


def test_bars_and_shades_follow_their_values(page):
    assert_allclose(np.array(page.bars.bars) / page.bars.bars[0], [1, 0.5, 1, 0.25], atol=0.01)
    assert_allclose(np.square(page.noise_matrix.shades), [0.75, 0.25, 1], atol=0.01)
    assert page.noise_matrix.tooltips[1] == f"{NAMES[0]}, {NAMES[1]}: 0.25"


def test_a_listing_has_the_lowest_rows_in_order(page):
    assert page.suspects.rows == [
        [NAMES[2], "-0.5", "yes"],
        [NAMES[1], "-0.25", "yes"],
        [NAMES[3], "0.125", "no"],
    ]
    assert page.suspects.notes == "3 of 4 rows."


def distance(a, b):
    return np.arccosh(1 + 2 * np.sum((a - b) ** 2) / ((1 - a @ a) * (1 - b @ b)))


def test_links_on_the_disk_are_geodesics(page):
    to_disk = np.array([1, -1]) / page.disk.radius
    assert_allclose(page.disk.dots * to_disk, POINTS, atol=1e-4)
    links = list(zip(POINTS, np.roll(POINTS, -1, 0), strict=True))
    for point in page.disk.paths[0] * to_disk:
        assert (
            min(distance(a, point) + distance(point, b) - distance(a, b) for a, b in links) < 1e-4
        )


def test_large_data_make_a_small_page_that_says_what_it_leaves_out(tmp_path, random):
    points = random.uniform(-0.7, 0.7, (100_000, 2))
    points[0] = 2
    names = ["long" * 10_000, *map(str, range(1, len(points)))]
    page = run(tmp_path, names, points, side=3000)
    assert (tmp_path / "report.html").stat().st_size < 1e6
    assert page.overflow == [0, 0]
    assert [row[0] for row in page.suspects.rows] == list(map(str, points[:, 0].argsort()[:3]))
    assert page.bars.notes == "50 of 100,000 rows."
    assert re.match(r"2,000 of 100,000 points.*outside the unit ball: 1\.", page.disk.notes)
    assert "The matrix is 3,000" in page.large.notes
    assert page.large.shades.count(1) == 48
