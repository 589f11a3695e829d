# libFuzzer, which `./dev fuzz` installs into build/libfuzzer.
name: winnow-libfuzzer
channels:
  - conda-forge
  - nodefaults
dependencies:
  - compiler-rt21_linux-64=21.1.8
