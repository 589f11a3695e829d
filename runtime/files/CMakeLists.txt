target_sources(winnow_program PRIVATE
  ArrayHeader.cpp
  ArrayReader.cpp
  CsvWriter.cpp
  InputFile.cpp
  InputLog.cpp
  Npz.cpp
  OutputFile.cpp
  OutputTable.cpp
  Safetensors.cpp
  TextArray.cpp)
