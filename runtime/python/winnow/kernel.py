"""Turns Python's arguments into those of an exported kernel."""

import struct
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any

from winnow import _native
from winnow.abi import Parameter, Runtime
from winnow.errors import ArgumentError, failure
from winnow.frameworks import JAX, NUMPY, Framework, framework_of

if TYPE_CHECKING:
    from winnow.xla import Operation

_PACKERS = {
    element: struct.Struct(code).pack
    for element, code in {"bool": "=?xxx", "i32": "=i", "f32": "=f", "f64": "=d"}.items()
}


@dataclass
class Call:
    """A kernel with its arguments in place. Each call of it reads and writes the same arrays."""

    function: object
    words: tuple[object, ...]
    outputs: dict[str, Any]

    def __call__(self) -> None:
        if fault := _native.call(self.function, self.words):
            raise failure(*fault)


class Kernel:
    """An `export kernel`. Call it with its arguments, by position or by name."""

    def __init__(self, runtime: Runtime, description: Mapping[str, Any]) -> None:
        self.runtime = runtime
        self.name: str = description["name"]
        self.inputs = [Parameter(**fields) for fields in description["inputs"]]
        self.outputs = [Parameter(**fields) for fields in description["outputs"]]
        self.defaults = {self.inputs[-1].name: 1} if description["minimizes"] else {}
        self.__doc__ = description["comment"]
        entry = runtime.shared[description["symbol"]]
        self.function, self.address = runtime.describe(entry, self.inputs, self.outputs)
        self._first_array = next((i for i, x in enumerate(self.inputs) if x.is_array), None)
        self._sources = _sources_of_sizes(self.inputs)
        self._operations: dict[tuple[str, ...], Operation] = {}

    def __repr__(self) -> str:
        inputs, outputs = (", ".join(map(str, side)) for side in (self.inputs, self.outputs))
        return f"<kernel {self.name}({inputs}) -> {outputs}>"

    def __call__(self, /, *arguments: Any, **named: Any) -> SimpleNamespace:
        """Gives the outputs by name, in the framework of the first array among the arguments."""
        return SimpleNamespace(**self.evaluate(self.in_order(arguments, named)))

    def in_order(self, arguments: Sequence[Any], named: Mapping[str, Any]) -> Sequence[Any]:
        """A value for each input."""
        if not named and len(arguments) + len(self.defaults) == len(self.inputs):
            return (*arguments, *self.defaults.values())
        rest = [parameter.name for parameter in self.inputs[len(arguments) :]]
        values = {**self.defaults, **named}
        if len(arguments) > len(self.inputs):
            raise ArgumentError(f"{len(arguments)} arguments are too many for {self}")
        for name in named:
            if name not in rest:
                raise ArgumentError(f"`{name}` is unknown or given twice, in a call of {self}")
        try:
            return [*arguments, *[values[name] for name in rest]]
        except KeyError as missing:
            raise ArgumentError(f"`{missing.args[0]}` is missing, in a call of {self}") from None

    def evaluate(self, arguments: Sequence[Any], skipped: tuple[str, ...] = ()) -> dict[str, Any]:
        """The outputs that are not `skipped`, from a value for each input."""
        if self._framework(arguments) is JAX:
            return (self._operations.get(skipped) or self._new_operation(skipped))(arguments)
        call = self.bind(arguments, dict.fromkeys(skipped))
        call()
        for name in skipped:
            del call.outputs[name]
        return call.outputs

    def bind(
        self,
        arguments: Sequence[Any],
        outputs: Mapping[str, Any] | None = None,
        allocate: Callable[[Parameter, list[int]], Any] | None = None,
    ) -> Call:
        """Prepares a call. An output goes to its array in `outputs`, nowhere if that is None, and
        otherwise to a new array, which `allocate` may make from the output and its shape."""
        if len(arguments) != len(self.inputs):
            arguments = self.in_order(arguments, {})
        words = list(map(word_for, self.inputs, arguments))
        framework = self._framework(arguments)
        arrays = dict(outputs) if outputs else {}
        for output in self.outputs:
            if allocate and output.name not in arrays:
                arrays[output.name] = allocate(output, self.shape_of(output, arguments))
            if output.name not in arrays:
                shape = self.shape_of(output, arguments)
                arrays[output.name], word = framework.allocate(shape, output.element)
            elif (word := arrays[output.name]) is not None:
                word = word_for(output, word, is_output=True)
            words.append(word)
        if len(arrays) > len(self.outputs):
            unknown = arrays.keys() - {output.name for output in self.outputs}
            raise ArgumentError(f"`{min(unknown)}` is not an output of {self}")
        return Call(self.function, tuple(words), arrays)

    def shape_of(self, output: Parameter, arguments: Sequence[Any]) -> list[int]:
        """It lets an unfit argument pass, since the kernel says best what is wrong with that."""
        shape = []
        for size in output.shape:
            if isinstance(size, int):
                shape.append(size)
            elif source := self._sources.get(size):
                argument, axis = arguments[source[0]], source[1]
                if axis is None:
                    shape.append(max(int(argument), 0))
                else:
                    shape.append(given[axis] if axis < len(given := argument.shape) else 0)
            else:
                raise ArgumentError(
                    f"the size of `{output}` does not follow from the arguments; "
                    "state it in the spec, or give `bind` an array for it"
                )
        return shape

    def _framework(self, arguments: Sequence[Any]) -> Framework:
        first = self._first_array
        return NUMPY if first is None else framework_of(type(arguments[first]))

    def _new_operation(self, skipped: tuple[str, ...]) -> "Operation":
        from winnow.xla import Operation  # It imports JAX.

        return self._operations.setdefault(skipped, Operation(self, skipped))


def _sources_of_sizes(inputs: Sequence[Parameter]) -> dict[int | str, tuple[int, int | None]]:
    """The position and the axis of the first array that has each size, or else of a number."""
    sources: dict[int | str, tuple[int, int | None]] = {}
    for position, parameter in reversed([*enumerate(inputs)]):
        if not parameter.is_array:
            sources.setdefault(parameter.name, (position, None))
        sources |= {size: (position, i) for i, size in enumerate(parameter.shape) if size != "_"}
    return sources


def word_for(parameter: Parameter, value: Any, is_output: bool = False) -> object:
    """The value as `_native.call` takes it."""
    if not (parameter.is_array or is_output):
        try:
            return _PACKERS[parameter.element](value)
        except (struct.error, TypeError, ValueError, OverflowError, RuntimeError) as error:
            raise ArgumentError(
                f"`{parameter.name}` must be one {parameter.element}: {error}"
            ) from None
    try:
        return framework_of(type(value)).lend(value, is_output)
    except AttributeError:
        kind = type(value).__name__
        raise ArgumentError(f"`{parameter.name}` must be an array, not {kind}") from None
    except (BufferError, RuntimeError) as error:
        raise ArgumentError(f"`{parameter.name}` cannot be used: {error}") from None
