"""Rules, TF-IDF and CSV output, against Python's own string functions, `re` and `csv`."""

import csv
import re
from collections import Counter
from itertools import pairwise

import numpy as np
import pytest
import saved
from toolchain import flags, winnow

PIECES = [
    "my",
    "Myself",
    "ÉTÉ",
    "été",
    "check it OUT",
    "http://a.b",
    "x",
    "42",
    "a_b",
    "щи",
    "e-my",
]
SEPARATORS = [" ", "  ", ", ", "\n", "\t", "\u00a0", '"', ""]
NEW_TEXTS = ["My my ÉTÉ unseen", "?"]

RULES = {
    'contains(t.text, "my")': lambda text: "my" in text.lower(),
    'contains(t.text, ["Été", "it out"])': lambda text: bool(re.search("(?i)été|it out", text)),
    'has_word(t.text, ["my", "щи"])': lambda text: bool(re.search(r"(?i)\b(my|щи)\b", text)),
    r"t.text matches /https?:\/\//": lambda text: "http://" in text,
    "not t.text matches /^check.*out/i": lambda text: not re.search("(?i)^check.*out", text),
    "words(t.text)": lambda text: len(text.split()),
    "n => characters(t.text[n])": len,
    't.text == "x"': lambda text: text == "x",
}


@pytest.fixture(scope="module")
def texts():
    """Enough for several chunks and threads."""
    random = np.random.default_rng(0)
    pairs = [piece + separator for piece in PIECES for separator in SEPARATORS]
    drawn = random.choice(pairs, (20_000, 12)).tolist()
    return ["".join(row[: n % 13]) for n, row in enumerate(drawn)]


@pytest.fixture(scope="module")
def folder(tmp_path_factory, texts):
    folder = tmp_path_factory.mktemp("text")
    with (folder / "texts.csv").open("w", newline="") as file:
        csv.writer(file).writerows([["id", "text"], *enumerate(texts)])
    rules = ", ".join(f"r{number}: {rule}" for number, rule in enumerate(RULES))
    (folder / "spec.wn").write_text(
        f"""data t = read_table(out / "texts.csv")
        let known = vocabulary(t.text, most: 40, fewest: 2, longest: 2)
        write {{
          rules: {{ {rules} }}, known: known, features: tfidf(t.text, like: known)
          new: tfidf(["{'", "'.join(NEW_TEXTS)}"], like: known)
        }} to out / "results.safetensors"
        write {{ id: t.id, text: t.text }} to out / "copy.csv"
        """
    )
    winnow("run", folder / "spec.wn", *flags(out=folder))
    return folder


@pytest.mark.parametrize(("number", "rule"), list(enumerate(RULES)))
def test_rules(folder, texts, number, rule):
    expected = [RULES[rule](text) for text in texts]
    assert len(set(expected)) > 1
    assert saved.load(folder / "results.safetensors")[f"rules.r{number}"].tolist() == expected


def terms_of(text):
    words = re.findall(r"\b\w\w+\b", text.lower())
    return words + [f"{a} {b}" for a, b in pairwise(words)]


def test_tfidf_follows_scikit_learn(folder, texts):
    """Its default tokens, `smooth_idf` and `norm="l2"`, as its user guide states them."""
    results = saved.load(folder / "results.safetensors")
    frequency = Counter(term for text in texts for term in set(terms_of(text)))
    terms = sorted(sorted(frequency, key=lambda term: (-frequency[term], term))[:40])
    assert results["known.terms"] == terms
    weights = 1 + np.log((1 + len(texts)) / (1 + np.array([frequency[term] for term in terms])))
    for name, given in {"features": texts[:500], "new": NEW_TEXTS}.items():
        rows = weights * [[terms_of(text).count(term) for term in terms] for text in given]
        lengths = np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-30)
        np.testing.assert_allclose(results[name][:500], rows / lengths, atol=1e-6)


def test_written_text_reads_back(folder, texts):
    with (folder / "copy.csv").open(newline="") as file:
        assert list(csv.reader(file))[1:] == [[str(n), text] for n, text in enumerate(texts)]
