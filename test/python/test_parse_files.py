"""Parses in CoNLL-U files, and structured votes in tables."""

import pytest
from simulated_votes import read_csv, run_spec
from toolchain import EXAMPLES

FOLDER = EXAMPLES / "label_spaces"
SENTENCES = [["Dogs", "chase", "#cats"], ["Vamos", "nos"]]


def conllu(heads, sentences=SENTENCES):
    lines, heads = [], iter(heads)
    for words in sentences:
        lines += ["# text = " + " ".join(words), "1-2\tjoined" + "\t_" * 8]
        lines += [
            f"{n}\t{word}\t_\t_\t_\t_\t{next(heads)}\t_\t_\t_" for n, word in enumerate(words, 1)
        ]
        lines += ["2.1\tunspoken" + "\t_" * 8, ""]
    return "\n".join(lines)


def combine(folder, status=0, **parsers):
    (folder / "parses").mkdir()
    for name, text in parsers.items():
        (folder / "parses" / f"{name}.conllu").write_text(text, newline="")
    return run_spec(FOLDER / "conllu.wn", folder, status, parses=folder / "parses")


def test_each_file_of_a_folder_is_a_source(tmp_path):
    saved_on_windows = "\ufeff" + conllu([2, 0, 1, 0, 1]).replace("\n", "\r\n")
    on_old_macs = conllu([2, 0, 2, 2, 0]).replace("\n", "\r")
    combine(tmp_path, a=on_old_macs, b=saved_on_windows, c=conllu(["_", 0, 2, 0, 1]))
    rows = [tuple(row.values()) for row in read_csv(tmp_path / "labels.csv")]
    assert rows == list(zip("11122", SENTENCES[0] + SENTENCES[1], "20201", strict=True))
    assert [row["source"] for row in read_csv(tmp_path / "sources.csv")] == ["a", "b", "c"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (conllu([2, 0, 2, 2, 1]), "source b on the row of item 4 is not part of a tree"),
        (
            conllu([2, 0, "two", 0, 1]),
            "b.conllu: line 5 has `two` where the number of a word belongs",
        ),
        (conllu([2, 0, 2], SENTENCES[:1]), "the file has 3 words, but the other parses have 5"),
        (
            conllu([0, 1], [["Dogs", "bite"]]),
            "line 4 has the word `bite` where the other parses have `chase`",
        ),
        (conllu([0] * 5, [SENTENCES[0] + SENTENCES[1]]), "at line 6, its sentences differ"),
        (conllu([2, 0, 2, 0, 1]).replace("\t", " "), "line 2 has 1 fields"),
        (conllu([2, 0, 2, 0, 1]).replace("\tDogs", "\tDo\tgs"), "line 3 has 11 fields"),
    ],
)
def test_a_bad_parse_is_located(text, message, tmp_path):
    assert message in combine(tmp_path, 1, a=conllu([2, 0, 2, 0, 1]), b=text).notes


RANKINGS = (
    "item,judge,first,second,third\nx,ann,2,0,1\nx,bo,2,0,1\nx,cy,0,1,2\ny,ann,1,0,\ny,cy,0,2,\n"
)


def test_rankings_in_a_table(tmp_path):
    run_spec(FOLDER / "rankings.wn", tmp_path, votes=RANKINGS)
    assert ["".join(row.values()) for row in read_csv(tmp_path / "labels.csv")] == ["x201", "y102"]


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("y,bo,1,1,0", "source bo on the row of item y is not a permutation"),
        ("y,bo,1,0.5,2", "source `bo` on the item `y` holds 0.5, which is not a whole number"),
        ("x,bo,0,1,2", "source `bo` on the item `x` is given twice"),
    ],
)
def test_a_bad_ranking_in_a_table_is_named(row, message, tmp_path):
    notes = run_spec(FOLDER / "rankings.wn", tmp_path, status=1, votes=f"{RANKINGS}{row}\n").notes
    assert message in notes
