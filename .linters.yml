# clang-tidy, which `./dev lint` installs into build/linters. From version 22 it skips system headers,
# which more than halves its time here; that version cannot share an environment with MLIR 21.
name: winnow-linters
channels:
  - conda-forge
  - nodefaults
dependencies:
  - clang-tools=22.1.0
  - clang-22=22.1.0  # its built-in headers
