"""A shared library of exported kernels."""

import json
import os
from collections.abc import Iterator
from pathlib import Path

from winnow.abi import Runtime
from winnow.errors import Error
from winnow.kernel import Kernel

MANIFEST_FORMAT = 1


class Library:
    """Loads what `winnow lib --shared` made. Each kernel is an attribute, and an item."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        runtime = Runtime(Path(path).absolute())
        manifest = json.loads(runtime.manifest())
        if manifest["format"] != MANIFEST_FORMAT:
            raise Error(f"{path} was made by another version of Winnow than this package")
        self.__kernels = {fields["name"]: Kernel(runtime, fields) for fields in manifest["kernels"]}
        vars(self).update(self.__kernels)

    def __repr__(self) -> str:
        return f"<library of {', '.join(self.__kernels)}>"

    def __iter__(self) -> Iterator[Kernel]:
        return iter(self.__kernels.values())

    def __getitem__(self, name: str) -> Kernel:
        return self.__kernels[name]

    def __getattr__(self, name: str) -> Kernel:
        raise AttributeError(f"the spec exports no kernel `{name}`")
