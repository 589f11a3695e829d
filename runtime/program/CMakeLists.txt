find_package(CLI11 REQUIRED CONFIG)
find_package(nlohmann_json REQUIRED CONFIG)
find_package(ZLIB REQUIRED)
find_path(XXHASH_INCLUDE_DIR xxhash.h REQUIRED)

add_library(winnow_program STATIC
  Abi.cpp
  Checkpoints.cpp
  Main.cpp
  Metrics.cpp
  Options.cpp
  Page.cpp
  Program.cpp
  Progress.cpp
  ReportAbi.cpp
  SavingAbi.cpp
  Shuffle.cpp)
set_target_properties(winnow_program PROPERTIES ARCHIVE_OUTPUT_DIRECTORY "${WINNOW_LIB_DIR}")
target_include_directories(winnow_program SYSTEM PRIVATE "${XXHASH_INCLUDE_DIR}")
target_compile_options(winnow_program PRIVATE -ffunction-sections -fdata-sections)
target_precompile_headers(winnow_program PRIVATE
  <deque> <filesystem> <format> <functional> <mutex> <nlohmann/json.hpp>)
target_compile_definitions(winnow_program PRIVATE WINNOW_VERSION="${PROJECT_VERSION}")
target_link_libraries(winnow_program
  PUBLIC winnow_core nlohmann_json::nlohmann_json
  PRIVATE CLI11::CLI11 ZLIB::ZLIB)
