target_sources(winnow_program PRIVATE
  Abi.cpp Disk.cpp HeatMap.cpp Html.cpp LineChart.cpp Listing.cpp Page.cpp)
