"""Paths stay paths, in commands, generated C, make rules and pages."""

import shutil

import numpy as np
import pytest
import winnow as package
from toolchain import BUILD, WINNOW, execute

AWKWARD = "-@a b'\"$(touch ran)`touch ran`*<script>\\ ж字"
SPEC = "export kernel twice(x: f32[N]) = 2 * x\nreport answer = 42\n"


@pytest.fixture
def spec(tmp_path, monkeypatch):
    """It imports from an awkward folder, and the cache and TMPDIR are in one too."""
    monkeypatch.chdir(tmp_path)
    folder = tmp_path / f"{AWKWARD}\n"
    folder.mkdir()
    (folder / "part.wn").write_text("let unused = 1")
    quoted = folder.name.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n")
    (tmp_path / f"{folder.name}.wn").write_text(f'import "{quoted}/part.wn"\n{SPEC}')
    monkeypatch.setenv("WINNOW_CACHE", folder.name)
    monkeypatch.setenv("TMPDIR", folder.name[1:])
    (tmp_path / folder.name[1:]).mkdir()
    yield f"{folder.name}.wn"
    assert not list(tmp_path.rglob("ran"))


def test_a_run_and_its_page(tmp_path, spec):
    assert execute(WINNOW, "run", "--", spec, f"--out={AWKWARD}").stdout == "answer: 42\n"
    page = (tmp_path / AWKWARD / "report.html").read_text()
    assert "<script" not in page
    assert "&#60;script&#62;\\ ж字" in page


def test_headers_and_the_package(tmp_path, spec):
    execute(WINNOW, "lib", f"--output={AWKWARD}", "--", spec)
    [header] = (tmp_path / AWKWARD).glob("*.hpp")
    execute("c++", "-std=c++17", "-fsyntax-only", "-Wall", "-Werror", f"-I{header.parent}", header)
    assert package.compile(spec).twice(np.float32([1, 2])).result.tolist() == [2, 4]


def test_a_make_rule_refuses_what_it_cannot_quote(spec):
    said = execute(WINNOW, "lib", "--depfile=rule", "--", spec, status=1).stderr
    assert "a make rule cannot name" in said


def test_an_installation(tmp_path, spec):
    (tmp_path / AWKWARD / "bin").mkdir(parents=True)
    shutil.copy(WINNOW, tmp_path / AWKWARD / "bin")
    shutil.copytree(BUILD / "lib/winnow", tmp_path / AWKWARD / "lib/winnow")
    (tmp_path / "words.wn").write_text('print "apple" matches /^a/')
    assert execute(tmp_path / AWKWARD / "bin/winnow", "run", "words.wn").stdout == "true\n"
