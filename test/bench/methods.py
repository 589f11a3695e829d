"""The library's other losses and selections, written once for both peers.

`xp` is the peer's array module. `ops` has what the two spell differently. Each method gives a
list with each model's mean loss, and the settings are the library's defaults.
"""

import math

from cases import GCE_Q, KEEP


class Methods:
    def __init__(self, xp, ops):
        self.xp, self.ops = xp, ops

    def log_p(self, z, y):
        log_p = self.ops.log_softmax(z)
        return log_p, self.ops.at(log_p, y)

    def ce(self, z, y):
        return self.ops.cross_entropy(z, y)

    def cross_entropy(self, z, y):
        return [self.ce(z, y).mean()]

    def soft_labels(self, z, target):
        return [-(target * self.ops.log_softmax(z)).sum(1).mean()]

    def backward(self, z, y, t):
        return [-(self.xp.linalg.inv(t)[y] * self.ops.log_softmax(z)).sum(1).mean()]

    def reweighted(self, z, y, t):
        log_p, log_p_y = self.log_p(z, y)
        weight = self.xp.exp(log_p_y) / (self.xp.exp(log_p) * t.T[y]).sum(1)
        return [-(self.ops.detach(weight) * log_p_y).mean()]

    def mae(self, z, y):
        return [(1 - self.xp.exp(-self.ce(z, y))).mean()]

    def sce(self, z, y):
        ce = self.ce(z, y)
        return [(0.1 * ce + 4 * (1 - self.xp.exp(-ce))).mean()]

    def focal(self, z, y):
        ce = self.ce(z, y)
        return [(self.xp.sqrt(self.xp.clip(1 - self.xp.exp(-ce), min=1e-12)) * ce).mean()]

    def nce_rce(self, z, y):
        log_p, log_p_y = self.log_p(z, y)
        return [(log_p_y / log_p.sum(1) + 4 * (1 - self.xp.exp(log_p_y))).mean()]

    def normalized_gce(self, z, y):
        losses = 1 - self.xp.exp(GCE_Q * self.ops.log_softmax(z))
        return [(self.ops.at(losses, y) / losses.sum(1)).mean()]

    def truncated_gce(self, z, y):
        ce = self.xp.clip(self.ce(z, y), max=math.log(2))
        return [((1 - self.xp.exp(-GCE_Q * ce)) / GCE_Q).mean()]

    def soft_bootstrap(self, z, y):
        log_p, log_p_y = self.log_p(z, y)
        return [-(0.95 * log_p_y + 0.05 * (self.xp.exp(log_p) * log_p).sum(1)).mean()]

    def hard_bootstrap(self, z, y):
        log_p, log_p_y = self.log_p(z, y)
        return [-(0.8 * log_p_y + 0.2 * self.ops.at(log_p, z.argmax(1))).mean()]

    def smoothed(self, z, y):
        log_p, log_p_y = self.log_p(z, y)
        return [-(0.9 * log_p_y + 0.1 * log_p.mean(1)).mean()]

    def logit_clipped(self, z, y):
        norm = self.xp.sqrt(self.xp.clip((z * z).sum(1), min=1))
        return self.cross_entropy(z / norm[:, None], y)

    def peer(self, z, y):
        log_p, log_p_y = self.log_p(z, y)
        other = self.xp.clip(self.ops.at(log_p, self.ops.resample(y)), min=math.log(1e-5))
        return [(0.5 * other - log_p_y).mean()]

    def elr(self, z, y, target):
        """The peers are spared storing the new target, which Winnow gives back."""
        log_p, log_p_y = self.log_p(z, y)
        p = self.xp.exp(log_p)
        target = 0.7 * target + 0.3 * self.ops.detach(p)
        return [(3 * self.xp.log(1 - (p * target).sum(1)) - log_p_y).mean()]

    def self_paced(self, z, y):
        ce = self.ce(z, y)
        return [(self.ops.detach(self.xp.clip(1 - ce / 3, min=0)) * ce).mean()]

    def mean_of(self, losses, kept):
        return (losses * kept).sum() / self.xp.clip(kept.sum(), min=1)

    def threshold(self, z, y):
        ce = self.ce(z, y)
        return [self.mean_of(ce, ce < 3)]

    def per_class(self, z, y):
        ce = self.ce(z, y)
        order = self.ops.argsort(ce)
        order = order[self.ops.argsort(y[order])]
        sizes = self.ops.count(y, z.shape[1])
        place = self.ops.invert(order) - (sizes.cumsum(0) - sizes)[y]
        return [self.mean_of(ce, place < (sizes * round(100 * KEEP) // 100)[y])]

    def coteaching_plus(self, a, b, y):
        disagree = a.argmax(1) != b.argmax(1)
        count = disagree.sum() * round(100 * KEEP) // 100
        losses = [self.ce(z, y) for z in (a, b)]
        orders = [self.ops.argsort(self.xp.where(disagree, ce, math.inf)) for ce in losses]
        kept = [self.ops.invert(order) < count for order in orders]
        return [self.mean_of(losses[0], kept[1]), self.mean_of(losses[1], kept[0])]

    def jocor(self, a, b, y):
        log_a, log_b = self.ops.log_softmax(a), self.ops.log_softmax(b)
        losses = [
            0.9 * (self.xp.exp(own) * (own - other)).sum(1) - 0.1 * self.ops.at(own, y)
            for own, other in ((log_a, log_b), (log_b, log_a))
        ]
        kept = self.ops.lowest(losses[0] + losses[1], int(KEEP * len(y)))
        return [loss[kept].mean() for loss in losses]

    def log_density(self, x, w):
        mass = w.sum()
        square = (x - (w * x).sum() / mass) ** 2
        variance = (w * square).sum() / mass + 5e-4
        return self.xp.log(mass) - (self.xp.log(variance) + square / variance) / 2

    def two_gaussians(self, z, y):
        ce = self.ce(z, y)
        x = self.ops.detach((ce - ce.min()) / (ce.max() - ce.min()))
        w = 1.0 * (x <= x.mean())
        for _ in range(10):
            w = 1 / (1 + self.xp.exp(self.log_density(x, 1 - w) - self.log_density(x, w)))
        return [self.mean_of(ce, w > 0.5)]
