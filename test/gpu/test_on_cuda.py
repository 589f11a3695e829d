"""What only an NVIDIA GPU can show: streams, graphs, and a clean compute-sanitizer."""

import os
import shutil
import sys
from pathlib import Path

import pytest
from comparison import assert_same_outputs
from compiled import program
from kernels import KernelError
from problems import batch
from toolchain import execute

from examples import ONE_BATCH, PROGRAMS, name_of, options_for

HERE = Path(__file__).parent
BUSY_CYCLES = 2 * 10**9


@pytest.fixture(autouse=True)
def _needs_cuda(target):
    if target != "cuda":
        pytest.skip("needs --gpu cuda")


@pytest.fixture(params=[131, 20_003])
def rows(request):
    return request.param


@pytest.fixture
def kernel(schedules):
    return schedules.gpu.small_loss


def test_a_call_queues_behind_the_callers_work(schedules, kernel, device, random, rows):
    cuda = device.torch.cuda
    z, y = batch(random, rows, 10)
    device.wait()
    with cuda.stream(cuda.Stream()):
        logits, later_logits = device.upload(-z), device.upload(z)
        call, outputs = device.bind(kernel, logits, y, 1)
        call()
        device.finish(kernel)

        cuda._sleep(BUSY_CYCLES)
        device.copy(later_logits, logits)
        call()
        assert not cuda.current_stream().query(), "the call waited for the device"
        device.finish(kernel)
        assert_same_outputs(device.download_all(outputs), schedules.cpu.small_loss(z, y, 1))


def test_a_captured_call_reads_new_data_and_logs_faults(schedules, kernel, device, random, rows):
    z, y = batch(random, 50, 10)
    copies = random.integers(len(y), size=rows)  # Few distinct rows, so no near ties at the cut.
    z, y = z[copies], y[copies]
    logits, labels = device.upload(-z), device.upload(y)
    call, outputs = device.bind(kernel, logits, labels, 0.5)
    call()
    graph = device.capture(kernel, call)

    device.copy(device.upload(z), logits)
    graph.replay()
    device.finish(kernel)
    assert_same_outputs(device.download_all(outputs), schedules.cpu.small_loss(z, y, 0.5))

    y[7] = 10
    device.copy(device.upload(y), labels)
    graph.replay()
    with pytest.raises(KernelError, match=r"row 7\b"):
        device.finish(kernel)


@pytest.fixture(params=["memcheck", "racecheck", "synccheck"])
def sanitize(request):
    tool = shutil.which("compute-sanitizer", path=f"{os.environ['PATH']}:/usr/local/cuda/bin")
    assert tool, "compute-sanitizer, from the CUDA toolkit, is not on the PATH"

    def sanitize(*command):
        # PyTorch's own probes fail harmlessly, and its cache would hide the ends of arrays.
        options = [f"--tool={request.param}", "--error-exitcode=99", "--report-api-errors=no"]
        environment = os.environ | {"PYTORCH_NO_CUDA_MEMORY_CACHING": "1"}
        return execute(tool, *options, *command, env=environment).stdout

    return sanitize


def is_clean(report):
    return "SUMMARY: 0 " in report


@pytest.mark.parametrize("spec", PROGRAMS, ids=name_of)
def test_sanitizer_on_examples(sanitize, tmp_path, spec):
    options = options_for(spec, ONE_BATCH, epochs=2)
    assert is_clean(sanitize(program(spec, "cuda"), *options, f"--out={tmp_path}"))


def test_sanitizer_on_kernels(sanitize):
    tests = [HERE / "test_schedules.py", HERE / "test_faults.py"]
    assert is_clean(sanitize(sys.executable, "-m", "pytest", "-q", "--gpu=cuda", *tests))
