target_sources(winnow_program PRIVATE
  Abi.cpp
  Ballots.cpp
  ClassCoding.cpp
  Conllu.cpp
  ExampleAbi.cpp
  FeatureFiles.cpp
  Gold.cpp
  GraphFiles.cpp
  Ids.cpp
  LabelFiles.cpp
  LabelMatrix.cpp
  Layout.cpp
  Numbers.cpp
  Roles.cpp
  Table.cpp
  VoteFiles.cpp
  Votes.cpp)
