"""highlight.py ROOT SPEC: marks up a spec as an editor would, and fails if a keyword of the
parser's grammar is nowhere highlighted. Operators are left plain."""

import json
import re
import sys
from pathlib import Path


def spans(rules, line):
    """As in TextMate, the match that starts first wins, and of those the first rule."""
    position = 0
    while found := [(m, rule) for regex, rule in rules if (m := regex.search(line, position))]:
        match, rule = min(found, key=lambda pair: pair[0].start())
        for group, capture in rule.get("captures", {0: rule}).items():
            yield *match.span(int(group)), capture["name"]
        position = match.end()


def regex_of(rule):
    if "begin" in rule:
        inside = "|".join(inner["match"] for inner in rule["patterns"])
        return re.compile(f"{rule['begin']}(?:{inside}|.)*?(?:{rule['end']})")
    return re.compile(rule["match"])


def main():
    root, spec = map(Path, sys.argv[1:])
    patterns = json.loads((root / "editors/winnow.tmLanguage.json").read_text())["patterns"]
    rules = [(regex_of(rule), rule) for rule in patterns]
    grammar = (root / "compiler/syntax/Winnow.g4").read_text()
    unseen = set(re.findall(r"^[A-Z]\w* *: '([a-z]+)' ;", grammar, re.MULTILINE))
    if not unseen:
        sys.exit("found no keywords")

    for line in spec.read_text().splitlines():
        for start, end, scope in reversed(list(spans(rules, line))):
            text, kind = line[start:end].lstrip(), scope.partition(".")[0]
            if kind in ("constant", "keyword", "storage"):
                unseen.discard(text)
            if scope != "keyword.operator.winnow":
                line = f"{line[: end - len(text)]}<{kind} {text}>{line[end:]}"
        print(line)
    if unseen:
        sys.exit(f"these keywords are not highlighted: {', '.join(sorted(unseen))}")


if __name__ == "__main__":
    main()
