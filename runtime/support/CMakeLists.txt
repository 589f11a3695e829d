target_sources(winnow_program PRIVATE
  Characters.cpp
  FilePart.cpp
  Format.cpp
  Formatted.cpp
  Parallel.cpp
  TextStore.cpp)
