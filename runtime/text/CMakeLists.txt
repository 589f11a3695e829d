target_sources(winnow_program PRIVATE Abi.cpp Characters.cpp Rules.cpp Terms.cpp TextStore.cpp)
