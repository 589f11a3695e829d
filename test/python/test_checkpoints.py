"""A run that is stopped anywhere resumes to the result of an unbroken one."""

import json
import resource
import shutil
import subprocess

import numpy as np
import pytest
import saved
from toolchain import SPECS, WINNOW, default_target, flags, winnow

SPEC = SPECS / "resumed.wn"
OUTPUTS = ["metrics.json", "result.safetensors"]


@pytest.fixture(scope="module")
def unbroken(tmp_path_factory):
    """A folder with the data, and the outputs of a run that kept no checkpoint."""
    folder = tmp_path_factory.mktemp("unbroken")
    random = np.random.default_rng(0)
    np.save(folder / "x.npy", random.normal(size=(20_000, 20)))
    np.save(folder / "y.npy", random.integers(3, size=20_000))
    winnow("run", SPEC, *flags(folder=folder, out=folder))
    return folder


def options(data, out, **more):
    return flags(folder=data, out=out, checkpoint=out / "kept", **more)


def outputs(folder):
    return [(folder / name).read_bytes() for name in OUTPUTS]


def files_in(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def command(arguments):
    return [WINNOW, "run", SPEC, f"--target={default_target()}", *arguments]


def limit_files_to(size):
    return lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))


def test_a_run_resumes_from_every_epoch(unbroken, tmp_path):
    """Each run has room to print one epoch, and fails at the next."""
    limit, printed = 10**7, []
    while len(printed) < 20:
        with (tmp_path / "printed").open("w+b") as stdout:
            stdout.seek(limit - 2)
            run = subprocess.run(
                command(options(unbroken, tmp_path)),
                stdout=stdout,
                preexec_fn=limit_files_to(limit),
            )
            stdout.seek(limit - 2)
            printed.append(int(stdout.read()))
        if run.returncode == 0:
            break
    assert printed == [*range(3), *range(3), *range(8)]
    assert outputs(tmp_path) == outputs(unbroken)


@pytest.mark.parametrize("epochs", [1, 3, 7, 14])
def test_killed_runs_resume(unbroken, tmp_path, epochs):
    with subprocess.Popen(command(options(unbroken, tmp_path)), stdout=subprocess.PIPE) as run:
        for _ in range(epochs):
            assert run.stdout.readline()
        run.kill()
    winnow("run", SPEC, *options(unbroken, tmp_path))
    assert outputs(tmp_path) == outputs(unbroken)


def test_a_finished_run_trains_no_more(unbroken, tmp_path):
    winnow("run", SPEC, *options(unbroken, tmp_path))
    elsewhere = tmp_path / "elsewhere"
    said = winnow("run", SPEC, *options(unbroken, tmp_path), *flags(out=elsewhere)).stderr
    assert said.splitlines()[1::2] == [f"resumed after epoch {done}" for done in (3, 3, 8)]
    assert outputs(elsewhere) == outputs(unbroken)


def test_another_run_is_refused(unbroken, tmp_path):
    data = shutil.copytree(unbroken, tmp_path / "data")
    winnow("run", SPEC, *options(data, tmp_path))
    first = tmp_path / "kept" / "training-1.safetensors"

    def refusal(**more):
        before = files_in(tmp_path)
        said = winnow("run", SPEC, *options(data, tmp_path, **more), status=1).stderr
        assert files_in(tmp_path) == before
        return said

    assert f"{first} is from a run with --rate 0.02, not 0.5; to start" in refusal(rate=0.5)
    assert "with --seed 0, not 1" in refusal(seed=1)
    np.save(data / "y.npy", np.load(data / "y.npy")[::-1])
    assert f"on other data: {data / 'y.npy'} has changed" in refusal()

    header, state = saved.split(first)
    metadata = header["__metadata__"]
    metadata["checkpoint"] = json.dumps(json.loads(metadata["checkpoint"]) | {"digest": "0"})
    saved.join(first, header, state)
    assert "is from a run of another spec" in refusal()
    saved.join(first, header, state[:-1])
    assert "the file is damaged" in refusal()
    shutil.copy(tmp_path / "result.safetensors", first)
    assert "the file is not a checkpoint" in refusal()


@pytest.mark.skipif(default_target() != "cpu", reason="a GPU's driver writes files of its own")
def test_a_full_disk_loses_nothing(unbroken, tmp_path):
    def run_on_full_disk(arguments):
        said = winnow("run", SPEC, *arguments, status=1, preexec_fn=limit_files_to(100_000)).stderr
        assert outputs(tmp_path) == outputs(unbroken)
        return said

    for name in OUTPUTS:
        shutil.copy(unbroken / name, tmp_path)
    said = run_on_full_disk(flags(folder=unbroken, out=tmp_path, seed=1))
    assert f"cannot write {tmp_path / 'result.safetensors'}: File too large" in said
    assert sorted(path.name for path in tmp_path.iterdir()) == OUTPUTS

    assert "training-3.safetensors: File too large" in run_on_full_disk(options(unbroken, tmp_path))
    assert "resumed" in winnow("run", SPEC, *options(unbroken, tmp_path)).stderr
    assert outputs(tmp_path) == outputs(unbroken)
