"""check_snippets.py ROOT PAGE...: tries the fenced code of each page, in the current folder.

The words after a fence say how:

    winnow            Run it.
    winnow check      Only check it, since it needs files.
    winnow continued  Add it to the spec before.
    winnow file=NAME  Give it that name. If it exports kernels, make a library instead of running.
    c, cpp            Link it with the last library, and run it.
    python            Run it. It can be `continued` too.
    python needs=NAME Run it only where that module is installed.
    ... excerpt=PATH  It is part of that file, which has tests of its own.
    output            What the code before prints. `...` stands for anything within a line.
    error             The code before fails, and says this.
"""

import importlib.util
import re
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

FENCED = re.compile(r"^```(.*)\n((?:.*\n)*?)```$", re.MULTILINE)
COMPILERS = {"c": ["cc", "-std=c99"], "cpp": ["c++", "-std=c++17"]}


@dataclass
class Snippet:
    place: str
    language: str
    options: dict[str, str]
    code: str
    output: str = ""
    error: str = ""


def read_snippets(page):
    text = page.read_text()
    snippets = []
    for match in FENCED.finditer(text):
        language, *words = match[1].split() or [""]
        options = dict(word.partition("=")[::2] for word in words)
        if "continued" in options:
            snippets[-1].code += match[2]
        elif language == "output":
            snippets[-1].output += match[2]
        elif language == "error":
            snippets[-1].error += match[2]
        elif language in ("winnow", "python") or language in COMPILERS or "excerpt" in options:
            line = text.count("\n", 0, match.start()) + 1
            snippets.append(Snippet(f"{page}:{line}", language, options, match[2]))
    return snippets


class Checker:
    def __init__(self, root):
        self.root = root
        self.library = None

    def commands(self, snippet):
        source = Path(snippet.options.get("file", "snippet.wn"))
        if snippet.language == "python":
            return [[sys.executable, "-c", snippet.code]]
        if snippet.language in COMPILERS:
            source = source.with_suffix(f".{snippet.language}")
        source.write_text(snippet.code)
        if snippet.language in COMPILERS:
            flags = ["-Wall", "-Wextra", "-Werror", f"-I{self.library}", "-o", "snippet"]
            libraries = [f"{self.library}/lib{self.library}.a", "-lm", "-lpthread"]
            return [[*COMPILERS[snippet.language], *flags, source, *libraries], ["./snippet"]]
        if "check" in snippet.options:
            return [["winnow", "check", source]]
        if "export kernel" in snippet.code:
            self.library = source.stem
            return [["winnow", "lib", source]]
        return [["winnow", "run", source]]

    def fault(self, snippet):
        """What is wrong with the snippet, if anything."""
        if path := snippet.options.get("excerpt"):
            return None if snippet.code in (self.root / path).read_text() else f"not in {path}"
        if (module := snippet.options.get("needs")) and not importlib.util.find_spec(module):
            return None
        for command in self.commands(snippet):
            done = subprocess.run(command, capture_output=True, text=True, check=False)
            if done.returncode != (1 if snippet.error else 0):
                return f"exit status {done.returncode}\n{done.stderr}"
        expected = snippet.error or snippet.output
        actual = done.stderr if snippet.error else done.stdout
        if not re.fullmatch(".*".join(map(re.escape, expected.split("..."))), actual):
            return f"expected\n{expected}but got\n{actual}"
        return None


def main():
    root, *pages = map(Path, sys.argv[1:])
    snippets = [snippet for page in pages for snippet in read_snippets(page)]
    if not snippets:
        sys.exit("found no snippets")
    checker = Checker(root)
    faults = [f"{each.place}: {fault}" for each in snippets if (fault := checker.fault(each))]
    sys.exit("\n".join(faults) or None)


if __name__ == "__main__":
    main()
