"""Kernels as operations of JAX."""

import sys

import jax
import jax.numpy as jnp
import numpy as np
import pytest
import reference
import winnow
from jax.test_util import check_grads
from numpy.testing import assert_allclose, assert_array_equal
from problems import batch
from toolchain import PACKAGE, SPECS, execute
from winnow.jax import Loss


@pytest.fixture(scope="module")
def kernels():
    return winnow.compile(SPECS / "package.wn")


@pytest.fixture(scope="module")
def losses():
    return winnow.compile(SPECS / "package_losses.wn")


@pytest.fixture
def with_f64():
    jax.config.update("jax_enable_x64", True)
    yield
    jax.config.update("jax_enable_x64", False)


@pytest.mark.parametrize("transform", [lambda f: f, jax.jit], ids=["eager", "jit"])
def test_a_kernel_gives_jax_arrays(kernels, random, transform):
    z, y = batch(random, 40, 7)
    kept = reference.small_loss_mask(z, y, 20)
    expected = reference.minimize(reference.gce, z, y, 0.7, kept=kept)
    actual = transform(lambda z, keep: vars(kernels.step(z, y, keep, 8)))(jnp.array(z), 0.5)
    assert all(isinstance(x, jax.Array) for x in actual.values())
    assert_array_equal(actual["kept"], kept)
    assert_allclose(actual["loss"], expected.loss, rtol=1e-5)
    assert_allclose(actual["gradient"], 8 * expected.gradient, atol=1e-6)


def test_a_number_may_give_a_shape(random):
    votes = random.integers(-1, 2, (50, 3), np.int32)
    spec = (
        "export kernel count(v: i32[N, M], K: i32, on: bool) = (k < K) => sum(i32(v == k and on))"
    )
    count = winnow.compile_text(spec).count
    assert_array_equal(count(jnp.array(votes), 2, True).result, np.bincount(votes[votes >= 0]))


def test_a_loss_under_grad_jit_and_vmap(kernels, random):
    z, y = batch(random, 40, 7)
    kept = reference.small_loss_mask(z, y, 20)
    expected = reference.minimize(reference.gce, z, y, 0.7, kept=kept).gradient

    def weighted(z, weight):
        value, outputs = Loss(kernels.step).with_outputs(z, y, keep=0.5)
        return weight * value + outputs.row_losses.sum(), outputs.kept

    gradient_of = jax.grad(weighted, has_aux=True)
    assert_allclose(gradient_of(z, 1)[0], expected, atol=1e-7)
    gradients, masks = jax.jit(jax.vmap(gradient_of))(np.stack([z, z]), np.array([1, -3]))
    assert_allclose(gradients, [expected, -3 * expected], atol=1e-6)
    assert_array_equal(masks, [kept, kept])


def test_a_joint_loss_agrees_with_finite_differences(losses, random, with_f64):
    logits, y = random.standard_normal((2, 5, 3)), np.array([0, 1, 2, 0, 1])
    check_grads(lambda a, b: Loss(losses.pair)(a, b, y), logits, order=1, modes=["rev"])


def test_a_loss_scale_keeps_small_gradients_of_16_bits(losses, random):
    z, y = batch(random, 100_000, 7)
    z = z.astype(np.float16)
    actual = jax.jit(jax.grad(lambda z: 2**15 * Loss(losses.half)(z, y)))(z)
    expected = 2**15 * reference.minimize(reference.gce, z.astype(float), y, 0.7).gradient
    assert_allclose(actual.astype("float32"), expected, rtol=2e-3, atol=1e-6)


def test_bfloat16(losses, random):
    z, y = batch(random, 40, 7)
    actual = losses.brain(jnp.array(z, "bfloat16"), y).gradient
    assert actual.dtype == "bfloat16"
    expected = reference.minimize(reference.gce, z, y, 0.7).gradient
    assert_allclose(np.asarray(actual, float), expected, 0, 3e-4)


def test_nothing_is_silently_wrong(kernels, losses, random):
    z, y = map(jnp.array, batch(random, 40, 7))
    with pytest.raises(winnow.DataError, match="row 3"):
        kernels.step(z, y.at[3].set(7), 1)
    with pytest.raises((jax.errors.JaxRuntimeError, ValueError), match="row 3"):
        jax.jit(Loss(kernels.step))(z, y.at[3].set(7), 1).block_until_ready()
    with pytest.raises(winnow.ArgumentError, match="holds f32, but must hold i32"):
        kernels.step(z, z[:, 0], 1)
    with pytest.raises(winnow.ArgumentError, match="cannot be written"):
        kernels.step.bind([z, y, 1], {"gradient": z})
    with pytest.raises(winnow.ArgumentError, match="set `jax_enable_x64`"):
        losses.pair(z, z, y)
    with pytest.raises(winnow.ArgumentError, match="`y` requires a gradient"):
        jax.grad(lambda z: Loss(losses.soft)(z, jax.nn.softmax(z), 1))(z)
    with pytest.raises(ValueError, match="cannot be differentiated"):
        jax.grad(lambda z: jax.grad(Loss(kernels.step))(z, y, 1).sum())(z)


def test_python_may_exit_while_a_kernel_is_queued():
    script = f"""import sys; sys.path.insert(0, {str(PACKAGE)!r})
import jax, numpy as np, winnow.jax
kernels = winnow.compile_text("export kernel f(z: f32[N, K], y: class[N]) {{ minimize gce }}")
loss = winnow.jax.Loss(kernels.f)
slope = jax.jit(jax.grad(lambda w, x, y: loss(x @ w, y)))
slope(np.zeros((8, 3)), np.ones((4_000_000, 8)), np.arange(4_000_000) % 3)"""
    execute(sys.executable, "-c", script, status=0)
