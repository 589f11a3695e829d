target_sources(winnow_program PRIVATE
  Disk.cpp
  HeatMap.cpp
  Html.cpp
  LineChart.cpp
  Listing.cpp)
