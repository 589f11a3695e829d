import os
import shutil
from functools import cache

import numpy as np
import pytest
from kernels import compile_library, load_kernels
from toolchain import SPECS, default_target


def pytest_addoption(parser):
    parser.addoption("--target", choices=["cpu", "cuda", "opencl"], help="by default, cpu")


def pytest_configure(config):
    if target := config.getoption("target"):
        os.environ["WINNOW_TEST_TARGET"] = target


def pytest_generate_tests(metafunc):
    """`isa` caps the instruction set. A processor that lacks one runs the best that it has."""
    if "isa" in metafunc.fixturenames:
        caps = ["baseline", "avx2", "avx512"] if default_target() == "cpu" else ["baseline"]
        metafunc.parametrize("isa", caps)


@pytest.fixture
def random():
    return np.random.default_rng(0)


@pytest.fixture(scope="session")
def library_copy(tmp_path_factory):
    """A library reads its settings once, so each choice of them gets a copy of its own."""

    @cache
    def compiled(name):
        return compile_library(SPECS / f"{name}.wn", tmp_path_factory.mktemp(name))

    @cache
    def copy(name, isa, threads):
        original = compiled(name)
        return load_kernels(shutil.copy(original, original.with_stem(f"{isa}-{threads}")))

    return copy


@pytest.fixture
def load(library_copy, isa, monkeypatch):
    """Gives the kernels of a spec. Call them before loading any with other settings."""

    def load(name, threads=2):
        monkeypatch.setenv("WINNOW_ISA", isa)
        monkeypatch.setenv("WINNOW_THREADS", str(threads))
        return library_copy(name, isa, threads)

    return load


@pytest.fixture
def losses(load):
    return load("losses")


@pytest.fixture
def arrays(load):
    return load("arrays")
