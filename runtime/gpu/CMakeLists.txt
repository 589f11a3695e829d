find_path(WINNOW_CUDA_INCLUDE_DIR cuda.h PATH_SUFFIXES targets/x86_64-linux/include REQUIRED)
find_path(WINNOW_OPENCL_INCLUDE_DIR CL/cl.h REQUIRED)

# Only the vendors' declarations are used. Their drivers are loaded at run time.
add_library(winnow_gpu_headers INTERFACE)
target_include_directories(winnow_gpu_headers SYSTEM INTERFACE
  "${WINNOW_CUDA_INCLUDE_DIR}" "${WINNOW_OPENCL_INCLUDE_DIR}")
target_compile_definitions(winnow_gpu_headers INTERFACE CL_TARGET_OPENCL_VERSION=120)

# These join the core's archive, from which a linker takes them only for code that uses a GPU.
target_sources(winnow_core PRIVATE
  Abi.cpp
  CudaDevice.cpp
  CudaGraph.cpp
  CudaWork.cpp
  Device.cpp
  DeviceBinding.cpp
  DeviceLaunch.cpp
  FaultLog.cpp
  Gpu.cpp
  OpenClDevice.cpp)
target_link_libraries(winnow_core PRIVATE winnow_gpu_headers ${CMAKE_DL_LIBS})
