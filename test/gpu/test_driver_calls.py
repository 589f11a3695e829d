"""What compiled code asks of a mock of the CUDA driver, and what it says without a device."""

import ctypes
import multiprocessing
import os
import re
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from compiled import SCHEDULES, library, program
from devices import Cuda, Device
from kernels import load_kernels
from problems import batch
from toolchain import BUILD, execute

MOCK = Path(os.environ.get("MOCK_CUDA", BUILD / "test/runtime/gpu/libcuda.so.1"))
STEPS = SCHEDULES.with_name("steps.wn")


class MockDevice(Device):
    """The mock's device memory is host memory."""

    kind = Cuda.kind

    def store(self, data):
        return data, data.ctypes.data

    def use(self, library):
        return library.winnow_context_use_cuda(None, None, None)


def calls_in(log):
    return Counter(log.read_text().splitlines())


def test_a_training_step_is_one_graph_and_never_waits(tmp_path):
    def calls(steps):
        log = tmp_path / f"{steps}.log"
        environment = {"LD_LIBRARY_PATH": str(MOCK.parent), "MOCK_CUDA_LOG": str(log)}
        execute(program(STEPS, "cuda"), f"--steps={steps}", f"--out={tmp_path}", env=environment)
        return calls_in(log)

    extra = calls(50) - calls(10)
    assert extra["launch graph"] == 40
    assert extra.keys() <= {"launch graph", "update launch", "update copy"}


def calls_of_warm_kernel(shared, rows, log):
    os.environ["MOCK_CUDA_LOG"] = str(log)
    ctypes.CDLL(MOCK)
    arguments = batch(np.random.default_rng(0), rows, 10)
    call, _ = MockDevice().bind(load_kernels(shared).small_loss, *arguments, 0.5)
    call()
    cold = calls_in(log)
    call()
    return calls_in(log) - cold


@pytest.mark.parametrize("rows", [128, 5000])
def test_a_warm_kernel_only_queues_work(tmp_path, rows):
    # Once the mock is loaded, it stands in for the driver until the process ends.
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        job = process.submit(
            calls_of_warm_kernel, library(SCHEDULES, "cuda"), rows, tmp_path / "log"
        )
    assert job.result()["launch"] > 0
    assert job.result().keys() <= {"launch", "copy"}


@pytest.mark.parametrize(("api", "name"), [("cuda", "CUDA"), ("opencl", "OpenCL")])
def test_no_device_is_one_clear_message(tmp_path, api, name):
    hidden = {"CUDA_VISIBLE_DEVICES": "", "OCL_ICD_VENDORS": str(tmp_path)}
    done = execute(program(STEPS, api), "--steps=1", status=1, env=hidden, cwd=tmp_path)
    assert re.fullmatch(f"error: this code runs on {name}, but .*\n", done.stderr)
