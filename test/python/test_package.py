"""The Python package, as its users call it on NumPy arrays."""

import os
import pickle
import sys
import tracemalloc
import weakref

import numpy as np
import pytest
import reference
import winnow
from numpy.testing import assert_allclose, assert_array_equal
from problems import batch
from simulated_votes import ACCURACIES, majority_accuracy, simulate
from toolchain import PACKAGE, SPECS, WINNOW, execute


@pytest.fixture(scope="module")
def kernels():
    return winnow.compile(SPECS / "package.wn")


def test_a_kernel_gives_its_outputs_by_name(kernels, random):
    z, y = batch(random, 40, 7)
    kept = reference.small_loss_mask(z, y, 20)
    expected = reference.minimize(reference.gce, z, y, 0.7, kept=kept)
    actual = kernels.step(z, keep=0.5, labels=y)
    assert_array_equal(actual.kept, kept)
    assert_allclose(actual.loss, expected.loss, rtol=1e-5)
    assert_allclose(actual.gradient, expected.gradient, atol=1e-7)
    assert_allclose(kernels.step(z, y, 0.5, scale=8).gradient, 8 * expected.gradient, atol=1e-6)
    assert kernels["step"].__doc__.startswith("Generalised cross-entropy")


def test_scalars_and_the_sizes_that_they_give(kernels):
    assert_array_equal(kernels.multiples(np.int64(3), 0.1, True).result, [0, -0.1, -0.2])
    assert kernels.multiples(0, 1, False).result.shape == (0,)
    with pytest.raises(winnow.Error, match="-3"):
        kernels.multiples(-3, 1, False)


def test_a_bound_call_works_in_the_callers_memory(kernels, random):
    z, y = batch(random, 50_000, 10)
    gradient = np.empty_like(z)
    tracemalloc.start()
    call = kernels.step.bind([z, y, 1], {"gradient": gradient, "kept": None, "row_losses": None})
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < z.nbytes / 100
    z *= 0.5
    call()
    assert_allclose(gradient, reference.minimize(reference.gce, z, y, 0.7).gradient, atol=1e-9)


def test_arrays_are_let_go(kernels, random):
    z, y = batch(random, 5, 3)
    arrays = [weakref.ref(x) for x in (z, y, *vars(kernels.step(z, y, 1)).values())]
    del z, y
    assert [array() for array in arrays] == [None] * 6


def test_a_read_only_array_is_read_but_not_written(kernels, random, tmp_path):
    z, y = batch(random, 40, 7)
    np.save(tmp_path / "z.npy", z)
    mapped = np.load(tmp_path / "z.npy", mmap_mode="r")
    assert kernels.step(mapped, y, 1).loss == kernels.step(z, y, 1).loss
    with pytest.raises(winnow.ArgumentError, match="`gradient` cannot be used"):
        kernels.step.bind([z, y, 1], {"gradient": mapped})


Z, Y = np.zeros((2, 3), np.float32), np.zeros(2, np.int32)
WRONG_CALLS = {
    "`keep` is missing": lambda k: k.step(Z, Y),
    "`kepe` is unknown": lambda k: k.step(Z, Y, kepe=1),
    "`keep` is unknown or given twice": lambda k: k.step(Z, Y, 1, keep=1),
    "5 arguments are too many": lambda k: k.step(Z, Y, 1, 1, 1),
    "`labels` must be an array, not list": lambda k: k.step(Z, [0, 0], 1),
    "`logits` holds f64, but must hold f32": lambda k: k.step(Z.astype(float), Y, 1),
    "`logits` cannot be used": lambda k: k.step(Z.astype(">f4"), Y, 1),
    "`labels` has an element type other": lambda k: k.step(Z, Y.astype(np.uint8), 1),
    "must have 2 axes": lambda k: k.step(Z[0], Y, 1),
    "`keep` must be one f32": lambda k: k.step(Z, Y, "half"),
    "`count` must be one i32": lambda k: k.multiples(2.5, 1, False),
    "one i32.*2147483647": lambda k: k.multiples(2**32 + 1, 1, False),
    "`loss: f32` must be an": lambda k: k.step.bind([Z, Y, 1], {"loss": np.empty((), "f2")})(),
    "`losses` is not an output": lambda k: k.step.bind([Z, Y, 1], {"losses": None}),
    r"`result: f32\[_\]` does not follow": lambda k: k.doubled(Z[0]),
}


@pytest.mark.parametrize("message", WRONG_CALLS)
def test_a_wrong_call(kernels, message):
    with pytest.raises(winnow.ArgumentError, match=message):
        WRONG_CALLS[message](kernels)


def test_a_fault_in_a_spec_is_located(tmp_path):
    (tmp_path / "-typo.wn").write_text("\nexport kernel f(x: f32[N]) = softmx(x)")
    with pytest.raises(winnow.CompileError, match=r"-typo\.wn:2:30: error: `softmx`"):
        winnow.compile(tmp_path / "-typo.wn")


def test_a_missing_compiler_says_what_to_do(monkeypatch, tmp_path):
    monkeypatch.delenv("WINNOW")
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(winnow.CompileError, match=r"cannot run `winnow`.*set WINNOW"):
        winnow.compile_text("")


def test_an_edit_is_seen_and_nothing_is_compiled_twice(monkeypatch, tmp_path):
    monkeypatch.setenv("WINNOW_CACHE", str(tmp_path / "cache"))
    spec = f'import "{tmp_path}/factor.wn"\nexport kernel f(x: f64) = factor * x'
    entries = []
    for factor in (2, 2, 3):
        (tmp_path / "factor.wn").write_text(f"let factor = {factor}")
        assert winnow.compile_text(spec).f(1).result == factor
        entries.append({path.stat().st_ino for path in (tmp_path / "cache").iterdir()})
    assert entries[0] == entries[1] < entries[2]


def test_a_label_model_finds_the_accuracies_and_beats_the_majority(random):
    truth, votes = simulate(random, 20_000, classes=3)
    votes = votes.astype(np.int64)
    model = pickle.loads(pickle.dumps(winnow.LabelModel(classes=3).fit(votes[:10_000])))
    assert_allclose(model.accuracy, ACCURACIES, atol=0.02)

    truth, votes = truth[10_000:], votes[10_000:]
    labels = model.predict(votes)
    assert np.mean(labels == truth) > majority_accuracy(votes, truth) + 0.01
    assert_array_equal(model.predict_proba(votes).argmax(1), labels)
    assert_allclose(model.predict_proba(0 * votes[:1] - 1), [model.balance], rtol=1e-5)
    with pytest.raises(winnow.DataError, match=f"is for {len(ACCURACIES)} sources"):
        model.predict(votes[:, :2])
    with pytest.raises(winnow.Error, match="not been fitted"):
        winnow.LabelModel(classes=3).predict(votes)


def test_a_label_model_that_needs_more_than_votes_is_refused():
    with pytest.raises(winnow.CompileError, match="needs more than votes"):
        winnow.LabelModel(2, "dugong(votes)").fit(np.zeros((4, 3), np.int32))


def test_pip_installs_a_typed_package_that_finds_winnow_on_the_path(tmp_path):
    offline = ["--no-index", "--no-deps", "--no-build-isolation", "--disable-pip-version-check"]
    execute(sys.executable, "-m", "pip", "install", *offline, f"--target={tmp_path}", PACKAGE)
    assert {"py.typed", "label_model.wn"} <= {x.name for x in (tmp_path / "winnow").iterdir()}
    script = f"""import winnow
print("winnow", winnow.__version__)
assert winnow.compile("{SPECS / "package.wn"}").multiples(2, 3, False).result[1] == 3"""
    environment = os.environ | {"PYTHONPATH": tmp_path, "PATH": WINNOW.parent, "WINNOW": ""}
    done = execute(sys.executable, "-c", script, env=environment, cwd=tmp_path)
    assert done.stdout == execute(WINNOW, "--version").stdout
