"""The examples do what they say."""

import json
import re
from pathlib import Path

import numpy as np
import pytest
from graphs import write_communities, write_triples
from toolchain import BUILD, EXAMPLES, ROOT, execute, flags, winnow

FASHION_MNIST = Path("/usr/share/datasets/fashion-mnist")
NOISY_LABELS = ROOT.parent / "shared/data/noisy/fashion-mnist/pairflip45.npy"
GLIBC = {"libc", "libm", "libdl", "libpthread", "ld-linux-x86-64", "linux-vdso"}
SYSTEM_TOOLS = {"PATH": "/usr/local/bin:/usr/bin:/bin"}
NODE_FILES = {
    "link_prediction.wn": ["features", "links"],
    "node_classification.wn": ["features", "edges", "node_labels", "node_split"],
}
TRAINERS = sorted(
    spec.name for spec in EXAMPLES.glob("*.wn") if re.search("^train ", spec.read_text(), re.M)
)


def data_options(example, folder):
    if example == "knowledge_graph.wn":
        write_triples(folder)
        return flags(data=folder)
    if example in NODE_FILES:
        files = write_communities(folder)
        return flags(**{name: files[name] for name in NODE_FILES[example]})
    if example == "questions.wn":
        return flags(table=EXAMPLES / "questions.csv")
    if "fashion_mnist.wn" not in (EXAMPLES / example).read_text():
        return []
    for path in (FASHION_MNIST, NOISY_LABELS):
        if not path.exists():
            pytest.skip(f"{example} needs {path}")
    return flags(data=FASHION_MNIST, labels=NOISY_LABELS)


def run(example, out, **params):
    return winnow("run", EXAMPLES / example, *data_options(example, out), *flags(out=out, **params))


def metrics(out):
    return json.loads((out / "metrics.json").read_text())


@pytest.mark.parametrize("example", TRAINERS)
def test_gradients_pass_their_check(example, tmp_path):
    done = winnow(
        "check", "--gradients", EXAMPLES / example, *data_options(example, tmp_path), cwd=tmp_path
    )
    assert re.search("train .* is right", done.stdout)


def test_quickstart_gains_from_its_correction(tmp_path):
    run("quickstart.wn", tmp_path)
    figures = metrics(tmp_path)
    assert figures["wrong_labels"] == pytest.approx(0.4, abs=0.03)
    assert figures["corrected_accuracy"] > max(0.9, figures["plain_accuracy"] + 0.05)


def test_the_seed_decides_the_result(tmp_path):
    def figures(seed):
        run("quickstart.wn", tmp_path, seed=seed, epochs=2)
        return metrics(tmp_path)

    assert figures(1) == figures(1) != figures(2)


def test_forward_correction_reaches_88_percent(tmp_path):
    run("forward_correction.wn", tmp_path, epochs=30)
    assert metrics(tmp_path)["accuracy"] >= 0.88


def test_coteaching_reaches_73_percent(tmp_path):
    progress = run("coteaching.wn", tmp_path, epochs=30).stderr
    accuracies = [float(figure) for figure in re.findall(r"accuracy ([\d.]+)", progress)]
    assert len(accuracies) == 30
    assert np.mean(accuracies[-5:]) >= 0.73


def test_an_executable_stands_alone_and_predicts_as_run_does(tmp_path):
    example, program = "forward_correction.wn", tmp_path / "program"
    run(example, tmp_path / "run", epochs=1)
    winnow("build", EXAMPLES / example, "-o", program)
    execute(
        program, *data_options(example, tmp_path), *flags(out=tmp_path / "built", epochs=1), env={}
    )

    ran, built = ((tmp_path / out / "predictions.csv").read_text() for out in ("run", "built"))
    assert ran.splitlines() == built.splitlines()
    assert len(ran.splitlines()) == 1 + 10_000
    assert set(re.findall(r"([\w+-]+)\.so", execute("ldd", program).stdout)) <= GLIBC


def test_embedding_builds_with_the_systems_tools_and_learns(tmp_path):
    source = EXAMPLES / "embedding"
    execute("cmake", "-S", source, "-B", tmp_path, f"-DCMAKE_PREFIX_PATH={BUILD}", env=SYSTEM_TOOLS)
    execute("cmake", "--build", tmp_path, env=SYSTEM_TOOLS)
    report = execute(tmp_path / "trainer").stdout
    assert float(re.search(r"test accuracy ([\d.]+)", report)[1]) >= 0.9
