# A LibTorch for the CPU, which `./dev` installs into build/libtorch to test this example.
name: winnow-libtorch
channels:
  - conda-forge
  - nodefaults
dependencies:
  - libtorch=2.13=cpu_generic*
