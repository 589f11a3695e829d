"""JAX's side of the benchmarks."""

from functools import partial
from itertools import pairwise

import jax
import jax.numpy as jnp
import numpy as np
from cases import BATCH, GCE_Q, KEEP, LEARNING_RATE, WIDTHS, epoch_data
from methods import Methods
from timing import Measurement, median_seconds, queued_seconds

# Handing each call to another thread costs more than a small step does.
jax.config.update("jax_cpu_enable_async_dispatch", False)


def at(matrix, labels):
    return jnp.take_along_axis(matrix, labels[:, None], 1, mode="promise_in_bounds")[:, 0]


def cross_entropy(z, y):
    return jax.nn.logsumexp(z, 1) - at(z, y)


class Ops:
    at = staticmethod(at)
    detach = staticmethod(jax.lax.stop_gradient)
    log_softmax = staticmethod(jax.nn.log_softmax)
    cross_entropy = staticmethod(cross_entropy)
    argsort = staticmethod(jnp.argsort)

    @staticmethod
    def resample(y):
        return jax.random.choice(jax.random.key(0), y, y.shape)

    @staticmethod
    def invert(order):
        return jnp.empty_like(order).at[order].set(jnp.arange(len(order)), unique_indices=True)

    @staticmethod
    def count(y, classes):
        return jnp.bincount(y, length=classes)

    @staticmethod
    def lowest(x, count):
        return jax.lax.top_k(-jax.lax.stop_gradient(x), count)[1]


def gce(z, y):
    return [((1 - jnp.exp(-GCE_Q * cross_entropy(z, y))) / GCE_Q).mean()]


def forward_pair_flip(z, y, rate):
    stayed = at(z, y) + jnp.log1p(-rate)
    flipped = at(z, (y - 1) % z.shape[1]) + jnp.log(rate)
    return [(jax.nn.logsumexp(z, 1) - jnp.logaddexp(stayed, flipped)).mean()]


def forward_dense(z, y, t):
    return [-jnp.log((jax.nn.softmax(z) * t.T[y]).sum(1)).mean()]


def user_loss(z, y):
    log_p = jax.nn.log_softmax(z)
    log_p_y = at(log_p, y)
    return [(log_p_y / log_p.sum(1) + 1 - jnp.exp(log_p_y)).mean()]


def coteaching(a, b, y, keep):
    count = int(keep * len(y))
    losses = [cross_entropy(z, y) for z in (a, b)]
    kept = [Ops.lowest(loss, count) for loss in losses]
    return [losses[0][kept[1]].mean(), losses[1][kept[0]].mean()]


def prepare_step(case, from_numpy=False):
    """A call that gives the losses and the gradients. On the CPU it waits for them."""
    arguments = [x if from_numpy else jnp.asarray(x) for x in case.arguments()]
    logits, rest = arguments[: len(case.step.models)], arguments[len(case.step.models) :]
    objective = getattr(Methods(jnp, Ops), case.step.name, None) or globals()[case.step.name]
    if objective is coteaching:
        # The size of a `top_k` must be known when it is compiled.
        objective, rest = partial(coteaching, keep=KEEP), rest[:-1]

    def total(logits, rest):
        losses = objective(*logits, *rest)
        return sum(losses), losses

    @partial(jax.jit, donate_argnames="spare", keep_unused=True)
    def differentiate(logits, rest, spare):
        return jax.grad(total, has_aux=True)(logits, rest)

    gradients = [jnp.zeros_like(z) for z in logits]
    on_cpu = jax.default_backend() == "cpu"

    def step():
        nonlocal gradients
        gradients, losses = differentiate(logits, rest, gradients)
        if on_cpu:
            gradients[-1].block_until_ready()
        return [*losses, *gradients]

    return step


def measure_step(case, from_numpy=False):
    step, latest = prepare_step(case, from_numpy), {}
    if jax.default_backend() == "cpu":
        seconds = median_seconds(step)
    else:
        seconds = queued_seconds(
            lambda: latest.update(results=step()), lambda: jax.block_until_ready(latest)
        )
    return Measurement(seconds, [np.array(x) for x in step()])


def mlp(layers, x):
    (w1, b1), (w2, b2) = layers
    return jax.nn.relu(x @ w1 + b1) @ w2 + b2


def adam_step(state, x, y):
    weights, mean, square, count = state
    gradient = jax.grad(lambda w: sum(coteaching(mlp(w[0], x), mlp(w[1], x), y, KEEP)))(weights)
    count += 1
    mean = jax.tree.map(lambda m, g: 0.9 * m + 0.1 * g, mean, gradient)
    square = jax.tree.map(lambda v, g: 0.999 * v + 0.001 * g * g, square, gradient)
    stride, unbias = LEARNING_RATE / (1 - 0.9**count), jax.lax.rsqrt(1 - 0.999**count)
    weights = jax.tree.map(
        lambda w, m, v: w - stride * m / (jnp.sqrt(v) * unbias + 1e-8), weights, mean, square
    )
    return weights, mean, square, count


@partial(jax.jit, donate_argnames="state")
def train_epoch(state, x, y, order):
    whole = len(order) // BATCH * BATCH
    batches = order[:whole].reshape(-1, BATCH)
    state, _ = jax.lax.scan(lambda s, rows: (adam_step(s, x[rows], y[rows]), None), state, batches)
    return adam_step(state, x[order[whole:]], y[order[whole:]])


def prepare_epoch():
    """A call that trains for an epoch, and gives a function for the accuracy so far."""
    random = np.random.default_rng(0)
    x, y = map(jnp.asarray, epoch_data())

    def layer(inputs, outputs):
        shapes = [(inputs, outputs), outputs]
        return [jnp.asarray(random.uniform(-1, 1, shape) / inputs**0.5) for shape in shapes]

    weights = [[layer(*sizes) for sizes in pairwise(WIDTHS)] for _ in range(2)]
    moments = [jax.tree.map(jnp.zeros_like, weights) for _ in range(2)]
    state = (weights, *moments, jnp.float32(0))

    def epoch():
        nonlocal state
        state = jax.block_until_ready(train_epoch(state, x, y, random.permutation(len(y))))
        return lambda: float((mlp(state[0][0], x).argmax(1) == y).mean())

    return epoch


def measure_epoch():
    epoch = prepare_epoch()
    accuracy = epoch()()
    return Measurement(median_seconds(epoch), [accuracy])
