"""`winnow check --gradients` tells a wrong derivative from a right one."""

from toolchain import winnow

SPEC = """
fn square(x) = with_derivative(x * x, {slope} * x * detach(x))
loss brier(z: real[K], y: class) = sum(square(softmax(z) - one_hot(y, K)))
"""


def check(folder, slope, status):
    (folder / "brier.wn").write_text(SPEC.format(slope=slope))
    return winnow("check", "--gradients", "brier.wn", status=status, cwd=folder)


def test_accepts_a_right_derivative(tmp_path):
    assert "loss brier is right" in check(tmp_path, slope=2, status=0).stdout


def test_refuses_a_derivative_that_is_one_percent_out(tmp_path):
    assert "the gradient of loss brier is wrong" in check(tmp_path, slope=2.02, status=1).stderr


def test_the_runtime_keeps_its_single_precision(tmp_path):
    (tmp_path / "spec.wn").write_text(
        'require count_terms(["aa bb aa", "bb"], ["aa", "bb"]) == [[2, 1], [0, 1]]\n'
        "require kemeny([[[0, 1], [1, 0], [1, 0]]], [0.7, 0.2, 0.3], 2) == [[0, 1]]\n"
        "classes 3\n"
        "loss squared(z: real[K], y: class) = z[y] ^ 2\n"
    )
    assert "squared is right" in winnow("check", "--gradients", tmp_path / "spec.wn").stdout
