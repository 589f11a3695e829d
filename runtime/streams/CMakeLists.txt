target_sources(winnow_program PRIVATE
  Abi.cpp
  EpochPlan.cpp
  ItemCensus.cpp
  PartedCsv.cpp
  ScratchFile.cpp
  Shards.cpp
  Total.cpp
  VoteSpill.cpp
  VoteSurvey.cpp)
