"""Values and gradients of losses, against float64 references and finite differences."""

import numpy as np
import pytest
import reference
from problems import PROBLEMS, Problem, for_each


@for_each(PROBLEMS)
def test_any_number_of_rows(losses, random, problem):
    for rows in (1, 2, 15, 16, 17, 131, 100_003 // problem.classes):
        problem.check(losses, *problem.arguments(random, rows))


@pytest.mark.parametrize("kernel", ["gce_any", "focal_f64", "forward_any"])
def test_any_number_of_classes(losses, random, kernel):
    """These cross the change of schedule, and every remainder of vectors taken four at a time."""
    for problem in (Problem(kernel, classes) for classes in [*range(2, 42), *range(42, 150, 7)]):
        problem.check(losses, *problem.arguments(random, 37))


@for_each(PROBLEMS)
def test_no_rows_give_a_loss_of_zero(losses, random, problem):
    assert problem.run(losses, *problem.arguments(random, 0)).loss == 0


@for_each(PROBLEMS)
def test_gradient_matches_finite_differences(losses, random, problem):
    z, *rest = problem.arguments(random, 7)
    direction, step = random.standard_normal(z.shape), 1e-5
    above, below = (
        reference.minimize(problem.loss, z + h * direction, *rest).loss for h in (step, -step)
    )
    derived = np.vdot(problem.run(losses, z, *rest).gradient, direction)
    assert derived == pytest.approx((above - below) / (2 * step), rel=1e-4, abs=1e-6)


@for_each(PROBLEMS)
def test_logits_far_apart(losses, random, problem):
    z, *rest = problem.arguments(random, 37)
    problem.check(losses, random.choice([-1e4, 1e4], z.shape).astype(z.dtype), *rest)


@for_each(PROBLEMS)
@pytest.mark.parametrize("offset", [-1e4, 1e4])
def test_logits_far_from_zero(losses, random, problem, offset):
    z, *rest = problem.arguments(random, 37)
    problem.check(losses, z + offset, *rest)


# Backward correction weighs the log-probability of every class, so a mask makes it infinite.
@for_each([problem for problem in PROBLEMS if not problem.kernel.startswith("backward")])
def test_masked_classes(losses, random, problem):
    z, y, *settings = problem.arguments(random, 37)
    masked = (random.random(z.shape) < 0.5) & (np.arange(problem.classes) != y[:, None])
    z[masked] = -np.inf
    problem.check(losses, z, y, *settings)
    assert not problem.run(losses, z, y, *settings).gradient[masked].any()


@for_each([problem for problem in PROBLEMS if problem.kernel.startswith(("gce", "forward"))])
def test_a_masked_label_has_a_finite_robust_loss(losses, random, problem):
    z, y, *settings = problem.arguments(random, 37)
    z[np.arange(len(y)), y] = -np.inf
    problem.check(losses, z, y, *settings)


@for_each([Problem("forward_pair_any", 17), Problem("forward_symmetric_10", 10)])
@pytest.mark.parametrize("rate", [0, 1])
def test_noise_rates_at_their_limits(losses, random, problem, rate):
    z, y, _ = problem.arguments(random, 37)
    problem.check(losses, z, y, rate)
