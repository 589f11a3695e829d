"""The Python package on PyTorch's tensors. The toolchain has no PyTorch, so these run with
`build/peers/bin/python -m pytest`, once `./dev bench` has made that environment."""

import jax
import numpy as np
import pytest
import reference
import winnow
from numpy.testing import assert_allclose
from problems import batch
from toolchain import SPECS

torch = pytest.importorskip("torch")
Loss = pytest.importorskip("winnow.torch").Loss


@pytest.fixture(scope="module")
def step():
    return winnow.compile(SPECS / "package.wn").step


@pytest.fixture(scope="module")
def kernels():
    return winnow.compile(SPECS / "package_losses.wn")


def gce(z, y):
    return (1 - z.softmax(1)[range(len(y)), y] ** 0.7) / 0.7


@pytest.fixture
def tensors(random):
    z, y = batch(random, 40, 7)
    return torch.tensor(z, requires_grad=True), torch.tensor(y, dtype=torch.int64)


def test_outputs_are_in_the_framework_of_the_first_array(step, random):
    z, y = batch(random, 40, 7)
    actual = step(torch.tensor(z), y, torch.tensor(1.0))
    assert {type(x) for x in vars(actual).values()} == {torch.Tensor}
    assert actual.kept.all()
    assert_allclose(actual.gradient, reference.minimize(reference.gce, z, y, 0.7).gradient, 0, 1e-7)


def test_nothing_is_copied(step, tensors):
    z, y = tensors
    call = step.bind([z, y, 1])
    z.detach().zero_()
    call()
    torch.testing.assert_close(call.outputs["loss"], gce(z, y).mean())


def test_a_label_model_takes_and_gives_either_kind(random):
    votes = random.integers(-1, 2, (50, 3), np.int32)
    model = winnow.LabelModel(2, "majority_vote(votes)").fit(torch.tensor(votes))
    labels = model.predict(jax.numpy.array(votes))
    assert isinstance(model.accuracy, torch.Tensor)
    assert isinstance(labels, jax.Array)
    assert_allclose(labels, (votes == 1).sum(1) > (votes == 0).sum(1))


def test_bfloat16(kernels, random):
    z, y = batch(random, 40, 7)
    expected = reference.minimize(reference.gce, z, y, 0.7).gradient
    assert_allclose(
        kernels.brain(torch.tensor(z).bfloat16(), y).gradient.float(), expected, 0, 3e-4
    )


@pytest.mark.parametrize("weight", [1, -0.25])
def test_a_loss_agrees_with_autograd(step, tensors, weight):
    z, y = tensors
    value, outputs = Loss(step).with_outputs(z, y, keep=0.5)
    expected = gce(z, y)[outputs.kept].mean()
    assert outputs.kept.sum() == 20
    torch.testing.assert_close(value, expected)
    for _ in range(2):
        (weight * value).backward(retain_graph=True)
    torch.testing.assert_close(z.grad, *torch.autograd.grad(2 * weight * expected, z))
    with torch.no_grad():
        assert Loss(step)(z, y, 0.5) == value


def test_a_joint_loss_agrees_with_finite_differences(kernels, random):
    a, b = (torch.tensor(random.standard_normal((5, 3)), requires_grad=True) for _ in range(2))
    assert torch.autograd.gradcheck(Loss(kernels.pair), (a, b, torch.tensor([0, 1, 2, 0, 1])))


def test_a_loss_scale_keeps_small_gradients_of_16_bits(kernels, random):
    z, y = map(torch.tensor, batch(random, 100_000, 7))
    z = z.half().requires_grad_()
    (2**15 * Loss(kernels.half)(z, y)).backward()
    wide = z.detach().double().requires_grad_()
    (2**15 * gce(wide, y).mean()).backward()
    torch.testing.assert_close(z.grad.double(), wide.grad, rtol=2e-3, atol=1e-6)


def test_a_gradient_is_never_silently_lost_or_stale(kernels, tensors):
    z, y = tensors
    loss, soft = Loss(kernels.soft), z.softmax(1)
    with pytest.raises(winnow.ArgumentError, match="`y` requires a gradient"):
        loss(z, soft, scale=1)
    soft = soft.detach().roll(1, 0)
    loss(z, soft, scale=3).backward()
    torch.testing.assert_close(z.grad, 3 * (z.softmax(1) - soft) / len(z))
    with pytest.raises(winnow.ArgumentError, match="no second derivative"):
        torch.autograd.grad(loss(z, soft, scale=1), z, create_graph=True)
    value = loss(z, soft, scale=3)
    soft.zero_()
    torch.testing.assert_close(*torch.autograd.grad(value, z), z.grad)
    value = Loss(kernels.half)(z.half(), y)
    y.zero_()
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        value.backward()
