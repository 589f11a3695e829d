# cmake -S . -B build -DCMAKE_PREFIX_PATH=<Winnow's build or installation> && cmake --build build
cmake_minimum_required(VERSION 3.21)
project(WinnowEmbedding CXX)

# Winnow's own build has the function already.
if(NOT COMMAND winnow_add_kernels)
  find_package(Winnow 0.1 REQUIRED)
endif()

add_executable(trainer trainer.cpp)
target_compile_features(trainer PRIVATE cxx_std_20)
winnow_add_kernels(trainer noisy_loss.wn)
