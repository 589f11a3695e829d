"""`read_votes` and `read_gold`, on files as people save them."""

import gzip
import io
from pathlib import Path

import numpy as np
import pytest
import saved
from toolchain import SPECS, flags, winnow

LONG = "item,worker,label\n10,bob,spam\n007,bob,ham\n007,ann,spam\n10,ann,spam\n7,ann,ham\n"
LONG_VOTES = {
    ("007", "ann", "spam"),
    ("007", "bob", "ham"),
    ("7", "ann", "ham"),
    ("10", "ann", "spam"),
    ("10", "bob", "spam"),
}


def npy(array):
    file = io.BytesIO()
    np.save(file, array)
    return file.getvalue()


def matrix_of(read):
    """The votes as a matrix, whichever form they came in."""
    if read["wide"].shape[1] > 0:
        assert read["item"].size == 0
        return read["wide"]
    keys = list(zip(read["item"], read["source"], strict=True))
    assert keys == sorted(set(keys))
    assert np.all(read["label"] >= 0)
    matrix = np.full((len(read["wide"]), read["sources"]), -1)
    matrix[read["item"], read["source"]] = read["label"]
    return matrix


def named_votes(read):
    return {
        (read["item_names"][item], read["source_names"][source], read["class_names"][label])
        for (item, source), label in np.ndenumerate(matrix_of(read))
        if label >= 0
    }


@pytest.fixture
def read(tmp_path):
    """Gives what a spec read from these contents, or with `fails` its message."""

    def read(votes, gold=None, *, spec=SPECS / "read_votes.wn", fails=False, **options):
        for name, contents in {"votes": votes, "gold": gold}.items():
            if contents is not None:
                encoded = contents.encode() if isinstance(contents, str) else contents
                (tmp_path / name).write_bytes(encoded)
                options[name] = name
        done = winnow("run", spec, *flags(out=".", **options), status=int(fails), cwd=tmp_path)
        return done.stderr if fails else saved.load(tmp_path / "read.safetensors")

    return read


def test_long_files_are_sorted_whatever_the_order_of_rows(read):
    header, *rows = LONG.splitlines(keepends=True)
    for contents in LONG, "".join([header, *reversed(rows), rows[0], "7,bob,NA\n"]):
        votes = read(contents)
        assert votes["wide"].shape == (3, 0)
        assert votes["item_names"] == ["007", "7", "10"]
        assert (votes["source_names"], votes["class_names"]) == (["ann", "bob"], ["ham", "spam"])
        assert named_votes(votes) == LONG_VOTES


SAVED_FORMS = {
    "spreadsheet": "\ufeffSurvey;;\r\nExported;today;\r\n;;\r\n"
    + LONG.replace(",", ";").replace("\n", "\r\n;;\r\n"),
    "tabs": LONG.replace(",", "\t").replace("item\tworker", " Task ID\tANNOTATOR "),
    "padded": LONG.replace(",", " , ").replace("spam", "SPAM", 1).replace("\n", "\n\n  \n"),
    "quoted": "".join(f'"{row}","a\n,b"\n' for row in LONG.replace(",", '","').splitlines()),
    "trailing": LONG.replace("am\n", "am,\n"),
    "gzip": gzip.compress(LONG.encode()),
    "json": "".join(
        f'{{"label": "{label}", "source": "{source}", "id": "{item}"}}\n'
        for item, source, label in sorted(LONG_VOTES)
    ),
}


@pytest.mark.parametrize("form", SAVED_FORMS)
def test_other_forms_give_the_clean_result(read, form):
    assert named_votes(read(SAVED_FORMS[form])) == LONG_VOTES


def test_parquet(read):
    """pyarrow wrote it, with whole ids, labels as floats, a null and a column of lists."""
    votes = read((Path(__file__).parent / "Inputs" / "votes.parquet").read_bytes())
    assert votes["item_names"] == ["2", "7", "10"]
    assert matrix_of(votes).tolist() == [[2, 0], [-1, -1], [1, 1]]


@pytest.mark.parametrize(
    ("contents", "abstain", "items", "classes", "matrix"),
    [
        ("a,b\n0,-1\n,\n2.0,NA\n", "", "0 1", "0 1 2", [[0, -1], [2, -1]]),
        ("a,b\n0,\n,\n,1\n", "", "0 1 2", "0 1", [[0, -1], [-1, -1], [-1, 1]]),
        (",a,tweet_id,b\n0,1,09,3\n1,2,=8,1\n", "", "09 =8", "1 2 3", [[0, 2], [1, 0]]),
        ("a,b,id\nyes,Skip,x\nNo,-1,y\n", "skip", "x y", "No yes", [[1, -1], [0, -1]]),
        ("a,Gold,b\n0,1,0\n1,1,1\n", "", "0 1", "0 1", [[0, 0], [1, 1]]),
        ("a,b\n+1,0\n-1,1\n", "0", "0 1", "-1 1", [[1, -1], [0, 1]]),
    ],
)
def test_wide_tables(read, contents, abstain, items, classes, matrix):
    votes = read(contents, abstain=abstain)
    assert votes["source_names"] == ["a", "b"]
    assert (votes["item_names"], votes["class_names"]) == (items.split(), classes.split())
    assert matrix_of(votes).tolist() == matrix


@pytest.mark.parametrize("filled", [0.03, 0.5])
def test_large_matrices_in_every_format(read, random, filled):
    shape = (9000, 40)
    matrix = np.where(random.random(shape) < filled, random.integers(3, size=shape), -1)
    rows = [[f"s{source}" for source in range(shape[1])], *matrix.tolist()]
    for contents, abstain in [
        (npy(matrix.astype("i1")), ""),
        (npy(np.asfortranarray(matrix.astype(">i8"))), ""),
        (gzip.compress(npy(matrix.astype("u1")), 1), 255),
        (npy(matrix.astype("f4") + 1), 0),
        ("".join(",".join(map(str, row)) + "\n" for row in rows), ""),
    ]:
        votes = read(contents, abstain=abstain)
        assert votes["wide"].shape == (shape if filled > 0.1 else (shape[0], 0))
        assert (votes["sources"], votes["classes"], votes["item_names"][-1]) == (40, 3, "8999")
        np.testing.assert_array_equal(matrix_of(votes), matrix)


@pytest.mark.parametrize(
    ("votes", "gold", "abstain", "expected"),
    [
        (LONG, "Label;Item\nSpam;10\nham;99\n;7\nham;007\n", "", [0, -1, 1]),
        (LONG, "truth\n1\nNA\nham\n", "", [1, -1, 0]),
        ("id,a\n01,0\n02,1\n", "id,gold\n2,0\n", "", [-1, 0]),
        (npy([[1], [-1], [0]]), npy([-1, 1, 0]), 0, [0, 1, -1]),
        (LONG, None, "", [-1, -1, -1]),
    ],
    ids=["by item", "in order", "lost zeros", "signs", "none"],
)
def test_gold(read, votes, gold, abstain, expected):
    assert read(votes, gold, abstain=abstain)["gold"].tolist() == expected


REFUSALS = [
    ("Title\n\na,b\n0,1\n\n1,oops\n", None, "votes: row 6, column `b` holds `oops`, but other"),
    ("a,b\n0,0.5\n", None, "row 2, column `b` holds `0.5`, but a class is a name or a whole"),
    ("a,b\n0,1\n1\n0,0\n", None, "row 3 has 1 cell, but the header, in row 1, has 2"),
    ('a,b\n0,1\n1,"0\n0,0\n', None, "row 3 opens a quote that is never closed"),
    ("0,5,1\n0,6,0\n", None, "row 1 holds only numbers"),
    ("a,a\n0,1\n", None, "more than one column is called `a`"),
    ("item,a\nx,0\nx,1\n", None, "row 3, column `item` repeats the item `x`"),
    ("item,worker,stars\n0,0,1\n", None, "there is no column `label`; the table has `item`"),
    ("a,b\n", None, "the table has no rows"),
    ("a,b\ncat,cat\n", None, "the labels name 1 of at least 2 classes"),
    (b"a,b\n0,1\ncaf\xe9,1\n", None, "line 3 is not valid UTF-8"),
    (b"PAR1 and no more", None, "the table cannot be read"),
    (npy([[0, 1], [-7, 0]]), None, "row 1, column 0 holds -7, which is not a class"),
    (npy([[0, 1], [1, 0]])[:-9], None, "the file is truncated"),
    (LONG, "item,label\n7,eggs\n", "gold: row 2, column `label` holds `eggs`, which is not a"),
    (LONG, "item,label\n7,ham\n7,spam\n", "gives the item `7` a second, different label"),
    (LONG, "item,label\nx,ham\n", "none of its items, such as `x`, is among those to be labelled"),
    (LONG, "label\nham\n", "there are 1 labels for 3 items"),
    (LONG, "label\n-1\n1\n1\n", "give `abstain: 0` if the labels are -1 and +1"),
]


@pytest.mark.parametrize(("votes", "gold", "message"), REFUSALS, ids=range(len(REFUSALS)))
def test_refusals(read, votes, gold, message):
    assert message in read(votes, gold, fails=True)


def test_the_classes_of_the_spec(read, tmp_path):
    spec = tmp_path / "named.wn"
    spec.write_text('classes spam, "not spam", eggs\n' + (SPECS / "read_votes.wn").read_text())
    votes = read("a,b\nNot_Spam,0\n2,SPAM\n", spec=spec)
    assert votes["class_names"] == ["spam", "not spam", "eggs"]
    assert matrix_of(votes).tolist() == [[1, 0], [2, 0]]
    assert "row 2, column `b` holds `3`, which is not" in read("a,b\n0,3\n", spec=spec, fails=True)


def test_new_votes_take_the_order_of_known_ones(read, tmp_path):
    spec = tmp_path / "like.wn"
    spec.write_text(
        """param votes: text
        let known = { source_names: ["cy", "bob", "ann"], class_names: ["spam", "ham"] }
        write read_votes(votes, like: known) to "read.safetensors"
        """
    )
    assert matrix_of(read(LONG, spec=spec)).tolist() == [[-1, 1, 0], [-1, -1, 1], [-1, 0, 0]]
    assert matrix_of(read("Ann,cy\nham,spam\n", spec=spec)).tolist() == [[0, -1, 1]]
    for contents, message in [
        (LONG + "7,dan,ham\n", "row 7, column `worker` has the source `dan`, which is unknown"),
        ("ann,cy\nham,eggs\n", "holds `eggs`, which is not a class; the classes are `spam`, `ham`"),
        (npy([[0, 1]]), "the file has 2 sources, but 3 are expected"),
    ]:
        assert message in read(contents, spec=spec, fails=True)
