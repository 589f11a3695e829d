# The toolchain. `./dev` installs it into build/env.
name: winnow
channels:
  - conda-forge
  - nodefaults
dependencies:
  - mlir=21.1.8
  - llvmdev=21.1.8
  - clang-format=21.1.8
  - lld=21.1.8
  - lit
  - antlr=4.13.1
  - antlr-cpp-runtime=4.13.1
  - cmake>=3.28
  - ninja
  - gxx=14
  - sysroot_linux-64=2.28  # the oldest glibc that built executables run on
  - ccache
  - gtest=1.11  # ANTLR's package brings the headers of this version
  - gmock=1.11
  - zlib
  - libarrow
  - libparquet
  - re2
  - cli11
  - cuda-cudart-dev_linux-64=12.4  # only for cuda.h; drivers are loaded at run time
  - opencl-headers
  - dlpack
  - eigen
  - nlohmann_json
  - xxhash
  - python=3.12
  - numpy
  - pytest
  - ruff
  - mypy
  - pip
  - pip:
      - halide==21.0.0
      - nvidia-cuda-nvcc-cu12==12.4.131  # ptxas, for tests; conda-forge's of 12.4 needs an older GCC
