"""The maths of the library, stated again in float64 NumPy.

A loss takes log-probabilities, one-hot labels and its own settings. It gives each row's value, and
the derivatives of that with respect to the log-probabilities.
"""

from dataclasses import dataclass

import numpy as np


def symmetric(classes, rate):
    return np.where(np.eye(classes), 1 - rate, rate / (classes - 1))


def pair_flip(classes, rate):
    return (1 - rate) * np.eye(classes) + rate * np.roll(np.eye(classes), 1, axis=1)


def log_softmax(z):
    shifted = z - z.max(1, keepdims=True)
    return shifted - np.log(np.exp(shifted).sum(1, keepdims=True))


def cross_entropy(log_p, hot):
    return -log_p[hot], -1.0 * hot


def gce(log_p, hot, q):
    power = np.exp(q * log_p[hot])
    return (1 - power) / q, -power[:, None] * hot


def focal(log_p, hot):
    p = np.exp(log_p)
    miss = 1 - p[hot]
    slope = 2 * miss * p[hot] * log_p[hot] - miss**2
    return 0.1 * (p * p).sum(1) - miss**2 * log_p[hot], 0.2 * p * p + slope[:, None] * hot


def forward(log_p, hot, t):
    with np.errstate(divide="ignore"):
        joint = log_p + np.log(t.T[hot.argmax(1)], dtype=float)
    return -np.logaddexp.reduce(joint, 1), -np.exp(log_softmax(joint))


def backward(log_p, hot, t):
    weights = np.linalg.inv(t.astype(float))[hot.argmax(1)]
    return -(weights * log_p).sum(1), -weights


def forward_pair(log_p, hot, rate):
    return forward(log_p, hot, pair_flip(hot.shape[1], rate))


def forward_symmetric(log_p, hot, rate):
    return forward(log_p, hot, symmetric(hot.shape[1], rate))


def backward_symmetric(log_p, hot, rate):
    return backward(log_p, hot, symmetric(hot.shape[1], rate))


@dataclass
class Outputs:
    loss: float
    gradient: np.ndarray
    row_losses: np.ndarray


def minimize(loss, z, y, *settings, kept=True):
    """The mean loss of the kept rows, and its gradient with respect to the logits."""
    log_p = log_softmax(z.astype(float))
    values, slopes = loss(log_p, np.arange(z.shape[1]) == y[:, None], *settings)
    kept = np.broadcast_to(kept, len(y))
    count = max(kept.sum(), 1)
    gradient = (slopes - np.exp(log_p) * slopes.sum(1, keepdims=True)) * kept[:, None] / count
    return Outputs(values[kept].sum() / count, gradient, values)


def small_loss_mask(z, y, count):
    """The rows of least cross-entropy; of equals, the earliest."""
    order = np.argsort(minimize(cross_entropy, z, y).row_losses, kind="stable")
    return np.isin(np.arange(len(y)), order[:count])
