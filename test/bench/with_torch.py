"""PyTorch's side of the benchmarks, eager or compiled."""

import torch
from cases import BATCH, GCE_Q, KEEP, LEARNING_RATE, WIDTHS, epoch_data
from methods import Methods
from timing import Measurement, median_seconds, queued_seconds
from torch.nn.functional import cross_entropy


def at(matrix, labels):
    return matrix.gather(1, labels[:, None])[:, 0]


class Ops:
    at = staticmethod(at)
    detach = staticmethod(torch.detach)

    @staticmethod
    def log_softmax(z):
        return z.log_softmax(1)

    @staticmethod
    def cross_entropy(z, y):
        return cross_entropy(z, y, reduction="none")

    @staticmethod
    def resample(y):
        return y[torch.randint_like(y, len(y))]

    @staticmethod
    def argsort(x):
        return x.detach().argsort(stable=True)

    @staticmethod
    def invert(order):
        return torch.empty_like(order).scatter(
            0, order, torch.arange(len(order), device=order.device)
        )

    @staticmethod
    def count(y, classes):
        return y.new_zeros(classes).scatter_add(0, y, torch.ones_like(y))

    @staticmethod
    def lowest(x, count):
        return x.detach().topk(count, largest=False, sorted=False).indices


def gce(z, y):
    log_p = -cross_entropy(z, y, reduction="none")
    return [((1 - torch.exp(GCE_Q * log_p)) / GCE_Q).mean()]


def forward_pair_flip(z, y, rate):
    pair = z.log_softmax(1).gather(1, torch.stack([y, (y - 1) % z.shape[1]], 1))
    return [-(pair + torch.stack([1 - rate, rate]).log()).logsumexp(1).mean()]


def forward_dense(z, y, t):
    return [-(z.softmax(1) * t.T.contiguous()[y]).sum(1).log().mean()]


def user_loss(z, y):
    log_p = z.log_softmax(1)
    log_p_y = at(log_p, y)
    return [(log_p_y / log_p.sum(1) + 1 - log_p_y.exp()).mean()]


def coteaching(a, b, y, keep):
    count = int(keep * len(y))
    losses = [cross_entropy(z, y, reduction="none") for z in (a, b)]
    kept = [Ops.lowest(loss, count) for loss in losses]
    return [losses[0][kept[1]].mean(), losses[1][kept[0]].mean()]


def compile_with(objective, graphs):
    mode = "reduce-overhead" if graphs else None
    return torch.compile(objective, fullgraph=True, dynamic=False, mode=mode)


def prepare_step(case, compiled=False, graphs=False, device="cpu"):
    """A call that gives the losses and the gradients."""
    arguments = [torch.tensor(x, device=device) for x in case.arguments()]
    if case.step.name == "coteaching":
        arguments[-1] = KEEP  # The size of a `topk` cannot come from a tensor.
    logits = [z.requires_grad_() for z in arguments[: len(case.step.models)]]
    objective = getattr(Methods(torch, Ops), case.step.name, None) or globals()[case.step.name]
    if compiled:
        torch.compiler.reset()
        objective = compile_with(objective, graphs)
    if graphs:
        # Otherwise each replay starts by copying its inputs.
        for tensor in filter(torch.is_tensor, arguments):
            torch._dynamo.mark_static_address(tensor)

    def step():
        if graphs:
            torch.compiler.cudagraph_mark_step_begin()
        losses = objective(*arguments)
        return [*losses, *torch.autograd.grad(losses, logits)]

    return step


def measure_step(case, compiled=False, graphs=False, device="cpu"):
    step = prepare_step(case, compiled, graphs, device)
    on_cpu = device == "cpu"
    seconds = median_seconds(step) if on_cpu else queued_seconds(step, torch.cuda.synchronize)
    return Measurement(seconds, [x.detach().cpu().numpy() for x in step()])


def prepare_epoch(compiled=False, graphs=False, device="cpu"):
    """A call that trains for an epoch, and gives a function for the accuracy so far."""
    torch.manual_seed(0)
    x, y = (torch.tensor(array, device=device) for array in epoch_data())
    inputs, hidden, classes = WIDTHS
    a, b = (
        torch.nn.Sequential(
            torch.nn.Linear(inputs, hidden), torch.nn.ReLU(), torch.nn.Linear(hidden, classes)
        ).to(device)
        for _ in range(2)
    )
    optimizer = torch.optim.Adam([*a.parameters(), *b.parameters()], LEARNING_RATE, fused=True)

    def objective(x, y):
        return sum(coteaching(a(x), b(x), y, KEEP))

    if compiled:
        objective = compile_with(objective, graphs)

    def epoch():
        for rows in torch.randperm(len(y), device=device).split(BATCH):
            if graphs:
                torch.compiler.cudagraph_mark_step_begin()
            optimizer.zero_grad()
            objective(x.index_select(0, rows), y[rows]).backward()
            optimizer.step()
        if device != "cpu":
            torch.cuda.synchronize()
        return lambda: (a(x).argmax(1) == y).float().mean().item()

    return epoch


def measure_epoch(compiled=False, graphs=False, device="cpu"):
    epoch = prepare_epoch(compiled, graphs, device)
    accuracy = epoch()()
    return Measurement(median_seconds(epoch), [accuracy])
