"""Module.cpp."""

def describe(
    entry: int, error_of: int, parameters: list[tuple[str, int, int]], /
) -> tuple[object, int]:
    """A `Function`, and its address."""

def call(function: object, words: tuple[object, ...], /) -> tuple[int, bytes] | None:
    """Gives the status and the message of a failure. A word is a DLPack capsule, the bytes of a
    number or of a `View`, or None."""

def xla_handler() -> object: ...
