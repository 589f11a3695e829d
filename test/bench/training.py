"""A whole epoch of training."""

from cases import EPOCH_ROWS, KEEP, WIDTHS
from contest import Contest, Work, job, within
from interfaces import PROGRAMS
from losses import peers

NAME = "An epoch of co-teaching"


def contests(_folder, wanted):
    inputs, hidden, classes = WIDTHS
    # Two networks, and two operations for each weight, in each product that a row takes part in.
    operations = 4 * EPOCH_ROWS * hidden * (inputs * (1 + KEEP) + classes * (1 + 2 * KEEP))
    for interface in PROGRAMS if wanted(NAME) else []:
        ours, work = job("with_winnow.measure_epoch", interface), Work(operations=operations)
        # Each draws its own weights and batches, so their accuracies are only close.
        yield Contest(NAME, interface, ours, peers("measure_epoch"), work, within(0.1))
