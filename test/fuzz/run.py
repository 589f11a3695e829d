"""Fuzzes the file readers, and the parser and checker, under ASan and UBSan."""

import argparse
import gzip
import io
import json
import os
import re
import subprocess
import sys
from pathlib import Path

import numpy as np

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("WINNOW_BUILD", ROOT / "build"))
READERS = 20

TABLES = [
    "item,worker,label\na,x,ham\na,y,spam\nb,x,ham\n",
    'Title\n\nid;a;b\n"a";1,5;NA\nb;0;1\n;;\n',
    "item,source,value\na,x,1.5\nb,x,2\n",
    "src,dst,weight\na,b,1\nb,c,2\n",
    "a b\nb c\n",
    ",a,b\na,0,1\nb,1,0\n",
    "a\tr\tb\nb\tr\tc\n",
    "id,p_a,p_b,label\na,0.5,0.5,a\nb,0.1,0.9,b\n",
    "# text\n1\tGo\t_\t_\t_\t_\t0\t_\t_\t_\n2\ton\t_\t_\t_\t_\t1\t_\t_\t_\n\n",
    "a,b\n0,1\n1,\n",
    '{"item": "a", "label": 1}\n{"item": "b", "label": 0}\n',
]


def saved(save, *arrays):
    file = io.BytesIO()
    save(file, *arrays)
    return file.getvalue()


def files():
    matrix = np.array([[0, 1], [1, 0]])
    arrays = [matrix.astype("i1"), matrix.T.astype(">f4"), matrix[0], np.array(["a", "b"])]
    checkpoint = {"digest": "", "files": {}, "curves": {"loss": [1, 0.5]}, "epochs": 2}
    fields = {
        "__metadata__": {"text:b": '["x"]', "checkpoint": json.dumps(checkpoint)},
        "state.0": {"dtype": "I32", "shape": [2], "data_offsets": [0, 8]},
        "a": {"dtype": "F32", "shape": [1], "data_offsets": [0, 4]},
    }
    header = json.dumps(fields).encode()
    yield from (table.encode() for table in TABLES)
    yield from (saved(np.save, array) for array in [*arrays, np.zeros((2, 2, 2))])
    yield saved(np.savez, matrix)
    yield from (gzip.compress(x, mtime=0) for x in (saved(np.save, matrix), TABLES[0].encode()))
    yield bytes([0, 0, 8, 2, 0, 0, 0, 1, 0, 0, 0, 2, 1, 0])  # IDX
    yield len(header).to_bytes(8, "little") + header + bytes(8)


def reader_seeds():
    return [bytes([reader]) + file for reader in range(READERS) for file in files()]


def spec_seeds():
    """The cases of the tests of syntax and of the front end, and the manual's snippets."""
    tests = [path for x in ("syntax", "frontend") for path in (ROOT / "test" / x).glob("*.test")]
    cases = [case for path in tests for case in re.split("#--- .*\n", path.read_text())[1:]]
    for page in (ROOT / "docs").glob("*.md"):
        cases += re.findall(r"```winnow.*\n([^`]*)```", page.read_text())
    return [re.sub(r"(?m)^(#|import).*\n", "", case).encode() for case in cases]


def main():
    parser = argparse.ArgumentParser(prog="./dev fuzz", description=__doc__)
    parser.add_argument("what", choices=["readers", "specs"])
    parser.add_argument("--seconds", type=int, default=600)
    options, for_libfuzzer = parser.parse_known_args()

    corpus = BUILD / "fuzzing" / options.what
    corpus.mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(reader_seeds() if options.what == "readers" else spec_seeds()):
        (corpus / f"seed-{number}").write_bytes(seed)
    limits = [f"-max_total_time={options.seconds}", "-max_len=1000", "-timeout=20"]
    limits.append("-close_fd_mask=2")  # Readers leave notes there.
    command = [BUILD / "bin" / f"fuzz-{options.what}", *limits, *for_libfuzzer, corpus]
    # MLIR's own code does not unpoison the memory that its headers poison.
    settings = {"ASAN_OPTIONS": "allow_user_poisoning=0", "WINNOW_THREADS": "1"}
    sys.exit(subprocess.run(command, cwd=corpus.parent, env=os.environ | settings).returncode)


if __name__ == "__main__":
    main()
