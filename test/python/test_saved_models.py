"""A model that one spec saves predicts in another, unless the two do not fit."""

import numpy as np
import pytest
import saved
from toolchain import flags, winnow

SAVE = """
data rows = { x: (n < 60, d < 3) => 5 + d * normal() + n % 2, y: (n < 60) => n % 2 }
let scaling = scaling_of(rows)
model m = mlp(hidden: [4])
train m on rescaled(rows, scaling) for 3 epochs { minimize cross_entropy }
write { model: saved_model(m), scaling: scaling } to out / "model.safetensors"
"""
LOAD = """
param width = 4
param leak = 0.0
let path = out / "model.safetensors"
let m = load_model(path, mlp(hidden: [width], activation: fn(x) = max(x, leak * x)))
let x = read_matrix(out / "x.npy")
write logits(m, { x: x }) to out / "plain.npy"
let raw = { x: read_matrix(out / "raw.npy") }
write logits(m, rescaled(raw, load_scaling(path))) to out / "scaled.npy"
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("models")
    (folder / "save.wn").write_text(SAVE)
    (folder / "load.wn").write_text(LOAD)
    winnow("run", folder / "save.wn", *flags(out=folder))
    return folder


def load(folder, x, raw, status=0, **options):
    np.save(folder / "x.npy", x)
    np.save(folder / "raw.npy", raw)
    return winnow("run", folder / "load.wn", *flags(out=folder, **options), status=status).stderr


def test_a_loaded_model_gives_the_saved_logits(folder, random):
    x = random.normal(5, 1, (7, 3))
    load(folder, x, x, seed=9)
    fields = saved.load(folder / "model.safetensors")

    def layer(number, inputs):
        return inputs @ fields[f"model.weights.{number}.w"] + fields[f"model.weights.{number}.b"]

    scaled = (x - fields["scaling.origin"] - fields["scaling.centre"]) / fields["scaling.scale"]
    for name, inputs in ("plain", x), ("scaled", scaled):
        expected = layer(1, np.maximum(layer(0, inputs), 0))
        np.testing.assert_allclose(np.load(folder / f"{name}.npy"), expected, atol=1e-5)


@pytest.mark.parametrize(
    ("features", "options", "message"),
    [
        (
            [3, 3],
            {"width": 5},
            "`model.weights.0.w` has the shape [3,4], but this spec needs [3,5]",
        ),
        ([3, 3], {"leak": 0.1}, "holds a model of another architecture"),
        ([3, 2], {}, "the scaling is for 3 features, but these data have 2"),
        ([2, 3], {}, "takes 3 features, but these data have 2"),
    ],
)
def test_what_does_not_fit(folder, features, options, message):
    matrices = [np.ones((2, count)) for count in features]
    assert message in load(folder, *matrices, status=1, **options)
