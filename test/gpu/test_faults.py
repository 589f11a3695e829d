"""A fault in arrays on the device is logged there, and `finish` reports it as the CPU would."""

import numpy as np
import pytest
from problems import batch, dense_noise
from winnow import DataError


def assert_same_fault(schedules, kernel, arguments, row):
    with pytest.raises(DataError) as on_cpu:
        schedules.on_cpu(kernel, *arguments)
    call, _ = schedules.device.bind(getattr(schedules.gpu, kernel), *arguments)
    call()
    with pytest.raises(DataError, match=rf"\brow {row}\b") as on_gpu:
        schedules.device.finish(getattr(schedules.gpu, kernel))
    # What the CPU finds as it binds an array has no place in the spec.
    assert str(on_gpu.value).endswith(str(on_cpu.value))


@pytest.mark.parametrize(("kernel", "classes"), [("short_rows", 10), ("long_rows", 1000)])
@pytest.mark.parametrize("value", [np.nan, np.inf])
def test_the_first_bad_logit(schedules, random, kernel, classes, value):
    z, y = batch(random, 1003, classes)
    z[[700, 701, 1002], -1] = value
    assert_same_fault(schedules, kernel, (z, y), row=700)


def test_the_first_bad_logit_where_tiles_merge_in_groups(schedules, random):
    z, y = batch(random, 70_001, 10)
    z[[69_000, 70_000], 0] = np.nan
    assert_same_fault(schedules, "short_rows", (z, y), row=69_000)


@pytest.mark.parametrize("label", [np.int32(-1), np.int32(10), np.int64(2**32 + 1)])
def test_label_out_of_range(schedules, random, label):
    z, y = batch(random, 1003, 10)
    y = y.astype(label.dtype)
    y[1002] = label
    assert_same_fault(schedules, "short_rows", (z, y), row=1002)


def test_loss_that_diverges(schedules, random):
    z, y = batch(random, 131, 10)
    z[30, y[30]] = -np.inf
    assert_same_fault(schedules, "small_loss", (z, y, 1), row=30)


def test_noise_matrix_that_holds_no_probabilities(schedules, random):
    t = dense_noise(random, 17)
    t[4, 7] = -0.1
    assert_same_fault(schedules, "any_rows", (*batch(random, 33, 17), t), row=4)


def test_group_out_of_range(schedules, random):
    x, groups = batch(random, 33, 10)
    groups[8] = 1_000_000
    assert_same_fault(schedules, "scatter", (x, groups), row=8)


def test_the_first_fault_outlasts_later_calls_and_is_reported_once(schedules, device, random):
    kernel = schedules.gpu.short_rows
    z, y = batch(random, 33, 10)
    labels = [np.where(np.arange(33) == bad_row, -1, y) for bad_row in (20, 3, None)]
    calls = [device.bind(kernel, z, y)[0] for y in labels]
    for call in calls:
        call()
    with pytest.raises(DataError, match=r"row 20\b"):
        device.finish(kernel)
    schedules.check("short_rows", z, y)
