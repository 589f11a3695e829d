"""Turns Python's arguments into those of an exported kernel."""

import ctypes
import operator
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from types import SimpleNamespace
from typing import Any

from winnow.abi import ELEMENTS, Runtime, View
from winnow.errors import ArgumentError
from winnow.frameworks import NUMPY, Framework, framework_of


def _int32(number: Any) -> ctypes.c_int32:
    word = ctypes.c_int32(operator.index(number))
    if word.value != number:
        raise OverflowError(f"{number} does not fit in 32 bits")
    return word


SCALARS: dict[str, Callable[[Any], Any]] = {
    "bool": lambda flag: ctypes.c_int32(bool(flag)),
    "i32": _int32,
    "f32": ctypes.c_float,
    "f64": ctypes.c_double,
}


@dataclass(frozen=True)
class Parameter:
    """An input or an output of a kernel."""

    name: str
    element: str
    shape: Sequence[int | str]  # Numbers, names of sizes, or `_`. Empty for a scalar.
    is_array: bool  # On a GPU, a scalar output is too.

    def __str__(self) -> str:
        sizes = f"[{', '.join(map(str, self.shape))}]" if self.shape else ""
        return f"{self.name}: {self.element}{sizes}"


@dataclass
class Call:
    """A kernel with its arguments in place. Each call of it reads and writes the same arrays."""

    kernel: "Kernel"
    words: list[Any]
    outputs: dict[str, Any]
    framework: Framework

    def __call__(self) -> None:
        self.kernel.runtime.check(self.kernel.function(None, *self.words))

    def results(self) -> SimpleNamespace:
        """Makes the call, and gives the outputs by name, as arrays of the caller's framework."""
        self()
        arrays = self.framework.adopt(list(self.outputs.values()))
        return SimpleNamespace(**dict(zip(self.outputs, arrays, strict=True)))


class Kernel:
    """An `export kernel`. Call it with its arguments, by position or by name."""

    def __init__(self, runtime: Runtime, description: Mapping[str, Any]) -> None:
        self.runtime = runtime
        self.function: Callable[..., int] = runtime.shared[description["symbol"]]
        self.name: str = description["name"]
        self.inputs = [Parameter(**fields) for fields in description["inputs"]]
        self.outputs = [Parameter(**fields) for fields in description["outputs"]]
        self.defaults = {self.inputs[-1].name: 1} if description["minimizes"] else {}
        self.__doc__ = description["comment"]

    def __repr__(self) -> str:
        inputs, outputs = (", ".join(map(str, side)) for side in (self.inputs, self.outputs))
        return f"<kernel {self.name}({inputs}) -> {outputs}>"

    def __call__(self, /, *arguments: Any, **named: Any) -> SimpleNamespace:
        """Gives the outputs by name, in the framework of the first array among the arguments."""
        return self.bind(self.in_order(arguments, named)).results()

    def in_order(self, arguments: Sequence[Any], named: Mapping[str, Any]) -> list[Any]:
        """A value for each input."""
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
        words: list[Any] = [None] * len(arguments)
        sizes: dict[int | str, int] = {}
        framework = NUMPY
        # Backwards, so that the first array has the last word on the sizes and the framework.
        for position in range(len(arguments) - 1, -1, -1):
            parameter, argument = self.inputs[position], arguments[position]
            if parameter.is_array:
                framework = framework_of(argument)
                view = self._view(parameter, argument, writable=False)
                sizes.update(zip(parameter.shape, view.shape[:], strict=False))
                words[position] = ctypes.byref(view)
            else:
                words[position] = word = _scalar(parameter, argument)
                sizes.setdefault(parameter.name, word.value)

        arrays = dict(outputs or {})
        for parameter in self.outputs:
            if allocate and parameter.name not in arrays:
                arrays[parameter.name] = allocate(parameter, _shape(parameter, sizes))
            if parameter.name not in arrays:
                shape = _shape(parameter, sizes)
                arrays[parameter.name], view = framework.allocate(
                    self.runtime, shape, parameter.element
                )
                words.append(ctypes.byref(view) if parameter.is_array else _address(view))
            else:
                words.append(self._destination(parameter, arrays[parameter.name]))
        if len(arrays) > len(self.outputs):
            unknown = arrays.keys() - {parameter.name for parameter in self.outputs}
            raise ArgumentError(f"`{min(unknown)}` is not an output of {self}")
        return Call(self, words, arrays, framework)

    def _view(self, parameter: Parameter, array: Any, writable: bool) -> View:
        try:
            return framework_of(array).view(self.runtime, array, writable)
        except AttributeError:
            kind = type(array).__name__
            raise ArgumentError(f"`{parameter.name}` must be an array, not {kind}") from None
        except (BufferError, RuntimeError) as error:
            raise ArgumentError(f"`{parameter.name}` cannot be used: {error}") from None

    def _destination(self, parameter: Parameter, array: Any) -> Any:
        if array is None:
            return None
        view = self._view(parameter, array, writable=True)
        if parameter.is_array:
            return ctypes.byref(view)
        # The kernel gets a bare address, so it cannot check this itself.
        if (view.rank, ELEMENTS[view.type], view.device) != (0, parameter.element, 0):
            raise ArgumentError(
                f"`{parameter.name}` must be an array of {parameter.element} with no axes"
            )
        return _address(view)


def _scalar(parameter: Parameter, number: Any) -> Any:
    try:
        return SCALARS[parameter.element](number)
    except (TypeError, ValueError, OverflowError) as error:
        raise ArgumentError(
            f"`{parameter.name}` must be one {parameter.element}: {error}"
        ) from None


def _address(view: View) -> ctypes.c_void_p:
    address = ctypes.c_void_p(view.data)
    address.view = view  # type: ignore[attr-defined]  # This keeps the memory alive.
    return address


def _shape(output: Parameter, sizes: Mapping[int | str, int]) -> list[int]:
    if "_" in output.shape:
        raise ArgumentError(
            f"the size of `{output}` does not follow from the arguments; "
            "state it in the spec, or give `bind` an array for it"
        )
    # The kernel has more to say about a negative size than an allocator does.
    return [size if isinstance(size, int) else max(sizes[size], 0) for size in output.shape]
