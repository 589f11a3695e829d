"""The steps of geometry.py in PyTorch, with geoopt's manifolds and optimiser."""

import numpy as np
import torch
from geometry import BATCH, DIMENSIONS, ENTITIES, NEGATIVES, RELATIONS, ball_problem
from timing import Measurement, median_seconds
from torch.nn.functional import dropout, normalize, pad, softplus

# geoopt asks for TorchScript, which PyTorch has dropped. Plain functions suit torch.compile too.
torch.jit.script = lambda function: function
import geoopt  # noqa: E402
from geoopt.manifolds.stereographic import math as ball  # noqa: E402

EDGE = 1 - 4e-3


def tensors(folder):
    return {path.stem: torch.from_numpy(np.load(path)) for path in folder.iterdir()}


def time_training(loss, optimizer, compiled, first):
    """`first` is a loss that does not depend on random draws."""
    results = [np.array(first.item())]
    loss = torch.compile(loss) if compiled else loss

    def step():
        optimizer.zero_grad()
        loss().backward()
        optimizer.step()

    return Measurement(median_seconds(step), results)


def product(folder, compiled):
    given = tensors(folder)
    lorentz, sphere = geoopt.Lorentz().double(), geoopt.SphereExact()
    first = pad(given["first"].double().unflatten(1, (2, 5)), (1, 0))
    h = geoopt.ManifoldParameter(lorentz.expmap0(first[:, 0]), lorentz)
    s = geoopt.ManifoldParameter(sphere.expmap(torch.eye(6).double()[0], first[:, 1]), sphere)
    logs = torch.zeros(2, dtype=torch.float64, requires_grad=True)
    lengths = given["lengths"].double()
    weights = torch.where(lengths > 0, lengths**-2, 0)
    signs = torch.tensor([1.0] + [-1.0] * 5, dtype=torch.float64)

    def loss():
        # Matrix products are several times quicker than geoopt's broadcast distances.
        hyperbolic = (h @ (h.detach() * signs).T).clamp_min(1 + 1e-12).acosh()
        spherical = (s @ s.detach().T).clamp(-1 + 1e-12, 1 - 1e-12).acos()
        squares = (logs[0].exp() * hyperbolic) ** 2 + (logs[1].exp() * spherical) ** 2
        return torch.where(weights > 0, (squares * weights - 1).abs(), 0).mean()

    return time_training(loss, geoopt.optim.RiemannianAdam([h, s, logs], 0.01), compiled, loss())


def norm(x):
    return x.square().sum(-1, keepdim=True).clamp_min(1e-30).sqrt()


def shrinkage(length, c):
    return (c.sqrt() * length).tanh().clamp_max(EDGE) / (c.sqrt() * length)


def from_origin(v, c):
    """geoopt's `expmap0` computes the spherical case too, and is slower."""
    return shrinkage(norm(v), c) * v


def to_origin(x, c):
    length = c.sqrt() * norm(x)
    return length.clamp_max(EDGE).atanh() / length * x


def add(x, y, c):
    total = ball.mobius_add(x, y, k=-c)
    return total * (EDGE / (c.sqrt() * norm(total))).clamp_max(1)


def by_squares(gap, xx, yy, c):
    h = (c * gap / ((1 - c * xx) * (1 - c * yy))).clamp_min(1e-30)
    return (2 * (h + (h * (1 + h)).sqrt())).log1p() ** 2 / c


def squared_distance(x, y, c):
    return by_squares(*(v.square().sum(-1, keepdim=True) for v in (x - y, x, y)), c)[:, 0]


def in_ball(nodes, compiled):
    x, weights = map(torch.from_numpy, ball_problem(nodes))

    def loss(x):
        xx, yy = x.square().sum(1, keepdim=True), x.detach().square().sum(1)
        squares = by_squares((xx + yy - 2 * x @ x.detach().T).clamp_min(0), xx, yy, 1)
        errors = ((squares * weights).clamp_min(1e-30).sqrt() - 1) ** 2
        return torch.where(weights > 0, errors, 0).mean()

    loss = torch.compile(loss, dynamic=False) if compiled else loss
    x.requires_grad_()

    def gradient():
        return torch.autograd.grad(loss(x), x)[0]

    return Measurement(median_seconds(gradient), [gradient().numpy()])


def hgcn(folder, compiled):
    given = tensors(folder)
    src, dst, features = given["src"].long(), given["dst"].long(), given["features"]
    nodes = torch.arange(len(features))
    arcs = torch.stack([torch.cat([src, dst, nodes]), torch.cat([dst, src, nodes])])
    shares = 1 / arcs[0].bincount()[arcs[0]]
    matrices = [given[name].requires_grad_() for name in ("w0", "w1")]
    biases = [torch.zeros(16, requires_grad=True) for _ in matrices]
    bends = torch.full([3], np.log(np.e - 1), requires_grad=True)

    def multiplier(indices, values, shape):
        """The quickest product in each mode. The compiler does not take sparse matrices."""
        if compiled:
            rows, columns = indices
            return lambda x: x.new_zeros(shape[0], 16).index_add(
                0, rows, values[:, None] * x[columns]
            )
        matrix = torch.sparse_coo_tensor(indices, values, shape)
        plain, transposed = matrix.to_sparse_csr(), matrix.T.to_sparse_csr()

        class Product(torch.autograd.Function):
            forward = staticmethod(lambda _, x: plain @ x)
            backward = staticmethod(lambda _, gradient: transposed @ gradient)

        return Product.apply

    entries = features.nonzero().T
    times_features = multiplier(entries, features[tuple(entries)], features.shape)
    average = multiplier(arcs, shares, (len(nodes), len(nodes)))

    def embed(rate):
        c, tangents = softplus(bends), None
        for i, (w, b) in enumerate(zip(matrices, biases, strict=True)):
            mixed = tangents.relu() @ dropout(w, rate) if i else times_features(dropout(w, rate))
            moved = add(from_origin(mixed, c[i]), from_origin(b, c[i]), c[i])
            tangents = average(to_origin(moved, c[i]))
        points = from_origin(tangents, c[2])
        return lambda a, b: 2 - squared_distance(points[a], points[b], c[2])

    def loss():
        logits = embed(0.5)
        false = logits(*torch.randint(len(nodes), (2, len(src))))
        return softplus(-logits(src, dst)).mean() + softplus(false).mean()

    optimizer = torch.optim.Adam([*matrices, *biases, bends], 0.01, fused=True)
    return time_training(loss, optimizer, compiled, embed(0)(src, dst).mean() - 2)


class RotH:
    def __init__(self, given):
        self.entity = given["entity"].requires_grad_()
        self.rotation = given["rotation"].requires_grad_()
        self.shifts = torch.zeros(2, 2 * RELATIONS, DIMENSIONS, requires_grad=True)
        self.head_bias = torch.zeros(ENTITIES, requires_grad=True)
        self.tail_bias = torch.zeros(ENTITIES, requires_grad=True)
        self.bend = torch.zeros(2 * RELATIONS, 1, requires_grad=True)

    def curvatures(self):
        return softplus(1 + 0.015 * self.bend)

    def ask(self, heads, relations):
        first, last = from_origin(self.shifts, self.curvatures())[:, relations]
        turns = normalize(self.rotation.unflatten(1, (2, -1)), dim=1)
        (a, b), c = turns[relations].unbind(1), self.curvatures()[relations]
        x, y = add(from_origin(self.entity[heads], c), first, c).chunk(2, 1)
        return add(torch.cat([a * x - b * y, b * x + a * y], 1), last, c)

    def scores(self, heads, relations, tails=None):
        """Of a row of tails for each head, or else of all entities."""
        queries, c = self.ask(heads, relations), self.curvatures()
        if tails is None:
            lengths, products, biases = norm(self.entity).T, queries @ self.entity.T, self.tail_bias
            factors = shrinkage(lengths, c)[relations]
        else:
            vectors, biases = self.entity[tails], self.tail_bias[tails]
            lengths, products = norm(vectors)[..., 0], (queries[:, None] * vectors).sum(2)
            factors = shrinkage(lengths, c[relations])
        own, theirs = queries.square().sum(1, keepdim=True), (factors * lengths) ** 2
        gaps = (own + theirs - 2 * factors * products).clamp_min(0)
        return (
            2 + self.head_bias[heads, None] + biases - by_squares(gaps, own, theirs, c[relations])
        )


def roth_training(folder, compiled):
    given = tensors(folder)
    model, triples = RotH(given), given["train"].long()

    def loss():
        heads, relations, tails = triples[torch.randint(len(triples), (BATCH,))].T
        true = model.scores(heads, relations, tails[:, None])
        heads = torch.where(torch.rand(BATCH) < 0.7, torch.randint(ENTITIES, (BATCH,)), heads)
        false = model.scores(heads, relations, torch.randint(ENTITIES, (BATCH, NEGATIVES)))
        return (softplus(-true).sum() + softplus(false).sum()) / (BATCH * (1 + NEGATIVES))

    first = model.scores(triples[:, 0], triples[:, 1], triples[:, 2:]).mean()
    optimizer = torch.optim.Adam(vars(model).values(), 1e-3, fused=True)
    return time_training(loss, optimizer, compiled, first)


@torch.no_grad()
def roth_ranking(folder, compiled):
    """It leaves out the filter, which Winnow's time includes."""
    given = tensors(folder)
    model, test = RotH(given), given["test"].long()
    asked = torch.cat([test, test.flip(1) + torch.tensor([0, RELATIONS, 0])])

    def ranks(heads, relations, tails):
        scores = model.scores(heads, relations)
        return (scores >= scores.gather(1, tails[:, None])).sum(1)

    ranks = torch.compile(ranks) if compiled else ranks

    def mean_rank():
        return torch.cat([ranks(*chunk.T) for chunk in asked.split(50)]).double().mean()

    return Measurement(median_seconds(mean_rank), [mean_rank().numpy()])
