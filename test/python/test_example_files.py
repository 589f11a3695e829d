"""Features, labels and probabilities, as people have them, give the clean files' result."""

import csv
import gzip
import io
import json

import numpy as np
import pytest
import saved
from toolchain import EXAMPLES, flags, winnow

READ = """
param features: text
param labels: text
let file = read_examples(features, labels)
write {
  x: file.x, ids: file.ids, features: file.feature_names, labels: file.class_names[file.y]
} to out / "read.safetensors"
"""
TRAIN = """
param table: text
data pets = read_examples(table)
let parts = split(pets, held_out: 0.25)
model m = linear()
train m on parts.train for 20 epochs { minimize cross_entropy; optimizer sgd(rate: 1) }
let held = parts.validation
print held.class_names, held.feature_names, size(held.ids), accuracy(m, held)
"""
NAMED = """
classes ham, spam
param labels: text
param edges: text
let graph = read_edges(edges)
print read_labels(labels), graph.names[graph.src], graph.names[graph.dst], graph.weight
"""
X = [[0.5, 1.25], [-2, 3.125], [4, 0]]
NUMBERS = "0.5,1.25\n-2,3.125\n4,0\n"
PETS, IDS, ROWS = ["cat", "dog", "cat"], ["007", "b", "a 1"], ["0", "1", "2"]
TABLE = "id,a,b,label\n007,0.5,1.25,cat\nb,-2,3.125,dog\na 1,4,0,cat\n"


def npy(array, **options):
    np.save(file := io.BytesIO(), np.array(array, **options))
    return file.getvalue()


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("example_files")
    (folder / "read.wn").write_text(READ)
    (folder / "named.wn").write_text(NAMED)
    return folder


def as_file(path, contents):
    path.write_bytes(contents.encode() if isinstance(contents, str) else contents)
    return path


def read_paths(folder, features, labels, status=0):
    options = flags(features=features, labels=labels, out=folder)
    said = winnow("run", folder / "read.wn", *options, status=status).stderr
    return said if status else saved.load(folder / "read.safetensors")


def read(folder, features, labels=None, status=0):
    path = as_file(folder / "x", features)
    return read_paths(folder, path, as_file(folder / "y", labels) if labels else path, status)


def as_json_lines(x):
    return "".join(json.dumps({"a": a, "b": b, "y": n % 2}) + "\n" for n, (a, b) in enumerate(x))


def test_long_tables(folder):
    """Plain columns are read in runs of rows, and a column with an odd cell by itself."""
    x = [[row / 8, -row] for row in range(20_000)]
    np.testing.assert_array_equal(read(folder, as_json_lines(x))["x"], x)
    rows = [f"{a};{b};{b % 2}\n" for a, b in x]
    rows[-4] = rows[-4].replace(".", ",")
    np.testing.assert_array_equal(read(folder, "a;b;label\n" + "".join(rows))["x"], x)


@pytest.mark.parametrize(("cell", "fault"), [(None, "has no value"), (1e300, "does not fit")])
def test_a_bad_number_in_a_typed_table_is_located(folder, cell, fault):
    x = [[0.5, 1]] * 700 + [[cell, 1], [0.5, 1]]
    said = read(folder, as_json_lines(x), status=1)
    assert "row 701, column `a`" in said
    assert fault in said


@pytest.mark.parametrize(
    "table",
    [
        TABLE,
        gzip.compress(TABLE.encode()),
        "\ufeffPets;;;\r\n;;;\r\n ID ;a;b;Label\r\n007;0,5;1,25;cat\r\nb;-2;3,125; DOG\r\n;;;\r\n"
        '"a 1";4;0;Cat\r\nb;-2;3,125;dog\r\n',
        ",y,a,pet_id,b\n0,cat,0.5,007,1.25\n1,dog,-2,b,3.125\n2,cat,4,a 1,0\n",
        "name\ta\tb\tclass\tgold\n007x\t0.5\t1.25\tcat\tdog\nb\t-2\t3.125\tdog\tdog\n"
        "a 1\t4\t0\tcat\tdog\n",
        "a, id, b, label\n0.5, 007, 1.25, cat\n-2, b, 3.125, dog\n4, a 1, 0, cat\n",
    ],
    ids=["clean", "gzipped", "spreadsheet", "pandas", "names", "padded"],
)
def test_one_table(folder, table):
    found = read(folder, table)
    np.testing.assert_array_equal(found["x"][:3], X)
    assert [name.removesuffix("x") for name in found["ids"][:3]] == IDS
    assert (found["features"], found["labels"][:3]) == (["a", "b"], PETS)


def test_examples_are_data_to_split_and_train_on(folder):
    rows = [f"r{n},{n % 2 * 2 - 1},0,1,{['cat', 'dog'][n % 2]}\n" for n in range(20)]
    table = as_file(folder / "pets.csv", "id,a,b,c,label\n" + "".join(rows))
    spec = as_file(folder / "train.wn", TRAIN)
    said = winnow("run", spec, *flags(table=table, out=folder)).stdout
    assert said == '["cat", "dog"] ["a", "b", "c"] 5 1\n'


def test_labels_beside_features_with_spaces_between(folder):
    found = read(folder, "a b label\n0.5 1.25 cat\n-2 3.125 dog\n4 0 cat\n")
    np.testing.assert_array_equal(found["x"], X)
    assert found["labels"] == PETS


@pytest.mark.parametrize(
    "features",
    [
        NUMBERS,
        "0,1\n" + NUMBERS,
        "x,y\n" + NUMBERS,
        " 5e-1  1.25\n-2    3.125 \n 4    0\n",
        npy(X, dtype=">f2", order="F"),
        npy(X, dtype=np.longdouble),
    ],
    ids=["bare", "pandas", "y", "spaces", "halves", "long"],
)
def test_features_alone(folder, features):
    found = read(folder, features, npy([0, 1, 0]))
    np.testing.assert_array_equal(found["x"], X)
    assert found["ids"] == ROWS


@pytest.mark.parametrize(
    ("labels", "expected"),
    [
        ("cat\ndog\ncat\n", PETS),
        ("pet\ncat\ndog\ncat\n", PETS),
        ("item,pet\nzebra,dog\na 1,cat\n7,cat\nb,dog\n", PETS),
        ("0\n1\n2\n1\n", ["1", "2", "1"]),
        ("label\nnot spam\nspam\nnot spam\n", ["not spam", "spam", "not spam"]),
        (npy([1.0, 3.0, 2.0]), ["1", "3", "2"]),
        (npy(["été", "x", "été"], dtype=">U3"), ["été", "x", "été"]),
        (npy([b"cat", b"dog", b"cat"]), PETS),
    ],
    ids=["bare", "headed", "by id", "pandas", "spaces", "from 1", "text", "bytes"],
)
def test_labels_alone(folder, labels, expected):
    assert read(folder, TABLE, labels)["labels"] == expected


@pytest.mark.parametrize(
    ("features", "labels", "message"),
    [
        (TABLE.replace("-2", "NA"), None, "x: row 3, column `a` has no value"),
        (TABLE.replace("-2", "big"), None, "row 3, column `a` holds `big`, which is not a number"),
        (TABLE.replace("-2", "1e99"), None, "holds `1e99`, which does not fit in 32 bits"),
        (TABLE.replace("dog", ""), None, "row 3, column `label` holds nothing, but each example"),
        ("a;b\n1,234;5\n", "cat\n", "`1,234`, whose comma may mark decimals or thousands"),
        (TABLE + "Total,2.5,4.375,\n", None, "row 5, column `id` starts a row of totals"),
        ("1,NA\n2,3\n", "cat\n", "x: row 1, column 2 has no value"),
        ("a,0.5\nb,1\nc,2\nd,3\n", "cat\n", "holds `b`, which is not a number"),
        ("a,b\n1,2\n", None, "there is no column `label`; the table has `a`, `b`"),
        (TABLE, "id,label\nb,cat\n007,dog\n", "y: there is no label for `a 1`"),
        (TABLE, "pet\ncat\ndog\n", "y: there are 2 labels for 3 examples"),
        (TABLE, npy([0, 1]), "y: there are 2 labels for 3 examples"),
        (TABLE, npy([0, -1, 1]), "y: row 1 holds `-1`, but each example needs a label"),
        (TABLE, npy(PETS, dtype=object), "y: the file holds pickled Python objects"),
        (TABLE, npy(PETS)[:-1], "y: the file is truncated: it ends in row 2"),
    ],
    ids=lambda value: value[-24:] if isinstance(value, str) else "",
)
def test_refusals(folder, features, labels, message):
    assert message in read(folder, features, labels, status=1)


def test_npz(folder):
    both, alone = folder / "both.npz", folder / "alone.npz"
    np.savez_compressed(both, x=X, y=PETS)
    np.savez(alone, X)
    for features in f"{both}:x", alone:
        found = read_paths(folder, features, f"{both}:y")
        np.testing.assert_array_equal(found["x"], X)
        assert found["labels"] == PETS

    def refusal(features):
        return read_paths(folder, features, f"{both}:y", status=1)

    assert f"holds the arrays `x`, `y`; choose one, as in {both}:x" in refusal(both)
    assert "there is no array `z`; the file has `x`, `y`" in refusal(f"{both}:z")
    whole = alone.read_bytes()
    changed = whole.replace(np.float64(0.5).tobytes(), bytes(8))
    assert "CRC error" in refusal(as_file(alone, changed))
    assert f"cannot read {alone}" in refusal(as_file(alone, whole[:-30]))


def test_named_classes_and_spaced_edges(folder):
    labels = as_file(folder / "y", "Spam\nham\n1\n")
    edges = as_file(folder / "edges", "# Two edges, with lengths\n% from to\n 1  2 0.5\n2 10 3\r\n")
    printed = winnow("run", folder / "named.wn", *flags(labels=labels, edges=edges)).stdout
    assert printed == '[1, 0, 1] ["1", "2"] ["2", "10"] [0.5, 3]\n'


def rows_of(path):
    with path.open(newline="") as file:
        return list(csv.DictReader(file))


@pytest.mark.parametrize(
    ("header", "labels"),
    [
        ("p_dog,p_cat", ["dog", "cat", "cat"]),
        ("Dog,Cat", ["1", "2", "2"]),
        ("dog,cat", ["0", "1", "1"]),
        ("0,1", ["1", "2", "2"]),
        ("prob 2,prob 1", ["2", "1", "1"]),
    ],
)
def test_label_errors_takes_a_table(tmp_path, header, labels):
    lines = [
        f"{i},{y},{p},{1 - p}" for i, y, p in zip(IDS, labels, [0.75, 0.5, 0.875], strict=True)
    ]
    table = as_file(tmp_path / "table.csv", "\n".join([f"id,label,{header}", *lines]))
    options = flags(probabilities=table, labels=table, out=tmp_path)
    winnow("run", EXAMPLES / "label_errors.wn", *options)
    issues = [(row["id"], row["score"]) for row in rows_of(tmp_path / "issues.csv")]
    assert issues == list(zip(IDS, ["0.75", "0.5", "0.125"], strict=True))


def test_a_spreadsheet_trains_a_model_that_predicts_later(tmp_path, random):
    truth = np.array(["setosa", "virginica"] * 100)
    x = random.normal(size=(200, 2)) + [[8, 0], [0, 0]] * 100
    lines = [f"{n:04};{a};{b};{truth[n]}".replace(".", ",") for n, (a, b) in enumerate(x)]
    table = as_file(tmp_path / "table.csv", "\n".join(["ID;length;width;Class", *lines]))
    new = as_file(tmp_path / "new.csv", "width,note,id,length\n0,x,01,9\n0.5,y,02,-1\n")
    options = flags(features=table, labels=table, test_features=new, out=tmp_path, epochs=5)
    winnow("run", EXAMPLES / "unknown_noise.wn", *options)
    expected = [{"id": "01", "label": "setosa"}, {"id": "02", "label": "virginica"}]
    assert rows_of(tmp_path / "predictions.csv") == expected
    issues = [(row["id"], row["likeliest"]) for row in rows_of(tmp_path / "issues.csv")]
    assert issues == [(f"{n:04}", name) for n, name in enumerate(truth)]

    later = flags(saved=tmp_path / "model.safetensors", features=new, out=tmp_path / "later")
    winnow("run", EXAMPLES / "predict.wn", *later)
    rows = rows_of(tmp_path / "later" / "predictions.csv")
    assert [{"id": row["id"], "label": row["label"]} for row in rows] == expected
    new.write_text("id,length\n1,2\n")
    said = winnow("run", EXAMPLES / "predict.wn", *later, status=1).stderr
    assert "there is no column `width`; the table has `id`, `length`" in said
