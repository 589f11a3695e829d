target_sources(winnow_core PRIVATE Abi.cpp Arborescence.cpp Kemeny.cpp)
