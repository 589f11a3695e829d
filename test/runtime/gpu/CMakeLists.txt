# The tests link this, so that it is the libcuda.so.1 which the runtime finds, even beside a GPU.
add_library(winnow_mock_cuda SHARED MockCuda.cpp)
set_target_properties(winnow_mock_cuda PROPERTIES OUTPUT_NAME cuda SOVERSION 1)
target_include_directories(winnow_mock_cuda PRIVATE "${PROJECT_SOURCE_DIR}")
target_link_libraries(winnow_mock_cuda PUBLIC winnow_gpu_headers)

add_executable(winnow-gpu-runtime-tests
  ../Main.cpp AnyGpuTest.cpp CudaTest.cpp GpuFixture.cpp OpenClTest.cpp)
target_link_libraries(winnow-gpu-runtime-tests PRIVATE
  winnow_program winnow_mock_cuda GTest::gmock ${CMAKE_DL_LIBS})
# Lets the tests hide the drivers.
target_link_options(winnow-gpu-runtime-tests PRIVATE LINKER:--wrap=dlopen)

add_test(NAME runtime-gpu COMMAND winnow-gpu-runtime-tests --gtest_brief=1)
