"""Runs the `winnow` command of the build that WINNOW_BUILD names, and lends it to the package."""

import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
EXAMPLES = ROOT / "examples"
SPECS = ROOT / "test" / "python" / "specs"
BUILD = Path(os.environ.get("WINNOW_BUILD", ROOT / "build"))
WINNOW = BUILD / "bin" / "winnow"
PACKAGE = ROOT / "runtime" / "python"

sys.path.insert(0, str(PACKAGE))
os.environ["WINNOW"] = str(WINNOW)


def execute(*command, status=0, **options):
    """Runs a command that must exit with `status`, and keeps what it prints."""
    words = [str(word) for word in command]
    done = subprocess.run(words, capture_output=True, text=True, **options)
    assert done.returncode == status, (
        f"{' '.join(words)} exited with {done.returncode}:\n{done.stdout}{done.stderr}"
    )
    return done


def default_target():
    return os.environ.get("WINNOW_TEST_TARGET", "cpu")


def winnow(command, *arguments, target=None, **options):
    if command in ("run", "build", "lib", "emit"):
        arguments = (*arguments, f"--target={target or default_target()}")
    return execute(WINNOW, command, *arguments, **options)


def flags(**params):
    """The options that set a spec's params."""
    return [f"--{name.replace('_', '-')}={value}" for name, value in params.items()]
