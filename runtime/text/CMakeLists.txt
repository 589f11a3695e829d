target_sources(winnow_program PRIVATE
  Abi.cpp
  Rules.cpp
  Terms.cpp)
