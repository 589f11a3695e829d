"""Small inputs that would grow without end are refused, within a cap on memory and on time."""

import gzip
import io
import resource
import zipfile

import numpy as np
import pytest
from toolchain import ROOT, flags, winnow

MEBIBYTE = 2**20
CAP = 2048 * MEBIBYTE
NO_ROOM = "it unpacks to more than 512 MiB, which is a quarter of the memory"


def refusal(*command, memory=CAP):
    def cap():
        resource.setrlimit(resource.RLIMIT_AS, (memory, memory))
        resource.setrlimit(resource.RLIMIT_CPU, (30, 30))

    return winnow(*command, target="cpu", status=1, preexec_fn=cap).stderr


def chain(first, step, length, last=""):
    """Lines in which `step` makes each number's definition from the one before."""
    return "\n".join([first, *(step.format(n + 1, n) for n in range(length)), last])


DOUBLING = "fn f0(x) = x", "fn f{0}(x) = f{1}(f{1}(x))"
SPECS = {
    "calls": (chain(*DOUBLING, 60, "print f60(1)"), "over 500,000 expressions"),
    "kernels": (
        chain(chain(*DOUBLING, 14), "export kernel k{0}(x: f32) = f14(x)", 100),
        "over 500,000 expressions",
    ),
    "losses": (
        chain("let a0 = gce", "let a{0} = a{1} + a{1}", 60, "print a60([1.0, 2.0], 0)"),
        "the spec is too large",
    ),
    "recursion": ("fn f(x) = f(x)\nprint f(1)", "calls nest more than 256 deep"),
    "nesting": (f"fn f(x) = {'-' * 190}f(x)\nprint f(1)", "calls nest more than 256 deep"),
    "lists": (chain("let a0 = 1", "let a{0} = [a{1}, a{1}]", 60), "over 2 million values"),
    "operations": ("let l = range(10000)\nprint [sum(l) for i in l]", "over 500,000 operations"),
    "gradients": (
        chain(
            "fn f0(x) = sum(tanh(x) * sin(x))",
            "fn f{0}(x) = sum(gradient(f{1}, x))",
            30,
            "print f30(f32([1, 2]))",
        ),
        "this gradient is too large",
    ),
    "name": (f"let {'a' * 201} = 1", "a name may not have more than 200 characters"),
    "block": (chain("print {", "let a = 1", 5001, "a }"), "more than 5,000 statements"),
    "record": (chain("print {", "a{0}: 1", 5001, "}"), "more than 5,000 fields"),
}


@pytest.mark.parametrize("kind", SPECS)
def test_specs(tmp_path, kind):
    text, cause = SPECS[kind]
    (tmp_path / "spec.wn").write_text(text)
    assert cause in refusal("check", tmp_path / "spec.wn")


@pytest.mark.parametrize(
    ("files", "padding", "limit"), [(1001, 0, "1,000 files"), (5, 10**6, "4 MiB")]
)
def test_imports(tmp_path, files, padding, limit):
    for n in range(files):
        (tmp_path / f"{n}.wn").write_text(f'import "{n + 1}.wn"' + " " * padding)
    assert f"may not have more than {limit}" in refusal("check", tmp_path / "0.wn")


def test_stored_arrays(tmp_path):
    sums = chain("let x0 = f32([1, 2])", "let x{0} = x{1} / sum(x{1})", 5001, "print x5001")
    (tmp_path / "spec.wn").write_text(sums)
    assert "it stores over 5,000 arrays" in refusal("run", tmp_path / "spec.wn")


def test_too_little_memory_to_compile(tmp_path):
    (tmp_path / "spec.wn").write_text("print 1")
    assert "compiling needs 1 GiB" in refusal("run", tmp_path / "spec.wn", memory=800 * MEBIBYTE)


def test_long_lists_become_arrays(tmp_path):
    """Past 32 items, a list is stacked in runs, and past 256 in runs of those."""
    (tmp_path / "spec.wn").write_text("""
        let x = f64([3, 5])
        let rows = fn(x) = [i * x for i in range(40)]
        write rows(x) to out / "rows.npy"
        write gradient(fn(x) = sum(rows(x)[:, 1]), x) to out / "gradient.npy"
        write concat([x[0]], [i / 10 for i in range(300)]) to out / "numbers.npy"
    """)
    winnow("run", tmp_path / "spec.wn", *flags(out=tmp_path))
    np.testing.assert_array_equal(np.load(tmp_path / "rows.npy"), np.outer(range(40), [3, 5]))
    np.testing.assert_array_equal(np.load(tmp_path / "gradient.npy"), [0, sum(range(40))])
    np.testing.assert_array_equal(np.load(tmp_path / "numbers.npy"), [3, *np.arange(300) / 10])


@pytest.fixture(scope="module")
def refusal_of(tmp_path_factory):
    """What one program says of a file that it reads as `kind`."""
    folder = tmp_path_factory.mktemp("reader")
    (folder / "spec.wn").write_text("""
        classes a, b
        param table = ""; param saved = ""; param rows = 0
        print either(table == "", fn() = 0, fn() = size(read_labels(table)))
        print either(saved == "", fn() = 0, fn() = size(load_reals(saved, "a", 1)))
        print (i < rows, j < rows) => i * j
    """)
    winnow("run", folder / "spec.wn", target="cpu")
    return lambda **given: refusal("run", folder / "spec.wn", *flags(**given))


def npy_header(kind, *shape):
    file = io.BytesIO()
    fields = {"descr": kind, "fortran_order": False, "shape": shape}
    np.lib.format.write_array_header_1_0(file, fields)
    return file.getvalue()


def test_array_with_too_many_elements(refusal_of):
    assert "2147483647" in refusal_of(rows=50_000)


@pytest.mark.parametrize("shape", [(0, 10**9), (10**9, 0)])
def test_empty_array_with_a_long_axis(tmp_path, refusal_of, shape):
    (tmp_path / "a.npy").write_bytes(npy_header("<i4", *shape))
    assert "holds no numbers" in refusal_of(table=tmp_path / "a.npy")


def test_gzipped_table(tmp_path, refusal_of):
    (tmp_path / "a.gz").write_bytes(gzip.compress(b"1\n" * MEBIBYTE) * 4096)
    assert NO_ROOM in refusal_of(table=tmp_path / "a.gz")


def test_gzipped_texts(tmp_path, refusal_of):
    (tmp_path / "a.gz").write_bytes(gzip.compress(npy_header("<U1", 10**9)))
    assert NO_ROOM in refusal_of(table=tmp_path / "a.gz")


@pytest.mark.parametrize(("stated", "cause"), [(2**40, NO_ROOM), (200, "cannot read")])
def test_npz(tmp_path, refusal_of, stated, cause):
    with zipfile.ZipFile(tmp_path / "a.npz", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("a.npy", npy_header("|u1", MEBIBYTE) + bytes(MEBIBYTE))
        archive.getinfo("a.npy").file_size = stated
    assert cause in refusal_of(table=tmp_path / "a.npz")


def test_parquet(refusal_of):
    """Its dictionary has one text of 64 KiB, which each of a million rows holds."""
    assert NO_ROOM in refusal_of(table=ROOT / "test/python/Inputs/repeats.parquet")


@pytest.mark.parametrize("line", ['{"k#": 1}', '{"a": {"k#": 1}, "b": "\\"}"}'])
def test_json_whose_objects_share_no_keys(tmp_path, refusal_of, line):
    lines = (line.replace("#", str(row)) for row in range(10_000))
    (tmp_path / "a.jsonl").write_text("\n".join(lines))
    assert "too few keys in common" in refusal_of(table=tmp_path / "a.jsonl")


def test_nested_json(tmp_path, refusal_of):
    text = b'{"__metadata__": ' + b"[" * 10**6 + b"]" * 10**6 + b"}"
    (tmp_path / "a.jsonl").write_bytes(text)
    (tmp_path / "a.safetensors").write_bytes(len(text).to_bytes(8, "little") + text)
    assert "nested too deep" in refusal_of(table=tmp_path / "a.jsonl")
    assert "nested too deep" in refusal_of(saved=tmp_path / "a.safetensors")
