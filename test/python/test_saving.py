"""Saving records as safetensors, and loading their fields."""

import numpy as np
import pytest
import saved
from toolchain import flags, winnow

SAVE = """
let cube = (i < 2, j < 3, k < 2) => f64(6 * i + 2 * j + k) / 7
write {
  flags: [true, false, true], count: 3, names: ["é", "a\\"b", ""]
  layers: [{ w: cube }, { w: f32([[0.5]]) }], none: (n < 0) => 0
} to out / "model.safetensors"
"""
LOAD = """
param path: text
param name = "layers.1.w"
write {
  flags: load_integers(path, "flags", rank: 1), count: load_integers(path, "count", rank: 0)
  names: load_texts(path, "names"), none: load_integers(path, "none", rank: 1)
  layers: [{ w: load_reals(path, "layers.0.w", 3, precise: true) },
           { w: load_reals(path, name, 2) }]
} to out / "again.safetensors"
"""
FIELDS = {
    "flags": [1, 0, 1],
    "count": 3,
    "names": ["é", 'a"b', ""],
    "layers.0.w": np.arange(12).reshape(2, 3, 2) / 7,
    "layers.1.w": [[0.5]],
    "none": [],
}


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    folder = tmp_path_factory.mktemp("saving")
    (folder / "save.wn").write_text(SAVE)
    (folder / "load.wn").write_text(LOAD)
    winnow("run", folder / "save.wn", *flags(out=folder))
    return folder / "model.safetensors"


def load(model, status=0, **options):
    spec = model.with_name("load.wn")
    return winnow("run", spec, *flags(out=model.parent, **options), status=status).stderr


def test_fields_are_saved_and_loaded(model):
    load(model, path=model)
    for path in model, model.with_name("again.safetensors"):
        fields = saved.load(path)
        assert fields.keys() == FIELDS.keys()
        for name, expected in FIELDS.items():
            assert np.shape(fields[name]) == np.shape(expected)
            if name == "names":
                assert fields[name] == expected
            else:
                np.testing.assert_allclose(fields[name], expected, rtol=1e-15)


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("bias", "there is no field `bias`; the file has `count`, `flags`"),
        ("names", "`names` holds text, not numbers"),
        ("count", "`count` has rank 0, not 2"),
    ],
)
def test_the_wrong_field(model, name, message):
    assert message in load(model, status=1, path=model, name=name)


def test_damaged_and_newer_files(model, tmp_path):
    path = tmp_path / "changed"
    header, data = saved.split(model)
    for changes, contents, message in [
        ({}, data[:-1], "the file is damaged: its numbers do not match their checksum"),
        ({}, b"\1" + data[1:], "the file is damaged: its numbers do not match their checksum"),
        ({"__metadata__": {"winnow_format": "2"}}, data, "in format 2, but this Winnow reads"),
        ({"flags": header["flags"] | {"shape": [9]}}, data, "`flags` does not have the bytes"),
        ({"flags": {"shape": "wide"}}, data, "the entry for `flags` is malformed"),
    ]:
        saved.join(path, header | changes, contents)
        assert message in load(model, status=1, path=path)
    for contents, message in [
        (model.read_bytes()[:40], "it ends inside its header"),
        (b"item,label\n", "not in the safetensors format"),
    ]:
        path.write_bytes(contents)
        assert message in load(model, status=1, path=path)
