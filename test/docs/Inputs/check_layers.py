"""check_layers.py ROOT: fails if a folder includes one that architecture.md lists below it."""

import re
import sys
from pathlib import Path


def faults(root):
    layers = re.findall(r"^\| \[([\w/]+)\]", (root / "docs/architecture.md").read_text(), re.M)
    for place, layer in enumerate(layers):
        if layer.startswith("runtime"):
            barred = ["compiler", "dialect", *layers[place + 1 :]]
        else:
            barred = [below for below in layers[place + 1 :] if not below.startswith("runtime")]
        for file in [*(root / layer).rglob("*.h"), *(root / layer).rglob("*.cpp")]:
            for header in re.findall(r'^#include "(.*)"', file.read_text(), re.M):
                if any(header.startswith(f"{folder}/") for folder in barred):
                    yield f"{file} may not include {header}"


if __name__ == "__main__":
    sys.exit("\n".join(faults(Path(sys.argv[1]))) or None)
