find_path(WINNOW_BOOST_INCLUDE_DIR boost/version.hpp REQUIRED)
add_library(winnow_boost INTERFACE)
target_include_directories(winnow_boost SYSTEM INTERFACE "${WINNOW_BOOST_INCLUDE_DIR}")

target_sources(winnow_program PRIVATE Abi.cpp Directions.cpp Graph.cpp TreePlan.cpp)
target_link_libraries(winnow_program PRIVATE winnow_boost)
