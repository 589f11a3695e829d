"""Configures lit. After a build, run one test with `lit -v build/test/<folder>/<file>`."""

import os
from pathlib import Path

import lit.formats

build = Path(config.winnow_build_dir)

config.name = "Winnow"
config.test_format = lit.formats.ShTest()
config.suffixes = [".mlir", ".test", ".wn"]
config.excludes = ["Inputs", "bench", "fuzz", "python", "runtime"]
config.test_source_root = str(Path(__file__).parent)
config.test_exec_root = str(build / "test")

config.environment["PATH"] = os.pathsep.join(
    [str(build / "bin"), *config.tool_dirs, config.environment["PATH"]]
)
config.environment["WINNOW_CACHE"] = str(build / "test" / "cache")

config.substitutions += [
    ("%python", config.python),
    ("%cmake", config.cmake),
    ("%build", str(build)),
    ("%root", config.winnow_source_dir),
    # `%exits 2 command` passes only if the command exits with that very status.
    ("%exits", f"bash {config.test_source_root}/Inputs/exits.sh"),
    # `%system command` sees the system's tools alone, as on a user's machine.
    ("%system", "env PATH=/usr/local/bin:/usr/bin:/bin"),
]
