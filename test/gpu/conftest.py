import sys
from functools import cache
from pathlib import Path

import numpy as np
import pytest

# The CPU tests' way of calling Winnow serves here too.
sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "python"))

from comparison import Twins
from compiled import SCHEDULES
from devices import DEVICES


def pytest_addoption(parser):
    parser.addoption("--gpu", choices=list(DEVICES), default="opencl")
    parser.addoption("--small", action="store_true", help="shorten the whole runs of examples")


def pytest_configure(config):
    config.addinivalue_line("markers", "slow: takes too long without a GPU to run with every test")


@pytest.fixture
def random():
    return np.random.default_rng(0)


@pytest.fixture(scope="session")
def target(pytestconfig):
    return pytestconfig.getoption("gpu")


@pytest.fixture(scope="session")
def device(target):
    return DEVICES[target]()


@pytest.fixture(scope="session")
def twins(device):
    return cache(lambda spec: Twins(spec, device))


@pytest.fixture
def schedules(twins):
    return twins(SCHEDULES)
