"""What the package raises."""


class Error(Exception):
    """The base of the others."""


class CompileError(Error):
    """The spec has a fault, or the compiler cannot be run."""


class DataError(Error, ValueError):
    """A value is wrong: a NaN, a label out of range, a loss that diverged, a failed `require`."""


class ArgumentError(Error, TypeError):
    """The call is wrong: a missing argument, a type or a shape."""


class DeviceError(Error):
    """There is no usable GPU or driver, or it refused the work."""


def failure(status: int, message: bytes) -> Exception:
    """What a `WinnowStatus` stands for."""
    kinds = {1: DataError, 2: ArgumentError, 3: MemoryError, 4: DeviceError}
    kind: type[Exception] = kinds[status]
    return kind(message.decode(errors="replace"))
