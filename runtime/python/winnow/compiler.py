"""Runs the `winnow` command, which keeps what it compiles in its cache."""

import os
import subprocess
from pathlib import Path

from winnow.errors import CompileError
from winnow.library import Library


def compile(spec: str | os.PathLike[str]) -> Library:
    """The exported kernels of the spec in a file."""
    return _compile(Path(spec).absolute(), "")


def compile_text(spec: str) -> Library:
    """The exported kernels of a spec that is given as text."""
    return _compile(Path("/dev/stdin"), spec)


def _compile(spec: Path, standard_input: str) -> Library:
    program = os.environ.get("WINNOW") or "winnow"
    command: list[str | Path] = [program, "lib", "--cached", spec]
    try:
        done = subprocess.run(command, input=standard_input.encode(), capture_output=True)
    except OSError as error:
        raise CompileError(
            f"cannot run `{program}`: {error.strerror}; put Winnow's folder `bin` on PATH, "
            "or set WINNOW to the command's path"
        ) from None
    if done.returncode != 0:
        message = done.stderr.decode(errors="replace").strip()
        raise CompileError(message or f"`{program}` ended with status {done.returncode}")
    return Library(os.fsdecode(done.stdout.removesuffix(b"\n")))
