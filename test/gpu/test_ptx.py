"""NVIDIA's assembler accepts the PTX of every schedule and example."""

import os
import re
import sysconfig
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from compiled import SCHEDULES
from toolchain import execute, winnow

from examples import LIBRARIES, PROGRAMS

PTXAS = Path(sysconfig.get_path("purelib")) / "nvidia/cuda_nvcc/bin/ptxas"
# Between them these have every schedule. Some of the others take a minute each.
QUICK = {"schedules", "quickstart", "label_errors", "noisy_loss"}


@pytest.mark.parametrize(
    "spec",
    [
        pytest.param(spec, marks=() if spec.stem in QUICK else pytest.mark.slow, id=spec.stem)
        for spec in [*PROGRAMS, *LIBRARIES, SCHEDULES]
    ],
)
def test_assembles_for_hopper(tmp_path, spec):
    options = [] if spec in PROGRAMS else ["--library"]
    listing = winnow("emit", spec, "--stage=halide", *options, target="cuda").stdout
    _, *pieces = re.split(r"^// kernel (\w+)\n", listing, flags=re.M)
    assert pieces

    def assemble(name, module):
        (tmp_path / f"{name}.ptx").write_text(module)
        done = execute(PTXAS, "-arch=sm_90", f"{name}.ptx", "-o", f"{name}.cubin", cwd=tmp_path)
        return done.stderr

    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        warnings = pool.map(assemble, pieces[::2], pieces[1::2])
    assert "".join(warnings) == ""
