find_package(Java REQUIRED COMPONENTS Runtime)
find_file(ANTLR_JAR antlr4.jar PATH_SUFFIXES lib REQUIRED)
find_path(ANTLR_INCLUDE_DIR antlr4-runtime.h PATH_SUFFIXES antlr4-runtime REQUIRED)
find_library(ANTLR_LIBRARY antlr4-runtime REQUIRED)

set(generated WinnowLexer.cpp WinnowLexer.h WinnowParser.cpp WinnowParser.h)
list(TRANSFORM generated PREPEND "${CMAKE_CURRENT_BINARY_DIR}/")
add_custom_command(
  OUTPUT ${generated}
  COMMAND "${Java_JAVA_EXECUTABLE}" -jar "${ANTLR_JAR}" -Werror -Dlanguage=Cpp -no-listener
          -package winnow::syntax -o "${CMAKE_CURRENT_BINARY_DIR}" Winnow.g4
  DEPENDS Winnow.g4
  WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
  VERBATIM)
set_source_files_properties(${generated} PROPERTIES COMPILE_OPTIONS -w)

add_library(winnow_syntax STATIC
  BuildTree.cpp
  ExplainFailure.cpp
  Library.cpp Literals.cpp
  LoadSources.cpp
  Parse.cpp
  Source.cpp
  Tokens.cpp
  ${generated})
target_include_directories(winnow_syntax SYSTEM PRIVATE
  "${ANTLR_INCLUDE_DIR}" "${CMAKE_CURRENT_BINARY_DIR}")
target_link_libraries(winnow_syntax PRIVATE "${ANTLR_LIBRARY}")
