"""Each GPU schedule agrees with the CPU, on arrays that stay on the device."""

import numpy as np
import pytest
from comparison import assert_same_outputs
from numpy.testing import assert_array_equal
from problems import batch, dense_noise

# Sizes that leave a partial warp and a partial block.
ROWS = [0, 1, 33, 1003]


@pytest.mark.parametrize("rows", [*ROWS, 70_001])
def test_short_rows(schedules, random, rows):
    schedules.check("short_rows", *batch(random, rows, 10))


@pytest.mark.parametrize("rows", [*ROWS, 16_385])
def test_rows_that_share_a_warp(schedules, random, rows):
    schedules.check("medium_rows", *batch(random, rows, 96))


@pytest.mark.parametrize("rows", ROWS)
def test_long_rows(schedules, random, rows):
    schedules.check("long_rows", *batch(random, rows, 1000))


@pytest.mark.parametrize("rows", ROWS)
@pytest.mark.parametrize("classes", [2, 17, 301])
def test_rows_of_a_length_given_at_run_time(schedules, random, rows, classes):
    schedules.check("any_rows", *batch(random, rows, classes), dense_noise(random, classes))


def test_other_floats(schedules, random):
    z, y = batch(random, 1003, 10)
    schedules.check("half_rows", z.astype(np.float16), y)
    schedules.check("brain_rows", (z.view(np.uint32) >> 16).astype(np.uint16), y)
    schedules.check("double_rows", z.astype(np.float64), y)


def test_masked_classes_and_logits_far_apart(schedules, random):
    z, y = batch(random, 33, 10)
    z[:16] *= 1e4
    z[np.arange(len(y)), (y + 1) % 10] = -np.inf
    schedules.check("short_rows", z, y)


def test_labels_of_64_bits(schedules, random):
    z, y = batch(random, 1003, 10)
    schedules.check("short_rows", z, y.astype(np.int64))


def test_arrays_in_host_memory(schedules, device, random):
    arguments = batch(random, 1003, 10)
    device.use(schedules.gpu.short_rows.runtime.shared)
    assert_same_outputs(schedules.gpu.short_rows(*arguments), schedules.cpu.short_rows(*arguments))


@pytest.mark.parametrize("rows", [1, 131, 4096, 4097, 20_003])
@pytest.mark.parametrize("distinct", [1, 50])
def test_selection_with_ties(schedules, random, rows, distinct):
    z, y = batch(random, distinct, 10)
    copies = random.integers(distinct, size=rows)
    for keep in (0, 0.55, 1):
        schedules.check("small_loss", z[copies], y[copies], keep)


@pytest.mark.parametrize("rows", [4096, 4097])
def test_selection_without_ties(schedules, random, rows):
    outputs = schedules.on_gpu("small_loss", *batch(random, rows, 10), 0.5)
    # Losses that differ in their last bit may sort otherwise on the CPU.
    order = np.argsort(outputs.row_losses, kind="stable")
    assert_array_equal(np.flatnonzero(outputs.kept), np.sort(order[: rows // 2]))


@pytest.mark.parametrize(("rows", "depth", "columns"), [(1, 1, 1), (7, 300, 65), (129, 33, 10)])
def test_product(schedules, random, rows, depth, columns):
    shapes = (rows, depth), (depth, columns)
    schedules.check("product", *(random.standard_normal(shape, np.float32) for shape in shapes))


@pytest.mark.parametrize("rows", ROWS)
def test_scatter(schedules, random, rows):
    schedules.check("scatter", *batch(random, rows, 10))


@pytest.mark.parametrize("shape", [(1, 1), (3, 1000), (1003, 10)], ids=str)
def test_scan(schedules, random, shape):
    schedules.check("scan", random.standard_normal(shape, np.float32))


@pytest.mark.parametrize("shape", [(1, 1, 1), (33, 5, 40), (9, 300_000, 2)], ids=str)
def test_results_too_wide_for_shared_memory(schedules, random, shape):
    schedules.check("wide_sums", random.random(shape, np.float32))


def test_bits(schedules, random):
    x = random.integers(-(2**31), 2**31, 300, np.int32)
    assert_array_equal(
        schedules.on_gpu("bits", x).result, np.bitwise_count((x & x << 3).view("u4"))
    )
