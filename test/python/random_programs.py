"""Random well-typed functions of arrays, each as Winnow and as plain NumPy.

Every array has named axes, which are letters. A size is either stated or found at run time.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

SIZES = [1, 2, 3, 4, 7, 8, 10, 16, 17, 32, 33, 64, 100, 257, 1100]
MOST_ELEMENTS = 120_000

# Each is defined and smooth nearly everywhere, and keeps numbers moderate.
UNARY = {
    "-{0}": np.negative,
    "abs({0})": np.abs,
    "tanh({0})": np.tanh,
    "sin({0})": np.sin,
    "cos({0})": np.cos,
    "exp(tanh({0}))": lambda x: np.exp(np.tanh(x)),
    "log(1 + {0} ^ 2)": lambda x: np.log(1 + x**2),
    "log(1 + exp({0}))": lambda x: np.logaddexp(0, x),
    "1 / (1 + exp(-{0}))": lambda x: np.exp(-np.logaddexp(0, -x)),
    "sqrt(1 + abs({0}))": lambda x: np.sqrt(1 + np.abs(x)),
    "(1 + abs({0})) ^ 0.7": lambda x: (1 + np.abs(x)) ** 0.7,
    "max({0}, 0.125)": lambda x: np.maximum(x, 0.125),
}
BINARY = {
    "{0} + {1}": np.add,
    "{0} - 0.5 * {1}": lambda a, b: a - 0.5 * b,
    "{0} * {1}": np.multiply,
    "{0} / (2 + sin({1}))": lambda a, b: a / (2 + np.sin(b)),
    "max({0}, {1})": np.maximum,
    "min({0}, {1})": np.minimum,
}
REDUCTIONS = {
    "sum({0} => {1})": np.sum,
    "max({0} => {1})": np.max,
    "min({0} => {1})": np.min,
    "mean({0} => {1})": np.mean,
    "log(sum({0} => exp({1})))": np.logaddexp.reduce,
}


@dataclass
class Value:
    name: str
    axes: str
    compute: Callable  # From the dict of earlier values.

    def at(self, **positions):
        """One element, at the axes' own names unless `positions` says otherwise."""
        subscripts = ", ".join(positions.get(axis, axis) for axis in self.axes)
        return f"{self.name}[{subscripts}]" if self.axes else self.name

    def along(self, values, axes):
        """The array, laid out to broadcast over `axes`."""
        own = [axis for axis in axes if axis in self.axes]
        array = np.transpose(values[self.name], [self.axes.index(axis) for axis in own])
        return np.expand_dims(array, [i for i, axis in enumerate(axes) if axis not in own])


class Program:
    """A function of the matrices `u[a, b]` and `v[b, c]`, and of `y[a]`, positions along b."""

    def __init__(self, seed):
        self.seed = seed
        self.random = random = np.random.default_rng(seed)
        self.sizes = dict.fromkeys("abc", MOST_ELEMENTS)
        while max(self.count("ab"), self.count("bc"), self.count("ac")) > MOST_ELEMENTS:
            self.sizes = {axis: self.pick(SIZES) for axis in "abc"}
        self.bounds = {x: self.pick([x.upper(), str(size)]) for x, size in self.sizes.items()}
        self.type = self.pick(["f32", "f32", "f64"])
        a, b, c = self.sizes.values()
        self.inputs = {
            "u": random.normal(size=(a, b)).astype(np.float32),
            "v": random.normal(size=(b, c)).astype(np.float32),
            "y": random.integers(b, size=a),
        }
        self.values = [Value("u", "ab", None), Value("v", "bc", None)]
        self.lines = []
        steps = [self.unary, self.binary, self.binary, self.reduce, self.contract, self.softmax]
        steps += [self.choose, self.gather, self.scatter, self.scan, self.shift, self.noise]
        length = random.integers(2, 9)
        while len(self.lines) < length:
            self.pick(steps)(self.values[-1] if random.random() < 0.8 else self.pick(self.values))

    def pick(self, choices):
        return list(choices)[self.random.integers(len(choices))]

    def count(self, axes):
        return np.prod([self.sizes[axis] for axis in axes])

    def shuffled(self, axes):
        """Usually in their order, as people write them."""
        axes = sorted(set(axes))
        return "".join(self.random.permutation(axes) if self.random.random() < 0.3 else axes)

    def indices(self, axes):
        return "(" + ", ".join(f"{axis} < {self.bounds[axis]}" for axis in axes) + ")"

    def define(self, axes, text, compute, is_element=True):
        if self.count(axes) > MOST_ELEMENTS:
            return
        name = f"t{len(self.lines)}"
        shape = [self.sizes[axis] for axis in axes]
        self.values.append(Value(name, axes, lambda known: np.broadcast_to(compute(known), shape)))
        start = f"{self.indices(axes)} => " if axes and is_element else ""
        self.lines.append(f"let {name} = {start}{text}")

    # Each step defines a value from `x`, or nothing if `x` does not suit it.

    def unary(self, x):
        text, f = self.pick(UNARY.items())
        self.define(x.axes, text.format(x.name), lambda known: f(known[x.name]), is_element=False)

    def binary(self, x):
        (text, f), z = self.pick(BINARY.items()), self.pick(self.values)
        axes = self.shuffled(x.axes + z.axes)
        self.define(
            axes,
            text.format(x.at(), z.at()),
            lambda known: f(x.along(known, axes), z.along(known, axes)),
        )

    def choose(self, x):
        z = self.pick(self.values)
        axes = self.shuffled(x.axes + z.axes + "a")
        rows = Value("y", "a", None)
        self.define(
            axes,
            f"if y[a] % 3 == 0 then {x.at()} else {z.at()}",
            lambda known: np.where(
                rows.along(known, axes) % 3 == 0, x.along(known, axes), z.along(known, axes)
            ),
        )

    def reduce(self, x):
        if not x.axes:
            return
        text, f = self.pick(REDUCTIONS.items())
        over = self.shuffled([self.pick(x.axes), self.pick(x.axes)])
        kept = self.shuffled(set(x.axes) - set(over))
        shape = [*(self.sizes[axis] for axis in kept), -1]
        self.define(
            kept,
            text.format(self.indices(over), x.at()),
            lambda known: f(x.along(known, kept + over).reshape(shape), axis=-1),
        )

    def contract(self, x):
        z = self.pick(self.values)
        if not (shared := sorted(set(x.axes) & set(z.axes))):
            return
        over = self.pick(shared)
        kept = self.shuffled(set(x.axes + z.axes) - {over})
        self.define(
            kept,
            f"sum({self.indices(over)} => {x.at()} * {z.at()}) / {self.sizes[over]}",
            lambda known: (
                np.einsum(f"{x.axes},{z.axes}->{kept}", known[x.name], known[z.name])
                / self.sizes[over]
            ),
        )

    def softmax(self, x):
        if not x.axes:
            return
        over = self.pick(x.axes)
        axis = x.axes.index(over)
        total = f"sum((k < {self.bounds[over]}) => exp({x.at(**{over: 'k'})}))"
        self.define(
            x.axes,
            f"exp({x.at()}) / {total}",
            lambda known: np.exp(
                known[x.name] - np.logaddexp.reduce(known[x.name], axis=axis, keepdims=True)
            ),
        )

    def against_labels(self, x, text, weights, over="b"):
        """Sums `x` along `over` against `weights[a, b]`, which follow from `y` alone."""
        if over in x.axes:
            kept = self.shuffled(set(x.axes + "ab") - {over})
            self.define(
                kept, text, lambda known: np.einsum(f"{x.axes},ab->{kept}", known[x.name], weights)
            )

    def one_hot(self, shift=0):
        return np.eye(self.sizes["b"], dtype=np.float32)[
            (self.inputs["y"] + shift) % self.sizes["b"]
        ]

    def gather(self, x):
        as_sum = f"sum({self.indices('b')} => {x.at()} * (b == y[a]))"
        self.against_labels(x, self.pick([x.at(b="y[a]"), as_sum]), self.one_hot())

    def noise(self, x):
        flips = f"0.5 * (b == y[a]) + 0.25 * ((b + 1) % {self.bounds['b']} == y[a]) + 0.125"
        weights = 0.5 * self.one_hot() + 0.25 * self.one_hot(-1) + 0.125
        self.against_labels(x, f"sum({self.indices('b')} => {x.at()} * ({flips}))", weights)

    def scatter(self, x):
        if x.axes[:1] == "a" and "b" not in x.axes:
            axes, weights = "b" + x.axes[1:], self.one_hot()
            self.define(
                axes,
                f"sum_by({x.name}, y, {self.bounds['b']})",
                lambda known: np.einsum(f"{x.axes},ab->{axes}", known[x.name], weights),
                is_element=False,
            )

    def scan(self, x):
        if x.axes:
            size = self.sizes[x.axes[-1]]
            self.define(
                x.axes,
                f"cumulative_sum({x.name}) / {size}",
                lambda known: np.cumsum(known[x.name], axis=-1) / size,
                is_element=False,
            )

    def shift(self, x):
        """Reads beyond the start in a branch that is not taken."""
        if not x.axes:
            return
        over = self.pick(x.axes)
        inside = Value("inside", over, None).along(
            {"inside": np.arange(self.sizes[over]) > 0}, x.axes
        )
        self.define(
            x.axes,
            f"if {over} > 0 then {x.at(**{over: f'{over} - 1'})} else 0",
            lambda known: inside * np.roll(known[x.name], 1, x.axes.index(over)),
        )

    def source(self, name):
        a, b, c = self.bounds.values()
        body = "".join(f"  {line}\n" for line in [*self.lines, self.values[-1].name])
        matrices = f"u: {self.type}[{a}, {b}], v: {self.type}[{b}, {c}]"
        return f"fn {name}({matrices}, y: i32[{a}]) {{\n{body}}}\n"

    def evaluate(self, u, v):
        """In the precision of `u` and `v`."""
        known = {"u": u, "v": v, "y": self.inputs["y"]}
        for value in self.values[2:]:
            known[value.name] = value.compute(known)
        return known[self.values[-1].name]
