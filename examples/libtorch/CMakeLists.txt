# cmake -S . -B build -DCMAKE_PREFIX_PATH="<Winnow's build or installation>;<LibTorch>"
# cmake --build build
cmake_minimum_required(VERSION 3.21)
project(WinnowLibTorch CXX)

find_package(Torch REQUIRED)
find_package(Winnow 0.1 REQUIRED)

add_executable(trainer RobustLoss.cpp trainer.cpp)
target_compile_features(trainer PRIVATE cxx_std_20)
target_link_libraries(trainer PRIVATE ${TORCH_LIBRARIES})

# Neither needs a GPU or the CUDA toolkit to build.
winnow_add_kernels(trainer robust_loss.wn NAME on_cpu)
winnow_add_kernels(trainer robust_loss.wn NAME on_cuda TARGET cuda)
