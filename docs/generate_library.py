#!/usr/bin/env python3
"""Writes library.md from the comments in the standard library.

A file's public definitions come first. Those after the line `# Helpers` are left out.
"""

import argparse
import re
from pathlib import Path

DOCS = Path(__file__).resolve().parent
LIBRARY = DOCS.parent / "compiler" / "std"

INTRODUCTION = """\
<!-- Made by generate_library.py from the comments in compiler/std. Do not edit. -->

# Standard library

Every spec can use these, and the [builtins](language.md#builtins). A parameter with a type is
[batched](language.md#batching), so a function of one example also takes many. What follows the
line `# Helpers` in a source file is not listed: it serves the library, and may change.
"""

HELPERS = "\n# Helpers\n"

# A comment, and the line or lines of the declaration up to its body. Parameters may hold one more
# level of brackets, and a runtime function ends with its results.
DECLARATION = re.compile(
    r"""^(?P<comment>(?:\#.*\n)*)
        (?:extern\ (?:io\ )?)?
        (?P<signature>
          (?:fn|loss|schedule)\ \w+\((?:[^()]|\([^()]*\))*\)(?:\ ->\s*.*)?
          | param\ .*
          | let\ \w+
        )""",
    re.MULTILINE | re.VERBOSE,
)


def prose(comment: str) -> str:
    return " ".join(line.removeprefix("#").strip() for line in comment.splitlines())


def public_text(path: Path) -> str:
    return path.read_text().partition(HELPERS)[0]


def section(path: Path) -> str:
    opening, _, body = public_text(path).partition("\n\n")
    lines = [
        f"## {path.stem}",
        "",
        f"{prose(opening)} ([Source](../compiler/std/{path.name}))",
        "",
        "| Definition | Meaning |",
        "|---|---|",
    ]
    for match in DECLARATION.finditer(body):
        signature = " ".join(match["signature"].removeprefix("fn ").split())
        if not match["comment"]:
            raise SystemExit(f"{path.name}: `{signature}` needs a comment")
        meaning = prose(match["comment"]).replace("|", r"\|")
        lines.append(f"| `{signature}` | {meaning} |")
    return "\n".join(lines) + "\n"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("-o", "--output", type=Path, default=DOCS / "library.md")
    paths = [path for path in sorted(LIBRARY.glob("*.wn")) if DECLARATION.search(public_text(path))]
    contents = ", ".join(f"[{path.stem}](#{path.stem})" for path in paths) + "\n"
    parser.parse_args().output.write_text("\n".join([INTRODUCTION, contents, *map(section, paths)]))


if __name__ == "__main__":
    main()
