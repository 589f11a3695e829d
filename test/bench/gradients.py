"""Times the gradient of any objective, through any interface."""

from dataclasses import dataclass

import numpy as np
from contest import within
from interfaces import (
    CALLS,
    caller,
    command_for,
    library_of,
    new_folder,
    saved,
    seconds_of_each_turn,
    starter,
)
from timing import Measurement, median_seconds

# So large that a step is known to many digits from the points before and after it.
REVEALING_RATE = 1e6


@dataclass(frozen=True)
class Objective:
    """A number that follows from a matrix `x`, which has `D` columns, and an array `given`."""

    code: str
    given: str  # Its type.
    width: int | None  # `D`, if it is stated.

    def kernel(self):
        stated = f"let D = {self.width}\n" if self.width else ""
        parameters = f"x: f32[N, {self.width or 'D'}], given: {self.given}"
        return f"{stated}export kernel slope({parameters}) = gradient(fn(x) = {self.code}, x)"

    def program(self):
        """Descends, so that no turn can reuse another's work. When it is timed, the rate is 0."""
        reader = "read_integers" if self.given.startswith("class") else "read_matrix"
        return f"""param folder: text
param turns: i32
param rate = 0.0
let first = read_matrix(folder / "x.npy")
let given = {reader}(folder / "given.npy")
let D = {self.width or "size(first[0])"}
let start = (n < size(first), d < D) => first[n, d]
let last = iterate(turns, start, fn(x, turn) = x - rate * gradient(fn(x) = {self.code}, x))
write last to folder / "last.npy"
"""


def measure(interface, objective, make_arrays, turns):
    x, given = make_arrays()
    if interface in CALLS:
        call = caller(interface, library_of(objective.kernel()), "slope", x, given)
        return Measurement(median_seconds(call), [call()])
    folder = new_folder()
    np.save(folder / "x.npy", x)
    np.save(folder / "given.npy", given)
    command = command_for(interface, saved(objective.program()))
    seconds = seconds_of_each_turn(command, "turns", turns, folder=folder)
    starter(command, folder=folder, turns=1, rate=REVEALING_RATE)()
    return Measurement(seconds, [(x - np.load(folder / "last.npy")) / REVEALING_RATE])


def gradients_agree(ours, theirs):
    return within(1e-3)(ours[-1:], theirs[-1:])
